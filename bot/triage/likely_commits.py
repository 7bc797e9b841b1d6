"""Adds what the repository's history says to the findings: the crash's site, likely fixes and suspects."""

import logging
from dataclasses import replace

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.history.commit_range import start_of
from bot.history.fixes import likely_fixes
from bot.history.suspects import suspects
from bot.model.case import Case
from bot.model.commits import RankedCommit
from bot.model.crash import Crash
from bot.model.findings import Findings
from bot.model.revision import Revision

log = logging.getLogger(__name__)


def add_history(case: Case, findings: Findings) -> Findings:
    """Return the findings with the crash's site and the guesses. A damaged clone costs those, not the verdict."""
    crash = findings.located
    if case.project.git is None or crash is None:
        return findings
    case.watcher.step("Reading the history")
    try:
        return _HistoryReader(case, findings, Repository(case.project.git)).with_history(crash)
    except GitError as error:
        log.warning("could not read the history: %s", error)
        note = "I could not read the repository's history, so I name no likely fix."
        return replace(findings, notes=tuple(dict.fromkeys((*findings.notes, note))))


class _HistoryReader:
    """Places one set of findings in the history."""

    def __init__(self, case: Case, findings: Findings, repository: Repository) -> None:
        self.case = case
        self.findings = findings
        self.repository = repository
        self.tags = Tags(case.project)
        self.start = self._commit_that_crashed()

    def with_history(self, crash: Crash) -> Findings:
        """Return the findings with all that the history adds to them."""
        related = self._likely_fixes()
        file = crash.top_frame.file if crash.top_frame else None
        site = self.repository.find_path(self.start, file) if self.start and file else None
        return replace(
            self.findings,
            related=related,
            suspects=self._suspects(crash, related),
            site=site,
            site_commit=self.start if site else None,
        )

    def _commit_that_crashed(self) -> str | None:
        if named := start_of(self.repository, None, self.case.report, self.case.project.config, self.case.project.name):
            return named
        if (
            self.findings.reported
            and self.findings.observed
            and (ran := self._commit_of(self.findings.reported.revision))
        ):
            return ran
        if self.case.reported_at:
            return self.repository.commit_before(self.case.reported_at)
        return None

    def _likely_fixes(self) -> tuple[RankedCommit, ...]:
        findings, case = self.findings, self.case
        within = self._range_of_the_fix()
        since = within[0] if within else self._last_commit_seen_crashing() or self.start
        ranked = likely_fixes(
            case.project, case.report, since=since, crash=findings.observed, number=case.number, within=within
        )
        proven = {commit.commit: commit for commit in findings.related if commit.proven}
        if not proven or not findings.fix:
            return ranked
        others = [replace(commit, confident=False) for commit in ranked if commit.commit not in proven]
        return (*proven.values(), *others)

    def _range_of_the_fix(self) -> tuple[str, str] | None:
        fix = self.findings.fix
        if fix is None:
            return None
        before, after = self._commit_of(fix.before), self._commit_of(fix.after)
        return (before, after) if before and after else None

    def _last_commit_seen_crashing(self) -> str | None:
        """If the newest revision still crashes, nothing before it fixed the crash."""
        newest = self.findings.newest
        if newest is None or not self.findings.observed or not newest.outcome.crashes:
            return None
        if commit := self._commit_of(newest.revision):
            return commit
        return self.repository.commit_at(newest.revision.day) if newest.revision.day else None

    def _suspects(self, crash: Crash, related: tuple[RankedCommit, ...]) -> tuple[RankedCommit, ...]:
        cause = self.findings.cause
        is_settled = self.findings.gone or any(commit.confident for commit in related)
        if is_settled or (cause and cause.is_one_commit):
            return ()
        last_good, first_bad = None, self.start
        if cause:
            last_good = self._commit_of(cause.before)
            first_bad = self._commit_of(cause.after) or self.start
        return suspects(self.case.project, crash, at=first_bad, after=last_good) if first_bad else ()

    def _commit_of(self, revision: Revision) -> str | None:
        if revision.is_commit:
            return self.repository.resolve(revision.id)
        return self.tags.commit_of(revision.id)
