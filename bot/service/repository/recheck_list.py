"""The reproduced issues of one repository that are still to be run again."""

import time

from bot.github.model import Issue
from bot.model.findings import Findings, Verdict
from bot.service.repository.storage import RepositoryStorage


class RecheckList:
    """Holds the open issues that may yet be fixed, and the closed ones whose closing commit is still to be checked."""

    def __init__(self, storage: RepositoryStorage) -> None:
        self._open = storage.bucket("watched")  # number -> when it was last run
        self._closed = storage.bucket("awaiting-build")  # number -> the commit that closed it, which no build holds yet

    def update(self, issue: Issue, findings: Findings) -> None:
        """Note that an issue was just run, or take it off the list if there is nothing left to find."""
        if needs_rechecks(issue, findings):
            self._open[str(issue.number)] = str(time.time())
        else:
            self.remove(issue.number)

    def add(self, number: int) -> None:
        """List an open issue, as never run if it is new."""
        self._open.setdefault(str(number), "0")

    def remove(self, number: int) -> None:
        """Take an issue off the list of open ones."""
        del self._open[str(number)]

    def longest_unchecked(self) -> list[int]:
        """List the open issues, the longest unchecked first."""
        last_run = self._open.snapshot()
        return [int(number) for number in sorted(last_run, key=lambda number: float(last_run[number]))]

    def await_build(self, number: int, commit: str) -> None:
        """Note that an issue waits for a build that holds its closing commit."""
        self._closed[str(number)] = commit

    def stop_awaiting(self, number: int) -> None:
        """Take an issue off the list of those that wait for a build."""
        del self._closed[str(number)]

    def awaiting_build(self) -> dict[int, str]:
        """Map each issue that waits for a build to its closing commit, the newest issue first."""
        waiting = [(int(number), commit) for number, commit in self._closed.snapshot().items()]
        return dict(sorted(waiting, reverse=True))


def needs_rechecks(issue: Issue, findings: Findings) -> bool:
    """Tell whether an issue is open, reproduced and not yet fixed."""
    if issue.is_pull_request or not issue.is_open:
        return False
    return findings.verdict is Verdict.REPRODUCED and not findings.fixed
