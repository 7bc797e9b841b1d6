"""Indexes a repository's old issues, a page to a job, and never with the last of the rate limit."""

import logging

from bot.conversation.desk import Desk
from bot.conversation.jobs import LaterError
from bot.conversation.neighbours import Signatures
from bot.conversation.watch_list import WatchList
from bot.github.api import PAGE_SIZE
from bot.github.model import Issue
from bot.report.model import Crash, Thread
from bot.report.reader import read_report

log = logging.getLogger(__name__)

RESERVED_REQUESTS = 1000


def start_indexing(desk: Desk) -> None:
    if desk.bucket("index").get("done") != Signatures.INDEXED:
        _submit(desk, int(desk.bucket("index").get(f"{Signatures.INDEXED}:page", 1)))


def index_page(desk: Desk) -> None:
    page, config, signatures = desk.job.number, desk.config, Signatures(desk)
    issues = desk.reader.issue_page(page)
    if desk.api.remaining is not None and desk.api.remaining < RESERVED_REQUESTS:
        raise LaterError("the rest of the rate limit is kept for new issues", desk.settings.retry_seconds * 120)
    is_first_index = "done" not in desk.bucket("index")
    for issue in issues:
        desk.services.check()
        # A thread that we have looked at was indexed then, with its comments and corrections.
        if issue.is_pull_request or (is_first_index and "looked" in desk.thread_state(issue.number)):
            continue
        if crash := crash_in(issue, desk):
            signatures.add_report(issue, crash)
        if issue.is_open and config.labels.reproduced and issue.has_label(config.labels.reproduced):
            WatchList(desk).add(issue.number)
    if len(issues) == PAGE_SIZE:
        desk.bucket("index")[f"{Signatures.INDEXED}:page"] = str(page + 1)
        _submit(desk, page + 1)
    else:
        desk.bucket("index")["done"] = Signatures.INDEXED


def crash_in(issue: Issue, desk: Desk) -> Crash | None:
    config, name = desk.config, desk.reader.repository.full_name
    try:
        return read_report(Thread(issue.title, issue.body), config, name).crash
    except Exception:  # one odd issue must not keep all later ones out of the index
        log.exception("could not read issue %d", issue.number)
        return None


def _submit(desk: Desk, page: int) -> None:
    desk.submit(desk.job.then("index", id=f"index-{desk.job.repository}-{page}", number=page, queue="run"))
