"""Runs one job from the list of unfinished jobs, under a lease that shows that its worker lives."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from bot.github.app import App
from bot.sandbox.choose import reap
from bot.service.handling import give_up, handle
from bot.service.job_context import JobContext, Services
from bot.service.jobs import FaultError, Job, LaterError
from bot.service.measures import count
from bot.service.store import DAY, StoreOutageError
from config.logs import context
from config.settings import Settings
from tasks.discovery import discover
from tasks.redis_store import RedisStore, connect
from tasks.unfinished import UnfinishedJobs

log = logging.getLogger(__name__)

OLDEST_JOB_SECONDS = 7 * DAY


class Runner:
    """One to a process, made after the fork."""

    def __init__(self, settings: Settings, is_stopping: Callable[[], bool]) -> None:
        client = connect(settings)
        self._settings, self._is_stopping = settings, is_stopping
        self._app, self._store, self._jobs = (
            App(settings),
            RedisStore(client, settings),
            UnfinishedJobs(client, settings),
        )
        self._services = Services(settings, self._app, self._store, self._jobs, self._check)

    def run(self, name: str) -> None:
        try:
            with suppress(LaterError), self._store.lease(f"job:{name}"):  # if it is taken, this message is a copy
                if started := self._jobs.start(name):
                    job, starts = started
                    with context(delivery=job.delivery, job=job.kind, repository=job.repository, number=job.number):
                        self._attempt(job, starts)
        except StoreOutageError as error:
            log.warning("left job %s to the sweeper: %s", name, error)

    def _attempt(self, job: Job, starts: int) -> None:
        attempts, began = self._settings.attempts, time.monotonic()
        reap()
        if starts > attempts:
            self._give_up(job, f"its worker died in each of {attempts} attempts")
            return
        try:
            self._check()
            handle(self._services, job, self._discover if job.kind == "discover" else None)
        except LaterError as error:
            if time.time() - job.submitted > OLDEST_JOB_SECONDS:
                self._give_up(job, "it could not be done within a week")
            else:
                self._put_off(job, error.seconds, str(error), waits=job.waits + isinstance(error, FaultError))
        except StoreOutageError as error:
            self._outlast_outage()
            self._put_off(job, 0, str(error))
        except Exception:
            log.exception("failed")
            failures = job.failures + 1
            if failures >= attempts:
                self._give_up(job, f"each of {attempts} attempts ended in an error of my own, which is in my log")
            else:
                self._put_off(job, self._settings.retry_seconds * failures, "it failed", failures=failures)
        else:
            self._jobs.finish(job.id)
            count(self._store, "jobs", f"{job.kind} done")
            level = logging.DEBUG if job.kind == "catch_up" else logging.INFO
            log.log(level, "done in %.2f s", time.monotonic() - began)

    def _discover(self, context: JobContext) -> None:
        discover(context, self._app, self._store)

    def _put_off(self, job: Job, seconds: float, reason: str, **counts: int) -> None:
        log.info("put off for %.1f s: %s", seconds, reason)
        self._jobs.put_off(job.model_copy(update=counts), seconds)
        count(self._store, "jobs", f"{job.kind} put-off")

    def _give_up(self, job: Job, cause: str) -> None:
        give_up(self._services, job, cause)
        self._jobs.finish(job.id)
        count(self._store, "jobs", f"{job.kind} given-up")

    def _outlast_outage(self) -> None:
        """A job that merely stopped would be counted as having killed its worker."""
        while not self._is_stopping():
            with suppress(StoreOutageError):
                len(self._jobs)
                return
            time.sleep(self._settings.sweep_seconds)

    def _check(self) -> None:
        if self._is_stopping():
            raise LaterError("the worker is shutting down", 0)
