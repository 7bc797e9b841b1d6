"""Revisions, outcomes and the probe that links them."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Protocol

from bot.report.model import Crash, Repro


class Result(StrEnum):
    SAME_CRASH = "same-crash"
    DIFFERENT_CRASH = "different-crash"
    PASSES = "passes"
    FAILS = "fails"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out-of-memory"
    UNAVAILABLE = "unavailable"

    @property
    def is_clean(self) -> bool:
        """The repro ran to its end without a crash."""
        return self in (Result.PASSES, Result.FAILS)


@dataclass(frozen=True)
class Revision:
    id: str  # a full hash, or a release's version
    is_commit: bool = False
    build: int = 0  # which of the config's `builds` makes it
    package: str | None = None
    day: date | None = None
    exact: bool = False  # it is the reporter's own revision
    yanked: bool = False
    python: str | None = None  # as "3.10", where the build can choose
    variant: str | None = None
    base: str | None = None  # set for a pull request's head, which is built offline from what this commit downloaded

    @property
    def short(self) -> str:
        return self.id[:10] if self.is_commit else self.id


@dataclass(frozen=True)
class Outcome:
    result: Result
    runs: int = 0
    crashes: int = 0  # runs that ended in the crash which `result` names
    crash: Crash | None = None  # as our run showed it
    compared: bool = True  # false where only the kind of crash could be held against the report
    detail: str = ""  # the error of a run that fails, or why there is no build
    repairs: tuple[str, ...] = ()
    command: str | None = None  # as it was run
    unlike: str | None = None  # why this build can't be compared with the reporter's


class Probe(Protocol):
    def __call__(self, revision: Revision, repro: Repro, runs: int) -> Outcome:
        """Run the repro up to `runs` more times; it may stop early once it has shown the crash, or can't be judged."""


@dataclass(frozen=True)
class Boundary:
    """Where the behaviour changes: the nearest revisions on each side that could be judged."""

    before: Revision
    after: Revision
    hidden: int = 0  # revisions between them that could not be judged
    pull_request: int | None = None  # the one that brought `after`
    subject: str | None = None  # of the commit `after`
