"""The reproduced issues of one repository that are still to be run again."""

import time

from bot.github.model import Issue
from bot.model.findings import Findings, Verdict
from bot.service.job_context import JobContext


class WatchList:
    def __init__(self, context: JobContext) -> None:
        self._open = context.bucket("watched")  # number -> when it was last run
        self._closed = context.bucket("awaiting-build")  # number -> the commit that closed it, which no build holds yet

    def update(self, issue: Issue, findings: Findings) -> None:
        if (
            issue.is_open
            and not issue.is_pull_request
            and findings.verdict is Verdict.REPRODUCED
            and not findings.fixed
        ):
            self._open[str(issue.number)] = str(time.time())
        else:
            self.remove(issue.number)

    def add(self, number: int) -> None:
        self._open.setdefault(str(number), "0")

    def remove(self, number: int) -> None:
        del self._open[str(number)]

    def longest_unchecked(self) -> list[int]:
        last_run = self._open.snapshot()
        return [int(number) for number in sorted(last_run, key=lambda number: float(last_run[number]))]

    def await_build(self, number: int, commit: str) -> None:
        self._closed[str(number)] = commit

    def stop_awaiting(self, number: int) -> None:
        del self._closed[str(number)]

    def awaiting_build(self) -> dict[int, str]:
        """The newest issues first."""
        return dict(sorted(((int(number), commit) for number, commit in self._closed.snapshot().items()), reverse=True))
