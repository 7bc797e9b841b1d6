"""Scores the ranking of likely fixes on issue-to-fix pairs: as shipped, and with each project left out of the fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from benchmarks.fitting import Choice, choice_of, fit
from benchmarks.pairs import Pair, pairs_from_arguments
from bot.history.commit_range import CommitRange, commits_after
from bot.history.evidence import Survey
from bot.history.fixes import Ranked, rank, survey_commits
from bot.history.scoring import WEIGHTS, probabilities


@dataclass(frozen=True)
class Mark:
    pair: Pair
    place: int | None  # of the fix in the ranking
    shown: list[bool]  # for each commit that is shown, whether it is the fix
    shows_without_fix: bool


def surveyed(pair: Pair) -> tuple[Survey, CommitRange]:
    commit_range = commits_after(pair.repository, pair.reported, None)
    return survey_commits(pair.project, pair.repository, commit_range, pair.report), commit_range


def mark(pair: Pair, found: Survey, commit_range: CommitRange, weights: Mapping[str, float]) -> Mark:
    def ranking(survey: Survey) -> list[Ranked]:
        return rank(survey, commit_range, probabilities(survey, is_fixed=False, weights=weights))

    ranked = [(entry.evidence.commit.hash in pair.fixes, entry.confident) for entry in ranking(found)]
    others = [evidence for evidence in found.evidence if evidence.commit.hash not in pair.fixes]
    return Mark(
        pair,
        place=next((place for place, (is_fix, _) in enumerate(ranked, 1) if is_fix), None),
        shown=[is_fix for is_fix, confident in ranked if confident],
        shows_without_fix=any(entry.confident for entry in ranking(replace(found, evidence=others))),
    )


def summary(marks: Sequence[Mark]) -> str:
    fixes = sum(bool(mark.pair.fixes) for mark in marks)
    first, five = (sum(mark.place <= top for mark in marks if mark.place) / max(fixes, 1) for top in (1, 5))
    shown = [is_fix for mark in marks for is_fix in mark.shown]
    return (
        f"{fixes} fixes: first {first:.0%}, top five {five:.0%}, shown {sum(shown) / max(fixes, 1):.0%}; "
        f"{sum(shown)} of {len(shown)} shown are right; "
        f"with the fix taken out, {sum(mark.shows_without_fix for mark in marks)} of {len(marks)} reports show a commit"
    )


def fit_without(source: str, pairs: Sequence[Pair], choices: Sequence[Choice]) -> Mapping[str, float]:
    """Fit the weights on all projects but one. With no other project, those that are shipped stand."""
    others = [choice for pair, choice in zip(pairs, choices, strict=True) if pair.source != source]
    return fit(others) if others else WEIGHTS


def main() -> None:
    pairs = pairs_from_arguments(__doc__)
    choices = [choice_of(surveyed(pair)[0], pair.fixes) for pair in pairs]
    print("refitted:", fit(choices))
    weights_without = {source: fit_without(source, pairs, choices) for source in {pair.source for pair in pairs}}
    as_shipped, held_out = [], []
    for pair in pairs:
        found, commit_range = surveyed(pair)  # again, for they are too large to keep
        as_shipped.append(mark(pair, found, commit_range, WEIGHTS))
        held_out.append(mark(pair, found, commit_range, weights_without[pair.source]))
    for label, marks in (("as shipped", as_shipped), ("fitted on the other projects", held_out)):
        print(f"{label}: {summary(marks)}")
        for source in dict.fromkeys(pair.source for pair in pairs):
            print(f"  {source}: {summary([mark for mark in marks if mark.pair.source == source])}")


if __name__ == "__main__":
    main()
