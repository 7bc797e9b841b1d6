"""An issue's neighbours: those with the same signature, and open pull requests that touch its crash site."""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from bot.git.repository import Repository
from bot.github.errors import GitHubError, GoneError
from bot.github.model import Issue
from bot.model.case import Project
from bot.model.crash import Crash
from bot.model.findings import Duplicate, Findings, OpenPullRequest
from bot.service.job_context import JobContext
from bot.signature.duplicate_index import DuplicateIndex
from bot.signature.signatures import VERSION, signature_of

log = logging.getLogger(__name__)

MAX_SHOWN = 3


class _Buckets:
    def __init__(self, context: JobContext) -> None:
        self._desk = context

    def get(self, name: str) -> dict[str, str]:
        return self._desk.bucket(f"duplicates:{name}").snapshot()

    def put(self, name: str, field: str, value: str) -> None:
        self._desk.bucket(f"duplicates:{name}")[field] = value

    def delete(self, name: str, field: str) -> None:
        del self._desk.bucket(f"duplicates:{name}")[field]


class Signatures:
    """One repository's index. An issue has an entry for its report and one for our run: they may not be comparable."""

    INDEXED = f"signatures-{VERSION}"

    def __init__(self, context: JobContext) -> None:
        self._desk = context
        self._index = DuplicateIndex(_Buckets(context))
        self._states = context.bucket("issue-states")  # "open", "closed", or "closed COMMIT" once that has been asked

    def add_report(self, issue: Issue, crash: Crash | None) -> None:
        self._set(f"{issue.number}", crash)
        if crash:
            self._states[str(issue.number)] = "open" if issue.is_open else "closed"

    def add(self, number: int, findings: Findings) -> None:
        self._set(f"{number}", findings.crash)
        self._set(f"{number}:run", findings.observed)

    def remove(self, number: int) -> None:
        self.add(number, Findings())
        del self._states[str(number)]

    def describe(self, number: int) -> Duplicate:
        """Raises GoneError for one that was deleted or transferred without our hearing of it."""
        state = self._states.get(str(number)) or ("open" if self._desk.reader.issue(number).is_open else "closed")
        if state == "closed":
            state = self._states[str(number)] = f"closed {closing_commit(self._desk, number) or ''}"
        return Duplicate(number, state == "open", state.partition(" ")[2] or None)

    def matches(self, number: int, findings: Findings) -> list[int]:
        """Other issues, oldest first."""
        for crash in (findings.observed, findings.crash):
            signature = crash and signature_of(crash)
            keys = self._index.matches(signature) if signature else []
            if others := {int(key.partition(":")[0]) for key in keys} - {number}:
                return sorted(others)
        return []

    def _set(self, key: str, crash: Crash | None) -> None:
        if signature := crash and signature_of(crash):
            self._index.add(key, signature)
        else:
            self._index.remove(key)


def with_neighbours(context: JobContext, project: Project, findings: Findings) -> Findings:
    return replace(
        findings,
        duplicates=tuple(islice(_duplicates(context, project, findings), MAX_SHOWN)),
        open_pull_requests=() if findings.gone else _open_pull_requests(context, findings.site),
    )


def closing_commit(context: JobContext, number: int) -> str | None:
    try:
        return context.reader.closing_commit(number)
    except GitHubError as error:
        log.warning("can't tell what closed issue %d: %s", number, error)
        return None


def _duplicates(context: JobContext, project: Project, findings: Findings) -> Iterator[Duplicate]:
    signatures = Signatures(context)
    for number in signatures.matches(context.job.number, findings):
        try:
            found = signatures.describe(number)
        except GoneError:
            signatures.remove(number)
        else:
            yield replace(found, regression=bool(found.fixed_by and _crashes_after(found.fixed_by, project, findings)))


def _crashes_after(fix: str, project: Project, findings: Findings) -> bool:
    """Whether we saw the crash on a revision that holds that commit."""
    if not (project.git and findings.observed and findings.reported):
        return False
    repository, revision = Repository(project.git), findings.reported.revision
    if not repository.resolve(fix):
        return False
    if revision.is_commit:
        return repository.is_ancestor(fix, revision.id)
    tags = {pattern.replace("{version}", revision.id) for pattern in project.config.tags}
    return bool(tags & repository.tags_holding(fix))


def _open_pull_requests(context: JobContext, site: str | None) -> tuple[OpenPullRequest, ...]:
    if site is None:
        return ()

    def listed() -> str:
        try:
            return json.dumps(context.reader.open_pull_requests())
        except GitHubError as error:
            log.warning("can't list the open pull requests: %s", error)
            return "[]"

    pulls = json.loads(context.remember("pull-requests", listed))
    touching = sorted(
        (pull for pull in pulls if site in pull[2] and pull[0] != context.job.number), key=lambda pull: len(pull[2])
    )
    return tuple(OpenPullRequest(number, title, f"changes `{site}`") for number, title, _ in touching[:MAX_SHOWN])
