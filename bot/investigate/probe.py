"""The one function through which the algorithms run anything."""

from typing import Protocol

from bot.model.outcome import Outcome
from bot.model.repro import Repro
from bot.model.revision import Revision


class Probe(Protocol):
    """Runs a repro on a revision."""

    def __call__(self, revision: Revision, repro: Repro, runs: int) -> Outcome:
        """Run the repro up to `runs` more times; it may stop early once it has shown the crash, or can't be judged."""
