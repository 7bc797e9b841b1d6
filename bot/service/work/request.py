"""What a command, a triage or a recheck can do in one thread."""

from dataclasses import replace
from functools import cached_property, partial

from bot.commands.command import Answer
from bot.github.errors import OutageError
from bot.github.model import Issue
from bot.github.reader import Reader
from bot.model.case import Case, Project, Watcher
from bot.model.findings import Findings
from bot.model.problems import Problem
from bot.model.report import Thread
from bot.model.repro import ReproFile
from bot.report.reader import read_report
from bot.service.counters import count
from bot.service.repository.duplicates import IssueIndex
from bot.service.repository.related import fetch_pull_requests_changing, with_related_threads
from bot.service.thread.conversation import Conversation, ThreadGoneError
from bot.service.thread.evidence import Evidence
from bot.service.work.faults import require_no_fault
from bot.service.work.thread_watcher import RUNNING, ThreadWatcher
from bot.triage import triage
from config.errors import InputError
from config.schema import RepoConfig


class ThreadRequest:
    """Implements the commands' `Request`. Without a watcher it serves what is done at once, and leaves git alone."""

    def __init__(
        self, conversation: Conversation, watcher: ThreadWatcher | None = None, project: Project | None = None
    ) -> None:
        self.conversation = conversation
        self.link_problems: set[Problem] = set()  # met in fetching what the report links to
        self._context = conversation.context
        self._watcher = watcher
        self._project = project

    @property
    def issue(self) -> Issue:
        """Return the issue or pull request."""
        return self.conversation.issue

    @property
    def github(self) -> Reader:
        """Return the reader of its repository."""
        return self._context.reader

    @property
    def config(self) -> RepoConfig:
        """Return the repository's config."""
        return self._context.config

    @cached_property
    def project(self) -> Project:
        """Describe the project, with an updated mirror for long work."""
        return self._project or self._context.mirror.project(with_git=self._watcher is not None)

    @cached_property
    def any_case(self) -> Case:
        """Open this thread's case, whether or not it reports a crash."""
        return self._open_case(self.conversation.evidence)

    def case(self) -> Case:
        """Open this thread's case. Raise InputError if it reports no crash."""
        if self.conversation.is_declared_no_crash or not self.any_case.report.is_crash:
            raise InputError("I see no crash report here. `/triage` treats the thread as one.")
        return self.any_case

    def case_of(self, source: int | ReproFile) -> Case:
        """Open another issue's case, or one whose repro is a test file."""
        if isinstance(source, ReproFile):
            attached = {source.name: [source]}
            report = read_report(Thread("", ""), self.config, self.project.name, fetched=attached, assume_crash=True)
            return Case(report, self.project, watcher=self._watcher or Watcher())
        try:
            other = Conversation(self._context, source)
        except ThreadGoneError:
            raise InputError(f"This repository has no issue {source}.") from None
        return ThreadRequest(other, self._watcher, self.project).case()

    def known(self) -> Findings | None:
        """Return what is known of the thread as it now stands, without running anything."""
        record = self.conversation.record
        if not record or not record.findings.crash or not self.conversation.is_current:
            return None
        findings = replace(record.findings, progress=None)
        if record is self.conversation.posted:
            # The comment's record holds no repro and no trace; the thread does.
            report = self.any_case.report
            findings = replace(findings, crash=report.crash, repro=report.repro)
        return findings

    def findings(self) -> Findings:
        """Return what is known, after a triage if there has been none of the thread as it now stands."""
        findings = self.known() or self.triage()
        self._keep_showing(findings)
        return findings

    def triage(self) -> Findings:
        """Read the whole thread and run it. Earlier findings stay in view meanwhile, and are kept if they hold."""
        earlier, evidence = self.known(), self.conversation.whole_evidence
        if earlier and self._watcher:
            self._keep_showing(earlier)
            self._watcher.keeps_findings = True
        case = self.any_case if evidence is self.conversation.evidence else self._open_case(evidence)
        findings = triage(case)
        require_no_fault(self._context, Answer(findings=findings), self.link_problems)
        if earlier:
            findings = _with_earlier_results(findings, earlier)
        if self._watcher:
            self._watcher.keeps_findings = False
            self._watcher.rest_on(evidence)
        count(self._context.store, "verdicts", findings.verdict)
        return self.with_related_threads(findings)

    def with_related_threads(self, findings: Findings) -> Findings:
        """Index the issue, and add its duplicates and open pull requests."""
        if not self.issue.is_pull_request:
            IssueIndex(self._context).add(self.issue.number, findings)
        return with_related_threads(self._context, self.project, findings)

    def fetch_pull_request(self, number: int) -> None:
        """Bring a pull request's commits into the mirror."""
        if self.project.git is None:
            raise OutageError(self._context.mirror.failure or "the repository has not been cloned")
        self._context.mirror.fetch_pull_request(number)

    def cancel(self) -> None:
        """Stop the work that was asked for in this thread until now."""
        self.conversation.state.cancel(self._context.job.asked)

    def _open_case(self, evidence: Evidence) -> Case:
        case = self.conversation.open_case(self.project, self._watcher, evidence)
        self.link_problems.update(case.problems)
        if self.project.git is None:
            return case
        return replace(case, fetch_pull_requests=partial(fetch_pull_requests_changing, self._context))

    def _keep_showing(self, findings: Findings) -> None:
        if self._watcher and self._watcher.shows_progress:
            self._watcher.store(replace(findings, progress=RUNNING), complete=True)


def _with_earlier_results(new: Findings, old: Findings) -> Findings:
    """Keep what commands had found, if the same crash was seen again on the same revision."""
    if not new.observed or not old.observed:
        return new
    assert new.reported and old.reported
    if new.reported.revision.id != old.reported.revision.id:
        return new
    rows = {row.revision: row for row in old.probed}
    if any(row.revision not in rows for row in new.probed if row != new.newest):
        rows = {}  # there is no telling where the new rows belong among the old
    rows.update({row.revision: row for row in new.probed})
    kept = replace(
        new,
        probed=tuple(rows.values()),
        builds=max(new.builds, old.builds),
        asked=old.asked,
        cause=old.cause or new.cause,
        since=old.since or new.since,
        reduced=old.reduced,
        verifications=old.verifications,
    )
    if new.gone and old.fix:
        return replace(kept, fix=old.fix, fix_release=old.fix_release)
    return kept
