"""What the runs of a bisection have shown, and on which side of the boundary that puts each revision."""

import re
from collections import Counter
from collections.abc import Callable
from enum import Enum
from typing import Literal

from bot.investigate.flakiness import LUCK, runs_needed
from bot.model.outcome import Outcome, Result

Test = Callable[[str, int], Outcome]
# "since" seeks the change at which an ordinary error gave way to the crash, as when a new option always crashed.
Seeking = Literal["cause", "fix", "since"]

# A lucky pass anywhere ends up as the boundary's clean side, so that side is held to more.
CONFIRMED_LUCK = LUCK / 20

_WORD = re.compile(r"\w+")


class Side(Enum):
    """Where a revision lies, relative to the boundary."""

    BEFORE = "before"
    AFTER = "after"
    UNJUDGED = "unjudged"


_SIDES: dict[Seeking, dict[Result, Side]] = {
    "cause": {Result.PASSES: Side.BEFORE, Result.SAME_CRASH: Side.AFTER},
    "since": {Result.FAILS: Side.BEFORE, Result.SAME_CRASH: Side.AFTER},
    "fix": {Result.SAME_CRASH: Side.BEFORE, Result.PASSES: Side.AFTER, Result.FAILS: Side.AFTER},
}


class Sides:
    """Runs revisions as often as the crash's rate calls for, and remembers the side of each."""

    def __init__(self, test: Test, seeking: Seeking, crashes: int, runs: int) -> None:
        self.known: dict[str, Side] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._test = test
        self._seeking = seeking
        self._crashes = crashes
        self._runs = runs
        self._clean_runs: Counter[str] = Counter()

    def judge(self, revision: str, luck: float = LUCK) -> Side:
        """Run a revision until it crashes, can't be judged, or is unlikely to be clean by luck."""
        if revision in self.known and not self._is_clean(revision):
            return self.known[revision]
        wanted = runs_needed(self._crashes, self._runs, luck) - self._clean_runs[revision]
        if wanted > 0:
            outcome = self._outcomes[revision] = self._test(revision, wanted)
            self.known[revision] = self._side_of(outcome)
            if outcome.result is Result.SAME_CRASH:  # it also tells more of the rate
                self._crashes += max(outcome.crashes, 1)
                self._runs += max(outcome.runs, outcome.crashes, 1) + self._clean_runs[revision]
            self._clean_runs[revision] += wanted
        return self.known[revision]

    def confirm(self, revision: str) -> Side:
        """Judge a revision that the answer will rest on."""
        return self.judge(revision, CONFIRMED_LUCK)

    def on(self, side: Side) -> list[str]:
        """List the revisions that lie on one side."""
        return [revision for revision, found in self.known.items() if found is side]

    def error_of(self, revision: str) -> str | None:
        """Return how a revision fails, less the numbers that move between revisions. Return None unless it does."""
        outcome = self._outcomes[revision]
        if outcome.result is not Result.FAILS:
            return None
        return " ".join(word for word in _WORD.findall(outcome.detail) if not any(map(str.isdigit, word)))

    def _is_clean(self, revision: str) -> bool:
        return self.known[revision] is not Side.UNJUDGED and self._outcomes[revision].result.is_clean

    def _side_of(self, outcome: Outcome) -> Side:
        if outcome.inconclusive:
            return Side.UNJUDGED
        return _SIDES[self._seeking].get(outcome.result, Side.UNJUDGED)
