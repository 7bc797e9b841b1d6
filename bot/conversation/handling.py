"""Runs one job, and sorts its failures into those that pass and those that end it."""

import errno
import logging
import time
from collections.abc import Callable
from dataclasses import replace

from bot.builds.cache import USES
from bot.conversation import catch_up, indexing, look, orders, publish, rechecks, work
from bot.conversation.broken_config import report_broken_config
from bot.conversation.desk import Desk, Services
from bot.conversation.jobs import EndedError, FaultError, Job, Kind, LaterError
from bot.conversation.measures import count, note
from bot.conversation.neighbours import Signatures
from bot.conversation.record import dump_record, load_record
from bot.conversation.replies import WORKING, Outbox
from bot.conversation.store import HOUR
from bot.conversation.thread import ThreadGoneError
from bot.conversation.watch_list import WatchList
from bot.github.errors import GitHubError, OutageError, RateLimitError, UninstalledError
from config.errors import ConfigError

log = logging.getLogger(__name__)


def _refresh(desk: Desk) -> None:
    desk.forget("repository")
    desk.forget("config")
    log.info("the mode is %s", desk.config.mode)
    desk.bucket("broken-config").clear()


HANDLERS: dict[Kind, Callable[[Desk], None]] = {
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


def handle(services: Services, job: Job, handler: Callable[[Desk], None] | None = None) -> None:
    """Raises LaterError after a passing fault. Any other exception counts against the job's attempts."""
    desk = Desk(services, job)
    pause = f"rate-limit:{job.installation}"
    if (wait := float(desk.store.get(pause, "until") or 0) - time.time()) > 0:
        raise LaterError("waiting for GitHub's rate limit", wait)
    try:
        _run(desk, handler or HANDLERS[job.kind])
    except RateLimitError as error:
        # Pressing on risks a ban, so every job of the installation waits.
        wait = error.seconds or services.settings.retry_seconds * 12 * min(2**job.waits, 8)
        desk.store.put(pause, "until", str(time.time() + wait), wait + HOUR)
        raise FaultError(str(error), wait) from None
    except OutageError as error:
        raise FaultError(str(error), desk.backoff) from None
    except GitHubError as error:
        if error.status != 401:
            raise
        raise FaultError(f"{error}; check GITHUB_APP_ID, the private key and the clock", desk.backoff) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise FaultError("the disk is full", desk.backoff) from None
    finally:
        _count(desk)


def give_up(services: Services, job: Job, cause: str) -> None:
    """It reads nothing from the thread, since that may be what kills the worker."""
    log.error("gave up: %s", cause)
    if job.kind not in ("triage", "command"):
        return
    state = Desk(services, job).thread_state(job.number)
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


def _run(desk: Desk, handler: Callable[[Desk], None]) -> None:
    try:
        try:
            handler(desk)
        except ConfigError as error:
            report_broken_config(desk, error)
    except (EndedError, UninstalledError) as error:
        log.info("ended: %s", error)
        if isinstance(error, ThreadGoneError):
            _forget(desk, error.number)


def _forget(desk: Desk, number: int) -> None:
    Signatures(desk).remove(number)
    WatchList(desk).remove(number)
    WatchList(desk).stop_awaiting(number)
    state = desk.thread_state(number)
    state.clear()
    state["cancelled"] = str(time.time())


def _count(desk: Desk) -> None:
    if desk.api.remaining is not None:
        note(desk.store, "rate_limit", str(desk.job.installation), desk.api.remaining)
    while USES:
        count(desk.store, "cache", *USES.popitem())
