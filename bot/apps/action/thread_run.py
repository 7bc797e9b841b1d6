"""Works on one event until nothing is left: long jobs in the main thread, and quick ones beside them."""

import logging
import random
import threading
import time
from collections import Counter
from functools import partial
from itertools import islice

from bot.apps.action.following import Follower
from bot.apps.action.local_queue import LocalQueue
from bot.github.errors import GitHubError
from bot.github.public import TokenAccount
from bot.service.context import JobContext, Services
from bot.service.dispatch import HANDLERS, Handler, give_up, handle
from bot.service.job import Job, LaterError
from bot.service.jobs.index import crash_in
from bot.service.repository.duplicates import IssueIndex
from bot.service.repository.recheck_list import RecheckList
from bot.service.retries import GiveUp, Retry, after_error
from bot.service.store import MemoryStore
from bot.service.thread.state import ThreadState
from config.errors import ConfigError
from config.logs import context as log_context
from config.settings import Settings

log = logging.getLogger(__name__)

INDEXED_THREADS = 1000  # the newest; each hundred costs one of the token's 1,000 requests an hour
MAX_WAITS = 30  # for one job, since a runner's minutes are not free
MAX_WAITING_SECONDS = 1800
LAST_WORDS_SECONDS = 300  # after the work is stopped, for saying how far it came
FOLLOWS_PER_CATCH_UP = 4
MINUTE_SECONDS = 60
_FOLLOW = "follow"  # the id of the job that follows the thread


