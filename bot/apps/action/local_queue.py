"""The jobs of one workflow run."""

import threading
import time
from dataclasses import dataclass

from bot.service.job import Job

_WAKE_SECONDS = 0.05


@dataclass
class _QueuedJob:
    job: Job
    due: float
    is_running: bool = False

    @property
    def is_waiting_preview(self) -> bool:
        """Tell whether it is a preview that has not begun."""
        return self.job.kind == "preview" and not self.is_running


class LocalQueue:
    """Two threads take from it: one the quick jobs, the other the long ones."""

    def __init__(self) -> None:
        self._entries: dict[str, _QueuedJob] = {}
        self._changed = threading.Condition()

    def submit(self, job: Job, delay: float = 0) -> None:
        """Add a job, unless one with its id is still unfinished."""
        with self._changed:
            self._entries.setdefault(job.id, _QueuedJob(job, time.monotonic() + delay))
            self._changed.notify_all()

    def take(self, *, quick: bool) -> Job | None:
        """Start the next job of that kind. Return None, after a short wait, if none is due."""
        with self._changed:
            entry = self._changed.wait_for(lambda: self._next(quick), _WAKE_SECONDS)
            if entry is None:
                return None
            entry.is_running = True
            return entry.job

    def put_off(self, job: Job, seconds: float) -> None:
        """Have a job run again later."""
        with self._changed:
            self._entries[job.id] = _QueuedJob(job, time.monotonic() + seconds)
            self._changed.notify_all()

    def finish(self, job: Job) -> None:
        """Take a job off the list."""
        with self._changed:
            del self._entries[job.id]
            self._changed.notify_all()

    def wind_down(self, asked_after: float) -> None:
        """Drop the long jobs that were asked for after that time and have not begun. The others wait no longer."""
        with self._changed:
            for name, entry in list(self._entries.items()):
                if entry.job.queue == "quick" or entry.is_running:
                    continue
                entry.due = 0
                if entry.job.asked > asked_after:
                    del self._entries[name]

    def unfinished(self) -> list[Job]:
        """List the jobs, less a preview that still waits, which has nothing to add once the rest is done."""
        with self._changed:
            entries = list(self._entries.values())
        return [entry.job for entry in entries if not entry.is_waiting_preview]

    def _next(self, quick: bool) -> _QueuedJob | None:
        due = [entry for entry in self._entries.values() if entry.due <= time.monotonic()]
        if not quick and any(entry.job.kind in ("look", "comment") for entry in due):
            return None  # one of those may bring a `/cancel`
        for entry in due:
            if (entry.job.queue == "quick") == quick and not entry.is_running:
                return entry
        return None
