"""All that is known of an issue. The comment and the labels are pure functions of it.

Each claim that Crashbot makes is one property here, and every path to that claim reads it. What a single run proves is
decided before it gets here, by `bot.investigate.gates`.
"""

from dataclasses import dataclass
from enum import StrEnum

from bot.model.commits import RankedCommit
from bot.model.crash import Crash
from bot.model.outcome import Attempt, Outcome, Result
from bot.model.problems import Problem
from bot.model.repro import Repro
from bot.model.revision import Boundary, Revision


class Verdict(StrEnum):
    """What the runs on the reported revision came to."""

    REPRODUCED = "reproduced"
    DIFFERENT_CRASH = "different-crash"
    NOT_REPRODUCED = "not-reproduced"
    COULD_NOT_RUN = "could-not-run"
    NEEDS_INFO = "needs-info"
    NOT_A_CRASH = "not-a-crash"


_VERDICTS = {
    Result.SAME_CRASH: Verdict.REPRODUCED,
    Result.DIFFERENT_CRASH: Verdict.DIFFERENT_CRASH,
    Result.PASSES: Verdict.NOT_REPRODUCED,
}


@dataclass(frozen=True)
class Row:
    """One revision and what the repro did on it, as in the comment's table."""

    revision: Revision
    outcome: Outcome


@dataclass(frozen=True)
class Duplicate:
    """Another issue with the same signature."""

    number: int
    is_open: bool = True
    fixed_by: str | None = None  # the commit that closed it
    regression: bool = False  # this issue crashes on a revision that holds `fixed_by`


@dataclass(frozen=True)
class OpenPullRequest:
    """An open pull request that may fix the crash."""

    number: int
    title: str
    reason: str  # completes "It ..."


@dataclass(frozen=True)
class VariantCheck:
    """What the repro did before and after a proposed fix, in one variant of the build."""

    variant: str
    base: Outcome
    head: Outcome

    @property
    def builds_on_neither_side(self) -> bool:
        """Tell whether the variant was broken before the change too, so that it says nothing of the change."""
        return all(outcome.result is Result.UNAVAILABLE and not outcome.runs for outcome in (self.base, self.head))


@dataclass(frozen=True)
class Verification:
    """The check of a proposed fix against its merge base."""

    head: str
    base: str
    results: tuple[VariantCheck, ...]
    pull_request: int | None = None
    issue: int | None = None  # whose repro was run, if not this thread's

    @property
    def judged(self) -> list[VariantCheck]:
        """List the checks in the variants that build on at least one side."""
        return [check for check in self.results if not check.builds_on_neither_side]

    @property
    def fixes(self) -> bool:
        """Claim a fix if the base shows the crash, and the head is shown to be free of it in each judged variant."""
        base_crashes = any(check.base.result is Result.SAME_CRASH for check in self.results)
        return base_crashes and all(check.head.shows_no_crash for check in self.judged)


@dataclass(frozen=True)
class Findings:
    """What reading, running and the history have shown so far."""

    crash: Crash | None = None  # as reported; None if the thread is no crash
    site: str | None = None  # the blamed file's path in the repository
    site_commit: str | None = None  # the commit at which that path and its line hold
    repro: Repro = Repro()  # the candidate that was judged
    wanted: tuple[str, ...] = ()  # what to ask the reporter for
    obstacles: tuple[str, ...] = ()  # what in the set-up kept the repro from running
    notes: tuple[str, ...] = ()  # caveats such as a stand-in or another platform, the most important first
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

    since: Boundary | None = None  # where an ordinary error gave way to the crash, if no older revision passes
    repro_source: str | None = None  # where the repro came from, if not from the thread; completes "The repro is ..."
    tried: tuple[str, ...] = ()  # the other candidates that were run in vain, each with its result
    attempts: tuple[Attempt, ...] = ()

    @property
    def verdict(self) -> Verdict:
        """Sum up what happened on the reported revision."""
        if self.crash is None:
            return Verdict.NOT_A_CRASH
        if self.reported is None:
            return Verdict.NEEDS_INFO if self.wanted else Verdict.COULD_NOT_RUN
        return _VERDICTS.get(self.reported.outcome.result, Verdict.COULD_NOT_RUN)

    @property
    def not_reproduced(self) -> bool:
        """Claim that the repro does not crash: it passed on the reporter's own revision, and crashed on no other."""
        if self.reported is None or not self.reported.revision.exact or not self.reported.outcome.shows_a_pass:
            return False
        return all(row.outcome.result is not Result.SAME_CRASH for row in self.probed)

    @property
    def gone(self) -> bool:
        """Tell whether the crash was reproduced, and the newest revision is shown to be free of it."""
        return self.verdict is Verdict.REPRODUCED and self.newest is not None and self.newest.outcome.shows_no_crash

    @property
    def fixed(self) -> bool:
        """Claim a fix if the crash is gone, and a later revision passes or one commit is shown to have mended it."""
        return self.gone and (self.first_pass is not None or self.mended_by is not None)

    @property
    def no_longer_crashes(self) -> bool:
        """Claim only that the crash is gone, where nothing but ordinary errors follow it."""
        return self.gone and not self.fixed

    @property
    def regression(self) -> bool:
        """Claim a regression if an older revision passes, or the crash is back after a duplicate's fix."""
        return self.cause is not None or any(duplicate.regression for duplicate in self.duplicates)

    @property
    def flaky(self) -> bool:
        """Tell whether only some runs on the reported revision crashed."""
        if self.reported is None or self.observed is None:
            return False
        return self.reported.outcome.crashes < self.reported.outcome.runs

    @property
    def first_pass(self) -> Row | None:
        """Find the oldest revision that is shown to pass after the last one that crashed."""
        passing = None
        for row in reversed(self.probed):
            if row.outcome.result is Result.SAME_CRASH:
                return passing
            if row.outcome.shows_a_pass:
                passing = row
        return None

    @property
    def mended_by(self) -> Revision | None:
        """Name the one commit that ends the crash, if it changes the crashing code or names the issue."""
        return self.fix.after if self.fix and self.fix.addresses_crash else None

    @property
    def observed(self) -> Crash | None:
        """Return the reported crash as our own run showed it."""
        if self.reported and self.verdict is Verdict.REPRODUCED:
            return self.reported.outcome.crash
        return None

    @property
    def located(self) -> Crash | None:
        """Return the account of the crash that says most of where it is: the report's, or else ours."""
        accounts = [crash for crash in (self.crash, self.observed) if crash]
        return max(accounts, key=_precision, default=None)

    @property
    def faults(self) -> tuple[Problem, ...]:
        """List the problems of our own machine or network. Findings that have one are no answer yet."""
        rows = [row for row in (self.reported, self.newest, *self.probed) if row]
        of_runs = [row.outcome.problem for row in rows if row.outcome.problem]
        return tuple(problem for problem in dict.fromkeys([*self.problems, *of_runs]) if problem.is_ours)

    def outcome_on(self, revision: Revision) -> Outcome | None:
        """Look up what the repro did on a revision, if it was run there."""
        return next((row.outcome for row in self.probed if row.revision == revision), None)


def _precision(crash: Crash) -> tuple[bool, bool, bool]:
    frame = crash.top_frame
    has_line = frame is not None and bool(frame.file and frame.line)
    return frame is not None, has_line, crash.format != "faulthandler"
