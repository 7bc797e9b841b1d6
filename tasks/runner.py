"""Runs one job from the list of unfinished jobs, under a lease that shows that its worker lives."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from bot.github.app import App
from bot.sandbox.choose import reap
from bot.service.context import JobContext, Services
from bot.service.counters import count
from bot.service.dispatch import give_up, handle
from bot.service.job import Job, LaterError
from bot.service.retries import GiveUp, Retry, after_error
from bot.service.store import StoreOutageError
from config.logs import context
from config.settings import Settings
from tasks.discovery import discover
from tasks.redis_store import RedisStore, connect
from tasks.unfinished import UnfinishedJobs

log = logging.getLogger(__name__)


class Runner:
    """Runs the jobs of one process. It is made after the fork."""

    def __init__(self, settings: Settings, is_stopping: Callable[[], bool]) -> None:
        client = connect(settings)
        self._settings = settings
        self._is_stopping = is_stopping
        self._app = App(settings)
        self._store = RedisStore(client, settings)
        self._jobs = UnfinishedJobs(client, settings)
        self._services = Services(
            settings,
            self._app,
            self._store,
            self._jobs,
            check=self._check,
            others_are_waiting=self._jobs.others_are_waiting,
            keeps_logs=settings.dashboard_url is not None,
        )

    def run(self, message: str) -> None:
        """Run the job whose turn it is, for one message from a queue."""
        try:
            name = self._jobs.next_in_turn(message)
            with suppress(LaterError), self._store.lease(f"job:{name}"):  # if it is taken, this message is a copy
                if started := self._jobs.start(name):
                    job, starts = started
                    with context(delivery=job.delivery, job=job.kind, repository=job.repository, number=job.number):
                        self._conclude(job, self._attempt(job, starts))
        except StoreOutageError as error:
            log.warning("left job %s to the scheduler: %s", message, error)

    def _attempt(self, job: Job, starts: int) -> Retry | GiveUp | None:
        """Run a job once. Return None if it is done."""
        attempts, began = self._settings.attempts, time.monotonic()
        reap()
        if starts > attempts:
            return GiveUp(f"its worker died in each of {attempts} attempts")
        try:
            self._check()
            handle(self._services, job, self._discover if job.kind == "discover" else None)
        except StoreOutageError as error:
            self._outlast_outage()
            return Retry(job, 0, str(error))
        except Exception as error:
            if not isinstance(error, LaterError):
                log.exception("failed")
            return after_error(job, error, self._settings)
        level = logging.DEBUG if job.kind == "catch_up" else logging.INFO
        log.log(level, "done in %.2f s", time.monotonic() - began)
        return None

    def _conclude(self, job: Job, decision: Retry | GiveUp | None) -> None:
        if isinstance(decision, Retry):
            level = logging.WARNING if decision.needs_operator else logging.INFO
            log.log(level, "put off for %.1f s: %s", decision.seconds, decision.reason)
            self._jobs.put_off(decision)
            count(self._store, "jobs", f"{job.kind} put-off")
            return
        if decision:
            give_up(self._services, job, decision.cause)
        self._jobs.finish(job.id)
        count(self._store, "jobs", f"{job.kind} {'given-up' if decision else 'done'}")

    def _discover(self, context: JobContext) -> None:
        discover(context, self._app, self._store)

    def _outlast_outage(self) -> None:
        """Wait for Redis. A job that merely stopped would be counted as having killed its worker."""
        while not self._is_stopping():
            with suppress(StoreOutageError):
                len(self._jobs)
                return
            time.sleep(self._settings.sweep_seconds)

    def _check(self) -> None:
        if self._is_stopping():
            raise LaterError("the worker is shutting down", 0)
