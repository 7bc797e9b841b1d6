"""Fits the weights of bot/history/scoring.py to issue-to-fix pairs, and cross-validates them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.pairs import Pair, pairs_from_arguments
from bot.history.fixes import survey_for
from bot.history.scoring import CONFIDENT, WEIGHTS, features, set_score
from bot.history.stretch import stretch_after

FOLDS = 10
SHRINKAGE = 2.0

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Choice:
    """One row for each commit, and a last one for "no fix"."""

    pair: Pair
    values: Array
    set_scores: Array
    right: NDArray[np.bool_]

    def chances(self, weights: Array) -> Array:
        scores = self.values @ weights + self.set_scores
        odds: Array = np.exp(scores - scores.max())
        return odds / float(odds.sum())


def choice_of(pair: Pair) -> Choice:
    repository = pair.repository
    found = survey_for(pair.project, repository, stretch_after(repository, pair.reported, None), pair.report)
    rows = [[row.get(name, 0.0) for name in WEIGHTS] for row in (*features(found), {"no fix": 1.0})]
    right = [evidence.commit.hash in pair.fixes for evidence in found.evidence]
    set_scores = [*map(set_score, found.evidence), 0.0]
    return Choice(pair, np.array(rows, float), np.array(set_scores), np.array([*right, not any(right)]))


def fit(choices: list[Choice]) -> Array:
    """A conditional logit, by Newton's method. A weight shrinks by how much its feature varies among the fixes."""
    fixes = np.array([choice.values[choice.right][0] for choice in choices if not choice.right[-1]])
    penalty = SHRINKAGE * np.maximum(fixes.var(axis=0), 0.01)
    penalty[list(WEIGHTS).index("no fix")] = 0.001
    weights = np.zeros(len(WEIGHTS))
    for _ in range(100):
        gradient, curvature = penalty * weights, np.diag(penalty)
        for choice in choices:
            chances, values, right = choice.chances(weights), choice.values, choice.right
            mean = chances @ values
            gradient += mean - chances[right] @ values[right] / chances[right].sum()
            curvature += (values.T * chances) @ values - np.outer(mean, mean)
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1.0, float(abs(step).max()))
        if abs(step).max() < 0.001:
            return weights
    raise ArithmeticError("the fit does not converge")


def summary(results: list[tuple[Choice, Array]]) -> str:
    ranks, shown, shown_without_fix = [], [], []
    for choice, chances in results:
        order = np.argsort(-chances[:-1])
        if len(order) and chances[order[0]] >= CONFIDENT:
            shown.append(choice.right[order[0]])
        if choice.pair.fixes:
            ranks.append(1 + int(np.argmax(choice.right[order])) if not choice.right[-1] else len(chances) + 10)
        others = chances[:-1][~choice.right[:-1]]
        shown_without_fix.append(others.max(initial=0) / (others.sum() + chances[-1]) >= CONFIDENT)
    first, five = (np.mean([rank <= top for rank in ranks]) for top in (1, 5))
    return (
        f"{len(ranks)} fixes: first {first:.0%}, top five {five:.0%}, shown {sum(shown) / len(ranks):.0%}; "
        f"{sum(shown)} of {len(shown)} shown are right; "
        f"with the fix taken out, {sum(shown_without_fix)} of {len(results)} reports show a commit"
    )


def main() -> None:
    choices = [choice_of(pair) for pair in pairs_from_arguments(__doc__)]
    print("fitted:", {name: round(float(weight), 2) for name, weight in zip(WEIGHTS, fit(choices), strict=True)})
    folds = [fit([choice for place, choice in enumerate(choices) if place % FOLDS != fold]) for fold in range(FOLDS)]
    held_out = [(choice, choice.chances(folds[place % FOLDS])) for place, choice in enumerate(choices)]
    as_shipped = [(choice, choice.chances(np.array(list(WEIGHTS.values())))) for choice in choices]
    for label, results in (("as shipped", as_shipped), ("cross-validated", held_out)):
        print(f"{label}: {summary(results)}")
        for folder in dict.fromkeys(choice.pair.source for choice in choices):
            print(f"  {folder}: {summary([result for result in results if result[0].pair.source == folder])}")


if __name__ == "__main__":
    main()
