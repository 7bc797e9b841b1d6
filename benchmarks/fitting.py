"""Fits the weights of bot/history/scoring.py to reports whose fixes are known."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bot.history.evidence import Survey
from bot.history.scoring import WEIGHTS, features, set_score

SHRINKAGE = 2.0


@dataclass(frozen=True)
class Choice:
    """One row for each commit, and a last one for "no fix"."""

    commits: list[str]
    values: NDArray[np.float64]
    set_scores: NDArray[np.float64]
    right: NDArray[np.bool_]

    def chances(self, weights: Mapping[str, float]) -> dict[str, float]:
        """Give each commit its probability, where one of them is known to be the fix."""
        scores = (self.values @ np.array([weights[name] for name in WEIGHTS]) + self.set_scores)[:-1]
        odds = np.exp(scores - scores.max())
        return dict(zip(self.commits, (odds / odds.sum()).tolist(), strict=True))


def choice_of(found: Survey, fixes: Collection[str]) -> Choice:
    rows = [[row.get(name, 0.0) for name in WEIGHTS] for row in (*features(found), {"no fix": 1.0})]
    commits = [evidence.commit.hash for evidence in found.evidence]
    right = [commit in fixes for commit in commits]
    set_scores = [*map(set_score, found.evidence), 0.0]
    return Choice(commits, np.array(rows, float), np.array(set_scores), np.array([*right, not any(right)]))


def fit(choices: Sequence[Choice]) -> dict[str, float]:
    """A conditional logit, by Newton's method. A weight shrinks by how much its feature varies among the fixes."""
    fixes = np.array([choice.values[choice.right][0] for choice in choices if not choice.right[-1]])
    penalty = SHRINKAGE * np.maximum(fixes.var(axis=0), 0.01)
    penalty[list(WEIGHTS).index("no fix")] = 0.001
    weights = np.zeros(len(WEIGHTS))
    for _ in range(100):
        gradient, curvature = penalty * weights, np.diag(penalty)
        for choice in choices:
            values, right = choice.values, choice.right
            scores = values @ weights + choice.set_scores
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            mean = chances @ values
            gradient += mean - chances[right] @ values[right] / chances[right].sum()
            curvature += (values.T * chances) @ values - np.outer(mean, mean)
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1.0, float(abs(step).max()))
        if abs(step).max() < 0.001:
            return {name: round(float(weight), 2) for name, weight in zip(WEIGHTS, weights, strict=True)}
    raise ArithmeticError("the fit does not converge")
