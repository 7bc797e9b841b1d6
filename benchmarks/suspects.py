"""Scores the suspects on the pairs whose cause is known. Their weights were set by judgement, on none of these."""

from benchmarks.pairs import Pair, pairs_from_arguments
from bot.history.suspects import suspects
from bot.model.commits import RankedCommit


def suspects_for(pair: Pair) -> tuple[RankedCommit, ...]:
    """Rank as a triage does when it knows no revision that works."""
    crash = pair.report.crash
    return suspects(pair.project, crash, at=pair.reported) if crash else ()


def main() -> None:
    pairs = [pair for pair in pairs_from_arguments(__doc__) if pair.cause]
    first = top_five = 0
    strong: list[bool] = []
    for pair in pairs:
        ranked = suspects_for(pair)
        commits = [suspect.commit for suspect in ranked]
        first += pair.cause in commits[:1]
        top_five += pair.cause in commits[:5]
        strong += [suspect.commit == pair.cause for suspect in ranked if suspect.confident]
    print(f"{len(pairs)} causes in {len({pair.source for pair in pairs})} projects: first {first}, top five {top_five}")
    print(f"{sum(strong)} of {len(strong)} strong suspects are right")


if __name__ == "__main__":
    main()
