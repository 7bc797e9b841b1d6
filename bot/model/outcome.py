"""What the runs of a repro in one environment showed."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from pydantic import AliasChoices, ConfigDict, Field, with_config

from bot.model.crash import Crash
from bot.model.problems import Problem
from bot.model.repro import Repair
from bot.model.revision import Revision


class Result(StrEnum):
    """How a run ended, held against the report."""

    SAME_CRASH = "same-crash"
    DIFFERENT_CRASH = "different-crash"
    PASSES = "passes"
    FAILS = "fails"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out-of-memory"
    UNAVAILABLE = "unavailable"

    @property
    def is_clean(self) -> bool:
        """Tell whether the repro ran to its end without a crash."""
        return self in (Result.PASSES, Result.FAILS)


_StoredAsUnlike = Field(validation_alias=AliasChoices("unlike", "inconclusive"), serialization_alias="unlike")


@with_config(ConfigDict(serialize_by_alias=True))
@dataclass(frozen=True)
class Outcome:
    """The result of a series of runs, with what is needed to word it."""

    result: Result
    runs: int = 0
    crashes: int = 0  # runs that ended in the crash which `result` names
    crash: Crash | None = None  # as our run showed it
    compared: bool = True  # false where only the kind of crash could be held against the report
    detail: str = ""  # the error of a run that fails, or why there is no build
    repairs: tuple[Repair, ...] = ()
    command: str | None = None  # as it was run
    inconclusive: Annotated[str | None, _StoredAsUnlike] = None  # why a clean run here proves nothing
    problem: Problem | None = None  # why it could not run

    @property
    def shows_no_crash(self) -> bool:
        """Tell whether the runs ended without a crash, on a build that could have shown it."""
        return self.result.is_clean and not self.inconclusive

    @property
    def shows_a_pass(self) -> bool:
        """Tell whether the runs ended without even an error, on a build that could have shown the crash."""
        return self.result is Result.PASSES and not self.inconclusive


@dataclass(frozen=True)
class Attempt:
    """The first run of one candidate in one environment."""

    revision: Revision
    command: str | None = None
    outcome: Result = Result.UNAVAILABLE
    log: str | None = None  # the path of all that it printed, in the cache of the machine that ran it
