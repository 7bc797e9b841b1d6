"""What the runs of a bisection have shown, and on which side of the boundary that puts a revision."""

import re
from collections import Counter
from collections.abc import Callable
from enum import Enum
from typing import Literal

from bot.investigate.flakiness import LUCK, runs_needed
from bot.model.outcome import Outcome, Result

Test = Callable[[str, int], Outcome]
Seeking = Literal["cause", "fix"]

# A lucky pass anywhere ends up as the boundary's clean side, so that side is held to more.
CONFIRMED_LUCK = LUCK / 20


class Side(Enum):
    BEFORE = "before"
    AFTER = "after"
    UNJUDGED = "unjudged"


class Trials:
    def __init__(self, test: Test, seeking: Seeking, crashes: int, runs: int) -> None:
        self.sides: dict[str, Side] = {}
        self.outcomes: dict[str, Outcome] = {}
        self._test, self._seeking = test, seeking
        self._crashes, self._runs = crashes, runs
        self._clean_runs: Counter[str] = Counter()

    def judge(self, revision: str, luck: float = LUCK) -> Side:
        """Runs a revision until it crashes, can't be judged, or is unlikely to be clean by luck."""
        if revision in self.sides and not self.is_clean(revision):
            return self.sides[revision]
        wanted = runs_needed(self._crashes, self._runs, luck) - self._clean_runs[revision]
        if wanted > 0:
            outcome = self.outcomes[revision] = self._test(revision, wanted)
            self.sides[revision] = self._side_of(outcome)
            if outcome.result is Result.SAME_CRASH and not outcome.inconclusive:
                self._crashes += max(outcome.crashes, 1)
                self._runs += max(outcome.runs, outcome.crashes, 1) + self._clean_runs[revision]
            self._clean_runs[revision] += wanted
        return self.sides[revision]

    def confirm(self, revision: str) -> Side:
        return self.judge(revision, CONFIRMED_LUCK)

    def on(self, side: Side) -> list[str]:
        return [revision for revision, found in self.sides.items() if found is side]

    def is_clean(self, revision: str) -> bool:
        return self.sides[revision] is not Side.UNJUDGED and self.outcomes[revision].result.is_clean

    def error_of(self, revision: str) -> str | None:
        """How a revision fails, less the numbers that move between revisions; None unless it does."""
        outcome = self.outcomes[revision]
        return re.sub(r"\w*\d\w*", "", outcome.detail) if outcome.result is Result.FAILS else None

    def _side_of(self, outcome: Outcome) -> Side:
        sides = {
            "cause": {Result.PASSES: Side.BEFORE, Result.SAME_CRASH: Side.AFTER},
            "fix": {Result.SAME_CRASH: Side.BEFORE, Result.PASSES: Side.AFTER, Result.FAILS: Side.AFTER},
        }[self._seeking]
        return Side.UNJUDGED if outcome.inconclusive else sides.get(outcome.result, Side.UNJUDGED)