class ThreadRun:
    """One workflow run's work on its event."""

    def __init__(self, settings: Settings, event: Job, seconds: float) -> None:
        self.problems: list[str] = []  # each fails the workflow
        self.store = MemoryStore()
        self.numbers: set[int] = set()  # of the threads that it has worked on
        self._settings = settings
        self._event = event
        self._follower = Follower(event)
        self._queue = LocalQueue()
        self._began = time.time()
        self._deadline = time.monotonic() + seconds
        self._why_stopping = f"The workflow's {seconds / MINUTE_SECONDS:g} minutes ran out"
        self._waits: Counter[str] = Counter()
        self._is_prepared = False
        self._has_ended = False

    def interrupt(self) -> None:
        """Stop the work as when the minutes run out. This is safe in a signal handler."""
        self._why_stopping = "The workflow was cancelled"
        self._deadline = time.monotonic()

    def run(self, *, just_closed: bool) -> None:
        """Run the event's jobs and all that come of them."""
        services, event = self.services(), self._event
        if not just_closed:  # or each later comment would check the closing commit again
            ThreadState(JobContext(services, event).storage, event.number).closing_commit = ""
        if event.number:
            self.numbers.add(event.number)
            self._follow()
        else:  # a release has no thread
            self._queue.submit(event)
        quick = threading.Thread(target=self._run_quick_jobs, daemon=True)
        quick.start()
        # A sandbox dies with the thread that started it, so they are started from this one.
        while self._queue.unfinished():
            if not quick.is_alive() or time.monotonic() > self._deadline + LAST_WORDS_SECONDS:
                self.problems += [f"the {job.kind} job was left undone" for job in self._queue.unfinished()]
                break
            if job := self._queue.take(quick=False):
                self._attempt(services, job, self._run_long_job)
        self._has_ended = True
        quick.join()

    def services(self) -> Services:
        """Make the services for one thread of this process, since threads can't share a connection."""
        account = TokenAccount(self._settings)
        return Services(
            self._settings, account, self.store, self._queue, tell_operator=self.problems.append, keeps_logs=True
        )

    def _follow(self) -> None:
        self._queue.submit(self._event.then("look", id=_FOLLOW, action=self._event.action))

    def _run_quick_jobs(self) -> None:
        services, interval = self.services(), self._settings.catch_up_seconds / FOLLOWS_PER_CATCH_UP
        next_follow = time.monotonic() + interval
        while not self._has_ended:
            if time.monotonic() >= self._deadline:
                self._stop(services)
            elif self._event.number and time.monotonic() > next_follow and self._has_other_work():
                self._follow()
                next_follow = time.monotonic() + interval
            if job := self._queue.take(quick=True):
                self._attempt(services, job, self._follower.follow if job.id == _FOLLOW else HANDLERS[job.kind])

    def _has_other_work(self) -> bool:
        return any(job.id != _FOLLOW for job in self._queue.unfinished())

    def _stop(self, services: Services) -> None:
        """Stop as `/cancel` does, which keeps what was found. Later commands are left to the run that waits."""
        self._queue.wind_down(asked_after=self._began)
        problem = f"{self._why_stopping} before the work was done"
        for job in self._queue.unfinished():
            if job.queue == "quick":
                continue
            state = ThreadState(JobContext(services, job).storage, job.number)
            if job.order:
                advice = "goes on from here" if job.order.name == "bisect" else "starts it again"
                text = f"{self._why_stopping} before `/{job.order.name}` ended. Repeating it {advice}."
                state.outbox.offer(job.id, text)
            state.cancel(time.time() + LAST_WORDS_SECONDS)
            if problem not in self.problems:
                self.problems.append(problem)

    def _run_long_job(self, context: JobContext) -> None:
        if not self._is_prepared:
            if self._event.number:
                _index_newest(context)
            else:
                _list_reproduced(context)
            self._is_prepared = True
        if context.job.number:
            self.numbers.add(context.job.number)
        HANDLERS[context.job.kind](context)

    def _attempt(self, services: Services, job: Job, handler: Handler) -> None:
        try:
            with log_context(job=job.kind, number=job.number):
                handle(services, job, partial(self._noting_broken_config, handler))
        except Exception as error:
            if not isinstance(error, LaterError):
                log.error("failed: %s", error, exc_info=not isinstance(error, GitHubError))
            decision = after_error(job, error, self._settings)
            if isinstance(decision, GiveUp):
                self.problems.append(f"gave up: {error}")
                give_up(services, job, decision.cause)
            elif self._is_worth_waiting(decision):
                log.info("put off for %.1f s: %s", decision.seconds, decision.reason)
                self._queue.put_off(decision.job, decision.seconds)
                return
            else:
                self._abandon(services, job, decision.reason)
        del self._waits[job.id]
        self._queue.finish(job)

    def _is_worth_waiting(self, retry: Retry) -> bool:
        if retry.needs_operator:  # nobody will mend a runner while it runs
            return False
        self._waits[retry.job.id] += retry.seconds > 0
        waited = time.time() - retry.job.submitted if retry.is_stuck else 0
        return self._waits[retry.job.id] <= MAX_WAITS and waited + retry.seconds < MAX_WAITING_SECONDS

    def _abandon(self, services: Services, job: Job, reason: str) -> None:
        """Fail the workflow, which tells the maintainers. The thread only loses its sign of progress."""
        self.problems.append(f"gave up waiting: {reason}")
        if job.queue != "quick" and job.number:
            ThreadState(JobContext(services, job).storage, job.number).abandon_work(job.asked)
            self._queue.submit(job.then("publish"))

    def _noting_broken_config(self, handler: Handler, context: JobContext) -> None:
        try:
            handler(context)
        except ConfigError as error:
            self.problems.append(str(error))
            if context.job.id == _FOLLOW and self._event.comment:  # a maintainer's command is told why nothing happens
                context.job = self._event
            raise


def _index_newest(context: JobContext) -> None:
    index = IssueIndex(context)
    for issue in islice(context.reader.issues(state="all", sort="created", direction="desc"), INDEXED_THREADS):
        if not issue.is_pull_request and issue.number != context.job.number:
            index.add_report(issue, crash_in(issue, context))


def _list_reproduced(context: JobContext) -> None:
    """List the issues to recheck, in random order, since no run knows which of them the last one checked."""
    labels = context.config.labels
    if not labels.reproduced:
        return
    issues = list(islice(context.reader.issues(state="open", labels=labels.reproduced), INDEXED_THREADS))
    for issue in random.sample(issues, len(issues)):
        is_fixed = labels.fixed is not False and issue.has_label(labels.fixed)
        if not issue.is_pull_request and not is_fixed:
            RecheckList(context.storage).add(issue.number)
