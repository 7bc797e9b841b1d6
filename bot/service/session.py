"""What a command, a triage or a recheck can do in one thread."""

from dataclasses import replace
from functools import cached_property

from bot.git.mirror import fetch_pull_request
from bot.github.model import Issue
from bot.github.reader import Reader
from bot.model.case import Case, Project
from bot.model.findings import Findings
from bot.model.report import Thread
from bot.service import neighbours
from bot.service.measures import count
from bot.service.thread import Conversation, ThreadGoneError
from bot.service.watcher import ThreadWatcher
from bot.triage import steps as triage
from config.errors import InputError


class Session:
    """Without a watcher it serves what is done at once, and leaves git alone."""

    def __init__(self, talk: Conversation, watcher: ThreadWatcher | None = None) -> None:
        self.talk = talk
        self.watcher = watcher

    @property
    def issue(self) -> Issue:
        return self.talk.issue

    @property
    def github(self) -> Reader:
        return self.talk.context.reader

    @cached_property
    def project(self) -> Project:
        return self.talk.context.project(with_git=self.watcher is not None)

    @cached_property
    def any_case(self) -> Case:
        return self.talk.open_case(self.project, self.watcher)

    def case(self) -> Case:
        if self.talk.standing.is_crash is False or not self.any_case.report.is_crash:
            raise InputError("I see no crash report here. `/triage` treats the thread as one.")
        return self.any_case

    def case_of(self, source: int | Thread) -> Case:
        if isinstance(source, Thread):
            return triage.open_case(source, self.project, watcher=self.watcher, assume_crash=True)
        try:
            other = Session(Conversation(self.talk.context, source), self.watcher)
        except ThreadGoneError:
            raise InputError(f"This repository has no issue {source}.") from None
        other.project = self.project
        return other.case()

    def known(self) -> Findings | None:
        talk = self.talk
        if not (talk.record and talk.is_current and talk.record.findings.crash):
            return None
        findings = replace(talk.record.findings, progress=None)
        if talk.record is talk.posted:
            # The comment's record holds no repro and no trace; the thread does.
            report = self.any_case.report
            findings = replace(findings, crash=report.crash, repro=report.repro)
        return findings

    def findings(self) -> Findings:
        findings = self.known() or self.triage()
        if self.watcher and not self.watcher.quiet:
            self.watcher.store(replace(findings, progress="Running"), complete=True)
        return findings

    def triage(self) -> Findings:
        context = self.talk.context
        findings = self.with_neighbours(triage.triage(self.any_case))
        count(context.store, "verdicts", findings.verdict)
        return findings

    def with_neighbours(self, findings: Findings) -> Findings:
        if not self.issue.is_pull_request:
            neighbours.Signatures(self.talk.context).add(self.issue.number, findings)
        return neighbours.with_neighbours(self.talk.context, self.project, findings)

    def fetch_pull_request(self, number: int) -> None:
        if self.project.git is None:
            raise InputError("I could not clone the repository.")
        fetch_pull_request(self.project.git, self.github.repository.clone_url, number, self.talk.context.git_token())

    def cancel(self) -> None:
        state = self.talk.state
        state["cancelled"] = str(max(self.talk.context.job.asked, float(state.get("cancelled", 0))))
