"""Runs one job, and sorts its failures into those that pass and those that end it."""

import errno
import logging
import time
from collections.abc import Callable
from dataclasses import replace

from bot.builds.cache import USES
from bot.github.errors import GitHubError, OutageError, RateLimitError, UninstalledError
from bot.service import catch_up, indexing, look, orders, publish, rechecks, work
from bot.service.broken_config import report_broken_config
from bot.service.job_context import JobContext, Services
from bot.service.jobs import EndedError, FaultError, Job, Kind, LaterError
from bot.service.measures import count, note
from bot.service.neighbours import Signatures
from bot.service.record import dump_record, load_record
from bot.service.replies import WORKING, Outbox
from bot.service.store import HOUR
from bot.service.thread import ThreadGoneError
from bot.service.watch_list import WatchList
from config.errors import ConfigError

log = logging.getLogger(__name__)


def _refresh(context: JobContext) -> None:
    context.forget("repository")
    context.forget("config")
    log.info("the mode is %s", context.config.mode)
    context.bucket("broken-config").clear()


HANDLERS: dict[Kind, Callable[[JobContext], None]] = {
    "look": look.look,
    "comment": orders.take_comment,
    "triage": work.run_triage,
    "command": work.run_command,
    "preview": look.preview,
    "publish": publish.publish,
    "recheck": rechecks.run_recheck,
    "plan_rechecks": rechecks.plan_rechecks,
    "refresh": _refresh,
    "index": indexing.index_page,
    "catch_up": catch_up.catch_up,
}


def handle(services: Services, job: Job, handler: Callable[[JobContext], None] | None = None) -> None:
    """Raises LaterError after a passing fault. Any other exception counts against the job's attempts."""
    context = JobContext(services, job)
    pause = f"rate-limit:{job.installation}"
    if (wait := float(context.store.get(pause, "until") or 0) - time.time()) > 0:
        raise LaterError("waiting for GitHub's rate limit", wait)
    try:
        _run(context, handler or HANDLERS[job.kind])
    except RateLimitError as error:
        # Pressing on risks a ban, so every job of the installation waits.
        wait = error.seconds or services.settings.retry_seconds * 12 * min(2**job.waits, 8)
        context.store.put(pause, "until", str(time.time() + wait), wait + HOUR)
        raise FaultError(str(error), wait) from None
    except OutageError as error:
        raise FaultError(str(error), context.backoff) from None
    except GitHubError as error:
        if error.status != 401:
            raise
        raise FaultError(f"{error}; check GITHUB_APP_ID, the private key and the clock", context.backoff) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise FaultError("the disk is full", context.backoff) from None
    finally:
        _count(context)


def give_up(services: Services, job: Job, cause: str) -> None:
    """It reads nothing from the thread, since that may be what kills the worker."""
    log.error("gave up: %s", cause)
    if job.kind not in ("triage", "command"):
        return
    state = JobContext(services, job).thread_state(job.number)
    subject = f"`/{job.order.name}`" if job.order else "running this report"
    text = f"I gave up on {subject}: {cause}. This says nothing about the bug."
    draft = load_record(state.get("draft"))
    if draft and "shown" not in state:
        del state["draft"]
        state["cancelled"] = str(max(job.asked + 0.001, float(state.get("cancelled", 0))))  # for the preview
    elif draft and draft.findings.progress is not None:
        state["draft"] = dump_record(replace(draft, findings=replace(draft.findings, progress=None)))
    del state[WORKING]
    Outbox(state).offer(job.id, text)
    services.queue.submit(job.then("publish"))


def _run(context: JobContext, handler: Callable[[JobContext], None]) -> None:
    try:
        try:
            handler(context)
        except ConfigError as error:
            report_broken_config(context, error)
    except (EndedError, UninstalledError) as error:
        log.info("ended: %s", error)
        if isinstance(error, ThreadGoneError):
            _forget(context, error.number)


def _forget(context: JobContext, number: int) -> None:
    Signatures(context).remove(number)
    WatchList(context).remove(number)
    WatchList(context).stop_awaiting(number)
    state = context.thread_state(number)
    state.clear()
    state["cancelled"] = str(time.time())


def _count(context: JobContext) -> None:
    if context.api.remaining is not None:
        note(context.store, "rate_limit", str(context.job.installation), context.api.remaining)
    while USES:
        count(context.store, "cache", *USES.popitem())
