"""Works on one event until nothing is left: long jobs in the main thread, and quick ones beside them."""

import logging
import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice

from bot.apps.action.following import follow
from bot.apps.action.queue import LocalQueue
from bot.github.errors import GitHubError
from bot.github.public import TokenAccount
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.interface import SandboxError
from bot.service.handling import HANDLERS, give_up, handle
from bot.service.indexing import crash_in
from bot.service.job_context import JobContext, Services
from bot.service.jobs import FaultError, Job, LaterError
from bot.service.neighbours import Signatures
from bot.service.replies import Outbox
from bot.service.store import MemoryStore
from bot.service.watch_list import WatchList
from config.errors import ConfigError
from config.logs import context
from config.settings import Settings

log = logging.getLogger(__name__)

INDEXED_THREADS = 1000  # the newest; each hundred costs one of the token's 1,000 requests an hour
MAX_WAITS = 30  # for one job: a runner's minutes are not free, and its disk won't grow
LAST_WORDS_SECONDS = 300  # after the work is stopped, for saying how far it came
_FOLLOW = "follow"


class ThreadRun:
    def __init__(self, settings: Settings, event: Job, seconds: float) -> None:
        self.problems: list[str] = []  # each fails the workflow
        self._settings, self._event = settings, event
        self._store, self._queue = MemoryStore(), LocalQueue()
        self._began, self._deadline = time.time(), time.monotonic() + seconds
        self._why_stopping = f"The workflow's {seconds / 60:g} minutes ran out"
        self._waits: Counter[str] = Counter()
        self._is_indexed = self._is_stopped = self._has_ended = False

    def interrupt(self) -> None:
        """Safe in a signal handler."""
        self._why_stopping, self._deadline = "The workflow was cancelled", time.monotonic()

    def run(self, *, just_closed: bool) -> None:
        services = self._services()
        if not just_closed:  # or each later comment would check the closing commit again
            JobContext(services, self._event).thread_state(self._event.number)["closed"] = ""
        if not self._event.number:
            self._queue.submit(self._event)
        self._follow()
        quick = threading.Thread(target=self._run_quick_jobs, daemon=True)
        quick.start()
        # A sandbox dies with the thread that started it, so they are started from this one.
        while self._queue.unfinished() and quick.is_alive() and not self._is_overdue():
            if job := self._queue.take(quick=False):
                self._attempt(services, job, self._run_long_job)
        if not quick.is_alive() or self._is_overdue():
            self.problems += [f"the {job.kind} job was left undone" for job in self._queue.unfinished()]
        self._has_ended = True
        quick.join()

    def _services(self) -> Services:
        """For one thread, which can't share a connection."""
        return Services(self._settings, TokenAccount(self._settings), self._store, self._queue)

    def _is_overdue(self) -> bool:
        return time.monotonic() > self._deadline + LAST_WORDS_SECONDS

    def _follow(self) -> None:
        if self._event.number:  # a release has no thread
            self._queue.submit(self._event.then("look", id=_FOLLOW))

    def _run_quick_jobs(self) -> None:
        services, followed = self._services(), time.monotonic()
        while not self._has_ended:
            if time.monotonic() >= self._deadline:
                self._stop(services)
            elif time.monotonic() - followed > self._settings.catch_up_seconds / 4 and self._queue.unfinished():
                self._follow()
                followed = time.monotonic()
            if job := self._queue.take(quick=True):
                handler = partial(follow, event=self._event) if job.id == _FOLLOW else HANDLERS[job.kind]
                self._attempt(services, job, handler)

    def _stop(self, services: Services) -> None:
        """As `/cancel` does, which keeps what was found. Later commands are left to the run that waits for them."""
        self._queue.drop_waiting(asked_after=self._began)
        for job in self._queue.unfinished():
            if job.queue == "quick":
                continue
            state = JobContext(services, job).thread_state(job.number)
            if job.order:
                advice = "goes on from here" if job.order.name == "bisect" else "starts it again"
                command = f"`/{job.order.name}`"
                Outbox(state).offer(job.id, f"{self._why_stopping} before {command} ended. Repeating it {advice}.")
            state["cancelled"] = str(time.time() + LAST_WORDS_SECONDS)
            if not self._is_stopped:
                self._is_stopped = True
                self.problems.append(f"{self._why_stopping} before the work was done")

    def _run_long_job(self, context: JobContext) -> None:
        if not self._is_indexed:
            (_index_newest if self._event.number else _watch_reproduced)(context)
            self._is_indexed = True
            if context.config.builds:
                self._check_sandbox(context)
        HANDLERS[context.job.kind](context)

    def _check_sandbox(self, context: JobContext) -> None:
        """A triage does what it can without one, and tells the reporter nothing; the maintainer has to know."""
        try:
            choose_sandbox(context.settings.sandbox, context.config.image)
        except SandboxError as error:
            self.problems.append(str(error))

    def _attempt(self, services: Services, job: Job, handler: Callable[[JobContext], None]) -> None:
        settings = self._settings
        try:
            with context(job=job.kind, number=job.number):
                handle(services, job, partial(self._noting_broken_config, handler))
        except LaterError as error:
            self._waits[job.id] += error.seconds > 0
            if self._waits[job.id] <= MAX_WAITS:
                log.info("put off for %.1f s: %s", error.seconds, error)
                waits = job.waits + isinstance(error, FaultError)
                return self._queue.put_off(job.model_copy(update={"waits": waits}), error.seconds)
            self.problems.append(f"gave up waiting: {error}")
        except Exception as error:
            log.error("failed: %s", error, exc_info=not isinstance(error, GitHubError))
            if job.failures + 1 < settings.attempts:
                again = job.model_copy(update={"failures": job.failures + 1})
                return self._queue.put_off(again, settings.retry_seconds * 2**job.failures)
            self.problems.append(f"gave up: {error}")
            give_up(services, job, "each ended in an error of my own, which is in the workflow's log")
        del self._waits[job.id]
        return self._queue.finish(job)

    def _noting_broken_config(self, handler: Callable[[JobContext], None], context: JobContext) -> None:
        try:
            handler(context)
        except ConfigError as error:
            self.problems.append(str(error))
            if context.job.id == _FOLLOW and self._event.comment:  # a maintainer's command is told why nothing happens
                context.job = self._event
            raise


def _index_newest(context: JobContext) -> None:
    signatures = Signatures(context)
    for issue in islice(context.reader.issues(state="all", sort="created", direction="desc"), INDEXED_THREADS):
        if not issue.is_pull_request and issue.number != context.job.number:
            signatures.add_report(issue, crash_in(issue, context))


def _watch_reproduced(context: JobContext) -> None:
    """In random order, since no run knows which of them the last one checked."""
    labels = context.config.labels
    if not labels.reproduced:
        return
    issues = list(islice(context.reader.issues(state="open", labels=labels.reproduced), INDEXED_THREADS))
    for issue in random.sample(issues, len(issues)):
        if not issue.is_pull_request and not (labels.fixed and issue.has_label(labels.fixed)):
            WatchList(context).add(issue.number)
