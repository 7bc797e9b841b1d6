"""Finds the other issues of a repository that have the same signature."""

import logging
from dataclasses import replace

from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.github.errors import GitHubError, GoneError, OutageError
from bot.github.model import Issue
from bot.model.case import Project
from bot.model.crash import Crash
from bot.model.findings import Duplicate, Findings
from bot.service.context import JobContext
from bot.service.repository.storage import RepositoryStorage
from bot.signature.duplicate_index import DuplicateIndex
from bot.signature.signatures import VERSION, signature_of

log = logging.getLogger(__name__)

INDEX_NAME = f"signatures-{VERSION}"
MAX_DUPLICATES = 3
MAX_LOOKED_UP = 10  # matches for which GitHub may be asked


class _StoredBuckets:
    def __init__(self, storage: RepositoryStorage) -> None:
        self._storage = storage

    def get(self, name: str) -> dict[str, str]:
        """Return all fields of a bucket."""
        return self._storage.bucket(f"duplicates:{name}").snapshot()

    def put(self, name: str, field: str, value: str) -> None:
        """Set one field."""
        self._storage.bucket(f"duplicates:{name}")[field] = value

    def delete(self, name: str, field: str) -> None:
        """Remove one field."""
        del self._storage.bucket(f"duplicates:{name}")[field]


class IssueIndex:
    """One repository's crashes. An issue has an entry for its report and one for our run, which may not compare."""

    def __init__(self, context: JobContext) -> None:
        self._context = context
        self._index = DuplicateIndex(_StoredBuckets(context.storage))
        # "open", "closed" or "duplicate". Once GitHub has been asked, the closing commit or the original follows.
        self._states = context.storage.bucket("issue-states")

    def add_report(self, issue: Issue, crash: Crash | None) -> None:
        """Index an issue by the crash that it reports."""
        self._set(str(issue.number), crash)
        if crash:
            self._states[str(issue.number)] = _state_of(issue)

    def add(self, number: int, findings: Findings) -> None:
        """Index an issue by the reported crash and by that of our own run."""
        self._set(str(number), findings.crash)
        self._set(f"{number}:run", findings.observed)

    def remove(self, number: int) -> None:
        """Take an issue out of the index."""
        self.add(number, Findings())
        del self._states[str(number)]

    def matches(self, number: int, findings: Findings) -> list[int]:
        """List the other issues with the same signature, oldest first."""
        for crash in filter(None, (findings.observed, findings.crash)):
            signature = signature_of(crash)
            keys = self._index.matches(signature) if signature else []
            others = {int(key.partition(":")[0]) for key in keys} - {number}
            if others:
                return sorted(others)
        return []

    def duplicates(self, number: int, findings: Findings, project: Project) -> tuple[Duplicate, ...]:
        """Describe the first few matches. This is an optional line, so a fault of GitHub's only leaves details out."""
        found: dict[int, Duplicate] = {}
        for match in self.matches(number, findings)[:MAX_LOOKED_UP]:
            try:
                duplicate = self._describe(self._original_of(match))
            except GoneError:  # deleted or transferred without our hearing of it
                self.remove(match)
                continue
            except (GitHubError, OutageError) as error:
                log.warning("can't tell what became of issue %d: %s", match, error)
                duplicate = Duplicate(match, is_open=self._states.get(str(match), "open") == "open")
            if duplicate.fixed_by and _crashes_after(duplicate.fixed_by, project, findings):
                duplicate = replace(duplicate, regression=True)
            if duplicate.number != number:
                found.setdefault(duplicate.number, duplicate)
            if len(found) == MAX_DUPLICATES:
                break
        return tuple(found[key] for key in sorted(found))

    def _state(self, number: int) -> str:
        return self._states.get(str(number)) or _state_of(self._context.reader.issue(number))

    def _original_of(self, number: int) -> int:
        """Follow an issue that was closed as a duplicate. Any other stands for itself."""
        state = self._state(number)
        if state == "duplicate":
            state = self._states[str(number)] = f"duplicate {self._context.reader.original_of(number) or number}"
        if state.startswith("duplicate"):
            return int(state.removeprefix("duplicate "))
        return number

    def _describe(self, number: int) -> Duplicate:
        state = self._state(number)
        if state == "closed":
            state = self._states[str(number)] = f"closed {self._context.reader.closing_commit(number) or ''}"
        word, _, commit = state.partition(" ")
        if word == "closed" and commit:
            return Duplicate(number, is_open=False, fixed_by=commit)
        return Duplicate(number, is_open=word == "open")

    def _set(self, key: str, crash: Crash | None) -> None:
        signature = signature_of(crash) if crash else None
        if signature:
            self._index.add(key, signature)
        else:
            self._index.remove(key)


def _state_of(issue: Issue) -> str:
    if issue.is_closed_as_duplicate:
        return "duplicate"
    if issue.is_open:
        return "open"
    return "closed"


def _crashes_after(fix: str, project: Project, findings: Findings) -> bool:
    """Tell whether we saw the crash on a revision that holds that commit."""
    if not (project.git and findings.observed and findings.reported):
        return False
    repository, revision = Repository(project.git), findings.reported.revision
    if not repository.resolve(fix):
        return False
    if revision.is_commit:
        return repository.is_ancestor(fix, revision.id)
    return not repository.tags_holding(fix).isdisjoint(Tags(project).tags_of(revision.id))
