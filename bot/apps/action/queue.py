"""The jobs of one workflow run."""

import threading
import time
from dataclasses import dataclass

from bot.service.jobs import Job

_WAKE_SECONDS = 0.05


@dataclass
class _Entry:
    job: Job
    due: float
    is_running: bool = False

    @property
    def is_quick(self) -> bool:
        return self.job.queue == "quick"


class LocalQueue:
    """Two threads take from it: one the quick jobs, the other the long ones."""

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._changed = threading.Condition()

    def submit(self, job: Job, delay: float = 0) -> None:
        with self._changed:
            self._entries.setdefault(job.id, _Entry(job, time.monotonic() + delay))
            self._changed.notify_all()

    def take(self, *, quick: bool) -> Job | None:
        """None, after a short wait, if no job is due. Long ones wait for the quick, among which may be a `/cancel`."""
        with self._changed:
            entry = self._changed.wait_for(lambda: self._next(quick), _WAKE_SECONDS)
            if entry:
                entry.is_running = True
            return entry.job if entry else None

    def put_off(self, job: Job, seconds: float) -> None:
        with self._changed:
            self._entries[job.id] = _Entry(job, time.monotonic() + seconds)
            self._changed.notify_all()

    def finish(self, job: Job) -> None:
        with self._changed:
            del self._entries[job.id]
            self._changed.notify_all()

    def drop_waiting(self, asked_after: float) -> None:
        """The long jobs that were asked for after that time and have not begun."""
        with self._changed:
            for name, entry in list(self._entries.items()):
                if not entry.is_quick and not entry.is_running and entry.job.asked > asked_after:
                    del self._entries[name]

    def unfinished(self) -> list[Job]:
        """Without a preview that still waits, which has nothing to add once the rest is done."""
        with self._changed:
            return [entry.job for entry in self._entries.values() if entry.is_running or entry.job.kind != "preview"]

    def _next(self, quick: bool) -> _Entry | None:
        due = [entry for entry in self._entries.values() if entry.due <= time.monotonic()]
        if not quick and any(entry.is_quick and entry.job.kind in ("look", "comment") for entry in due):
            return None
        return next((entry for entry in due if entry.is_quick == quick and not entry.is_running), None)
