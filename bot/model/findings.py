"""All that is known of an issue. The comment and the labels are pure functions of it."""

from dataclasses import dataclass
from enum import StrEnum

from bot.model.commits import RankedCommit
from bot.model.crash import Crash
from bot.model.outcome import Outcome, Result
from bot.model.problems import Problem
from bot.model.repro import Repro
from bot.model.revision import Boundary, Revision


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    DIFFERENT_CRASH = "different-crash"
    NOT_REPRODUCED = "not-reproduced"
    COULD_NOT_RUN = "could-not-run"
    NEEDS_INFO = "needs-info"
    NOT_A_CRASH = "not-a-crash"


@dataclass(frozen=True)
class Row:
    revision: Revision
    outcome: Outcome


@dataclass(frozen=True)
class Duplicate:
    number: int
    is_open: bool = True
    fixed_by: str | None = None  # the commit that closed it
    regression: bool = False  # this issue crashes on a revision that holds `fixed_by`


@dataclass(frozen=True)
class OpenPullRequest:
    number: int
    title: str
    reason: str


@dataclass(frozen=True)
class VariantCheck:
    variant: str
    base: Outcome
    head: Outcome


@dataclass(frozen=True)
class Verification:
    head: str
    base: str
    results: tuple[VariantCheck, ...]
    pull_request: int | None = None
    issue: int | None = None  # whose repro was run, if not this thread's

    @property
    def fixes(self) -> bool:
        shown = any(check.base.result is Result.SAME_CRASH for check in self.results)
        return shown and all(check.head.result.is_clean and not check.head.inconclusive for check in self.results)


@dataclass(frozen=True)
class Findings:
    crash: Crash | None = None  # as reported; None if the thread is no crash
    site: str | None = None  # the blamed file's path in the repository
    site_commit: str | None = None  # the commit at which that path and its line hold
    repro: Repro = Repro()
    wanted: tuple[str, ...] = ()  # what to ask the reporter for
    obstacles: tuple[str, ...] = ()  # what in the set-up kept the repro from running
    notes: tuple[str, ...] = ()  # stand-ins, another platform, skipped steps
    install: str | None = None  # the plain command that makes the reported revision's environment

    reported: Row | None = None
    newest: Row | None = None
    probed: tuple[Row, ...] = ()  # every revision run, oldest first
    asked: tuple[str, ...] = ()  # revisions that a maintainer named
    builds: int = 0
    cause: Boundary | None = None
    fix: Boundary | None = None
    fix_release: str | None = None  # the first release that holds a fix found among commits
    reduced: Repro | None = None
    verifications: tuple[Verification, ...] = ()

    related: tuple[RankedCommit, ...] = ()
    suspects: tuple[RankedCommit, ...] = ()
    open_pull_requests: tuple[OpenPullRequest, ...] = ()
    duplicates: tuple[Duplicate, ...] = ()  # same signature, oldest first
    duplicate_of: int | None = None  # set by `/duplicate`

    progress: str | None = None  # what is still running
    problems: tuple[Problem, ...] = ()  # what kept the triage from running anything, or from fetching a link

    @property
    def verdict(self) -> Verdict:
        if self.crash is None:
            return Verdict.NOT_A_CRASH
        if self.reported is None:
            return Verdict.NEEDS_INFO if self.wanted else Verdict.COULD_NOT_RUN
        return {
            Result.SAME_CRASH: Verdict.REPRODUCED,
            Result.DIFFERENT_CRASH: Verdict.DIFFERENT_CRASH,
            Result.PASSES: Verdict.NOT_REPRODUCED,
        }.get(self.reported.outcome.result, Verdict.COULD_NOT_RUN)

    @property
    def observed(self) -> Crash | None:
        """The reported crash as our own run showed it."""
        return self.reported.outcome.crash if self.reported and self.verdict is Verdict.REPRODUCED else None

    @property
    def located(self) -> Crash | None:
        """The account of the crash that says most of where it is: the report's if it has a file, else ours."""
        accounts = [crash for crash in (self.crash, self.observed) if crash]
        return max(accounts, key=_precision, default=None)

    @property
    def gone(self) -> bool:
        """It was reproduced, and the newest revision, built alike, no longer crashes."""
        if self.verdict is not Verdict.REPRODUCED or self.newest is None:
            return False
        return self.newest.outcome.result.is_clean and not self.newest.outcome.inconclusive

    @property
    def first_pass(self) -> Row | None:
        """The oldest like build that passes after the last one that crashed."""
        passing = None
        for row in reversed(self.probed):
            if row.outcome.result is Result.SAME_CRASH:
                return passing
            if row.outcome.result is Result.PASSES and not row.outcome.inconclusive:
                passing = row
        return None

    @property
    def fixed(self) -> bool:
        return self.gone and self.first_pass is not None

    @property
    def faults(self) -> tuple[Problem, ...]:
        """List the problems of our own machine or network. Findings that have one are no answer yet."""
        rows = [row for row in (self.reported, self.newest, *self.probed) if row]
        of_runs = [row.outcome.problem for row in rows if row.outcome.problem]
        return tuple(problem for problem in dict.fromkeys([*self.problems, *of_runs]) if problem.is_ours)

    @property
    def flaky(self) -> bool:
        return bool(self.reported and self.observed and self.reported.outcome.crashes < self.reported.outcome.runs)


def _precision(crash: Crash) -> tuple[bool, bool, bool]:
    frame = crash.top_frame
    return frame is not None, bool(frame and frame.file and frame.line), crash.format != "faulthandler"
