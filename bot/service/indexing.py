"""Indexes a repository's old issues, a page to a job, and never with the last of the rate limit."""

import logging

from bot.github.api import PAGE_SIZE
from bot.github.model import Issue
from bot.model.crash import Crash
from bot.model.report import Thread
from bot.report.reader import read_report
from bot.service.job_context import JobContext
from bot.service.jobs import LaterError
from bot.service.neighbours import Signatures
from bot.service.watch_list import WatchList

log = logging.getLogger(__name__)

RESERVED_REQUESTS = 1000


def start_indexing(context: JobContext) -> None:
    if context.bucket("index").get("done") != Signatures.INDEXED:
        _submit(context, int(context.bucket("index").get(f"{Signatures.INDEXED}:page", 1)))


def index_page(context: JobContext) -> None:
    page, config, signatures = context.job.number, context.config, Signatures(context)
    issues = context.reader.issue_page(page)
    if context.api.remaining is not None and context.api.remaining < RESERVED_REQUESTS:
        raise LaterError("the rest of the rate limit is kept for new issues", context.settings.retry_seconds * 120)
    is_first_index = "done" not in context.bucket("index")
    for issue in issues:
        context.services.check()
        # A thread that we have looked at was indexed then, with its comments and corrections.
        if issue.is_pull_request or (is_first_index and "looked" in context.thread_state(issue.number)):
            continue
        if crash := crash_in(issue, context):
            signatures.add_report(issue, crash)
        if issue.is_open and config.labels.reproduced and issue.has_label(config.labels.reproduced):
            WatchList(context).add(issue.number)
    if len(issues) == PAGE_SIZE:
        context.bucket("index")[f"{Signatures.INDEXED}:page"] = str(page + 1)
        _submit(context, page + 1)
    else:
        context.bucket("index")["done"] = Signatures.INDEXED


def crash_in(issue: Issue, context: JobContext) -> Crash | None:
    config, name = context.config, context.reader.repository.full_name
    try:
        return read_report(Thread(issue.title, issue.body), config, name).crash
    except Exception:  # one odd issue must not keep all later ones out of the index
        log.exception("could not read issue %d", issue.number)
        return None


def _submit(context: JobContext, page: int) -> None:
    context.submit(context.job.then("index", id=f"index-{context.job.repository}-{page}", number=page, queue="run"))
