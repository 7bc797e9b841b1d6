"""Keeps the dashboard from taking the receiver's threads and time away from webhooks."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_REQUESTS = 3  # of a process's threads may serve or wait for a page
REST_FACTOR = 9  # after a page, the next waits this many times its CPU time, so pages take a tenth of a core


class BusyError(Exception):
    """Too many pages are asked for at once."""


class Pacer:
    """Lets one page be made at a time, with a rest after each."""

    def __init__(self) -> None:
        self._places = threading.Semaphore(MAX_REQUESTS)
        self._turn = threading.Lock()
        self._rested_at = 0.0

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold one of the threads that the dashboard may have, or raise BusyError."""
        if not self._places.acquire(blocking=False):
            raise BusyError
        try:
            yield
        finally:
            self._places.release()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until it is this page's turn to be made."""
        with self.place(), self._turn:
            time.sleep(max(self._rested_at - time.monotonic(), 0))
            began = time.thread_time()
            try:
                yield
            finally:
                self._rested_at = time.monotonic() + REST_FACTOR * (time.thread_time() - began)
