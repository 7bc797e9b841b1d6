"""Runs one job, and sorts its failures into those that pass and those that end it."""

import errno
import logging
import time
from collections.abc import Callable
from http import HTTPStatus

from bot.builds.cache import USES
from bot.github.errors import GitHubError, GoneError, OutageError, RateLimitError, UninstalledError
from bot.service.broken_config import report_broken_config
from bot.service.context import JobContext, Services
from bot.service.counters import count, note
from bot.service.job import EndedError, FaultError, Job, JobKind, LaterError, NotFoundYetError, OperatorFaultError
from bot.service.jobs import (
    catch_up,
    command,
    comment,
    index,
    preview,
    publish,
    recheck,
    refresh,
    thread_change,
    triage,
)
from bot.service.repository.duplicates import IssueIndex
from bot.service.repository.hosted import NotFoundError
from bot.service.repository.recheck_list import RecheckList
from bot.service.repository.summaries import Summaries
from bot.service.retries import MINUTE, backoff
from bot.service.store import HOUR
from bot.service.thread.conversation import ThreadGoneError
from bot.service.thread.state import ThreadState
from bot.service.work.logs import AttemptLogs
from config.errors import ConfigError

log = logging.getLogger(__name__)

WAITS_FOR_NOT_FOUND = 5  # just after its webhook, a new issue may answer 404
LONGEST_RATE_LIMIT_MINUTES = 8  # where GitHub does not say how long to wait

Handler = Callable[[JobContext], None]

HANDLERS: dict[JobKind, Handler] = {
    "look": thread_change.run,
    "comment": comment.run,
    "triage": triage.run,
    "command": command.run,
    "preview": preview.run,
    "publish": publish.publish,
    "recheck": recheck.run,
    "plan_rechecks": recheck.plan,
    "refresh": refresh.run,
    "index": index.run,
    "catch_up": catch_up.run,
}


def handle(services: Services, job: Job, handler: Handler | None = None) -> None:
    """Run a job. Raise LaterError if it must wait; any other exception counts against its attempts."""
    context, settings = JobContext(services, job), services.settings
    pause = f"rate-limit:{job.installation}"
    seconds_left = float(context.store.get(pause, "until") or 0) - time.time()
    if seconds_left > 0:
        raise LaterError("waiting for GitHub's rate limit", seconds_left)
    wait = backoff(settings, job.waits)
    try:
        _run(context, handler or HANDLERS[job.kind])
    except RateLimitError as error:
        # Pressing on risks a ban, so every job of the installation waits.
        wait = error.seconds or MINUTE * backoff(settings, job.waits, LONGEST_RATE_LIMIT_MINUTES)
        context.store.put(pause, "until", str(time.time() + wait), wait + HOUR)
        raise FaultError(str(error), wait) from None
    except OutageError as error:
        raise FaultError(str(error), wait) from None
    except GitHubError as error:
        if error.status != HTTPStatus.UNAUTHORIZED:
            raise
        raise OperatorFaultError(f"{error}; check GITHUB_APP_ID, the private key and the clock", wait) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise OperatorFaultError("the disk is full", wait) from None
    finally:
        _count_uses(context)


def give_up(services: Services, job: Job, cause: str) -> None:
    """Say in the thread that a job was given up. This reads nothing from it, since that may be what kills workers."""
    log.error("gave up: %s", cause)
    if job.kind not in ("triage", "command"):
        return
    state = ThreadState(JobContext(services, job).storage, job.number)
    state.abandon_work(job.asked)
    subject = f"`/{job.order.name}`" if job.order else "running this report"
    state.outbox.offer(job.id, f"I gave up on {subject}: {cause}. This says nothing about the bug.")
    services.queue.submit(job.then("publish"))


def _run(context: JobContext, handler: Handler) -> None:
    try:
        try:
            handler(context)
        except ConfigError as error:
            report_broken_config(context, error)
    except GoneError as error:
        _wait_if_new(context, error)
        raise
    except NotFoundError as error:
        _wait_if_new(context, error)
        log.info("ended: %s", error)
        if isinstance(error, ThreadGoneError):
            _forget_thread(context, error.number)
    except (EndedError, UninstalledError) as error:
        log.info("ended: %s", error)


def _wait_if_new(context: JobContext, error: GoneError | NotFoundError) -> None:
    """Put the job off after a 404, unless its event said that the issue is gone."""
    job = context.job
    may_appear = error.status == HTTPStatus.NOT_FOUND and job.action not in ("deleted", "transferred")
    if may_appear and job.not_found < WAITS_FOR_NOT_FOUND:
        raise NotFoundYetError(str(error), backoff(context.settings, job.not_found))


def _forget_thread(context: JobContext, number: int) -> None:
    IssueIndex(context).remove(number)
    Summaries(context.storage).remove(number)
    AttemptLogs(context.storage, number).clear()
    rechecks = RecheckList(context.storage)
    rechecks.remove(number)
    rechecks.stop_awaiting(number)
    state = ThreadState(context.storage, number)
    state.bucket.clear()
    state.cancel(time.time())


def _count_uses(context: JobContext) -> None:
    if context.api.remaining is not None:
        note(context.store, "rate_limit", str(context.job.installation), context.api.remaining)
    while USES:
        count(context.store, "cache", *USES.popitem())
