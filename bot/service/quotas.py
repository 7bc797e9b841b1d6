"""Each person's, thread's and repository's share of the runs and of GitHub's write budget."""

from collections.abc import Callable
from typing import NamedTuple
from uuid import uuid4

from bot.service.job import Job, LaterError
from bot.service.retries import HALF_MINUTE
from bot.service.store import HOUR, Store
from config.settings import Settings

MINUTE_SECONDS = 60
MINUTE_SHARE = 1 / 6  # of an hour's writes may go in one minute
THREAD_SHARE = 0.1  # of the installation's writes
PERSON_SHARE = 0.2
SMALLEST_SHARE = 12  # writes, which is room for a first answer with new labels


class _Window(NamedTuple):
    name: str
    limit: int
    seconds: int


class Quotas:
    """Counts what one job uses."""

    def __init__(self, store: Store, settings: Settings, job: Job, is_maintainer: Callable[[str], bool]) -> None:
        self._store = store
        self._settings = settings
        self._job = job
        self._is_maintainer = is_maintainer

    def may_run(self, job: Job) -> bool:
        """Count a run, unless it is over a quota. A flood of issues never holds up a maintainer's command."""
        windows = [_Window(f"runs:person:{job.sender}", self._settings.runs_per_person_hour, HOUR)]
        if job.kind != "command":
            windows.append(_Window(f"runs:repo:{job.repository}", self._settings.runs_per_repository_hour, HOUR))
        # The same report gives the same id again, so only the time tells a new run from a retry.
        run = f"{job.number}:{job.submitted}:{job.restarts}"
        return self._take(windows, run)

    def may_write(self, share: float = 1) -> bool:
        """Count a write, unless more than that share of a budget is used. Only the installation's binds maintainers."""
        of_installation = self._write_windows(str(self._job.installation), share)
        write = uuid4().hex
        if self._take(self._personal_windows(share) + of_installation, write):
            return True
        if self._job.sender and self._is_maintainer(self._job.sender):
            return self._take(of_installation, write)
        return False

    def spend_write(self) -> None:
        """Count a write, or put the job off."""
        if not self.may_write():
            raise LaterError("the write budget is used up", self._settings.retry_seconds * HALF_MINUTE)

    def _personal_windows(self, share: float) -> list[_Window]:
        job, least = self._job, int(SMALLEST_SHARE * share)
        windows = self._write_windows(f"thread:{job.repository}:{job.number}", share * THREAD_SHARE, least)
        if job.sender:
            windows += self._write_windows(f"person:{job.installation}:{job.sender}", share * PERSON_SHARE, least)
        return windows

    def _write_windows(self, owner: str, share: float, least: int = 1) -> list[_Window]:
        per_hour = self._settings.writes_per_hour * share
        return [
            _Window(f"writes:{owner}:{MINUTE_SECONDS}", max(int(per_hour * MINUTE_SHARE), least), MINUTE_SECONDS),
            _Window(f"writes:{owner}:{HOUR}", max(int(per_hour), least), HOUR),
        ]

    def _take(self, windows: list[_Window], member: str) -> bool:
        """Enter all of the windows or none, so that a job that waits uses up nothing."""
        for position, window in enumerate(windows):
            if not self._store.admit(window.name, member, window.limit, window.seconds):
                for entered in windows[:position]:
                    self._store.withdraw(entered.name, member)
                return False
        return True
