"""Faults of our own machine or network, which must not become a result."""

import re
import shutil

from bot.commands.command import Answer
from bot.model.findings import Findings
from bot.model.outcome import Result
from bot.service.job_context import JobContext
from bot.service.jobs import FaultError, LaterError
from config.cache import cache_folder

MAX_TRIES = 5  # a build's own output may hold the same words, so in the end the result stands

_PASSING = re.compile(
    r"no space left|disk quota exceeded|disk is full|temporary failure|could not resolve|error sending request"
    r"|connection ?(?:error|refused|reset|timed out)|(?:read|connect) ?timeout"
    r"|(?:error|list `\S+`):? (?:429|50[0234])\b",
    re.IGNORECASE,
)
# A link's host that can't be reached at all is more often barred by a firewall, and no reason to hold up each answer.
_PASSING_DOWNLOAD = re.compile(r"the server answered (?:429|50[0234])\b|the transfer failed \((?:Proto|Read)\w+\)")


def require_room(context: JobContext) -> None:
    cache, least = cache_folder(), context.settings.min_free_mb
    cache.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(cache).free < least << 20:
        raise LaterError(f"less than {least} MB are free in {cache}", context.settings.retry_seconds * 6)


def require_unhindered(context: JobContext, answer: Answer | None) -> None:
    """An installer that fails on a full disk cleans up, so the room that is left afterwards proves nothing."""
    require_room(context)
    if answer and context.job.waits < MAX_TRIES and (cause := passing_cause(answer.findings or Findings())):
        raise FaultError(f"a build or download failed for a cause that may pass: {cause}", context.backoff)


def passing_cause(findings: Findings) -> str | None:
    rows = filter(None, (findings.reported, findings.newest, *findings.probed))
    failures = [row.outcome.detail for row in rows if row.outcome.result is Result.UNAVAILABLE]
    text = "\n".join([*findings.obstacles, *failures])
    found = _PASSING.search(text) or _PASSING_DOWNLOAD.search("\n".join([text, *findings.notes]))
    return found[0] if found else None
