"""Indexes a repository's old issues, a page to a job, and never with the last of the rate limit."""

from bot.conversation.desk import Desk
from bot.conversation.jobs import LaterError
from bot.conversation.neighbours import Signatures
from bot.conversation.watch_list import WatchList
from bot.github.api import PAGE_SIZE
from bot.report.model import Thread
from bot.report.reader import read_report

RESERVED_REQUESTS = 1000


def start_indexing(desk: Desk) -> None:
    if desk.bucket("index").get("done") != Signatures.INDEXED:
        _submit(desk, int(desk.bucket("index").get(f"{Signatures.INDEXED}:page", 1)))


def index_page(desk: Desk) -> None:
    page, config, signatures = desk.job.number, desk.config, Signatures(desk)
    issues = desk.reader.issue_page(page)
    if desk.api.remaining is not None and desk.api.remaining < RESERVED_REQUESTS:
        raise LaterError("the rest of the rate limit is kept for new issues", desk.settings.retry_seconds * 120)
    for issue in issues:
        desk.services.check()
        # A thread that we have looked at was indexed then, with its comments and corrections.
        if issue.is_pull_request or (
            "looked" in desk.thread_state(issue.number) and "done" not in desk.bucket("index")
        ):
            continue
        report = read_report(Thread(issue.title, issue.body), config, desk.reader.repository.full_name)
        if report.crash:
            signatures.add_report(issue, report.crash)
        if issue.is_open and config.labels.reproduced and issue.has_label(config.labels.reproduced):
            WatchList(desk).add(issue.number)
    if len(issues) == PAGE_SIZE:
        desk.bucket("index")[f"{Signatures.INDEXED}:page"] = str(page + 1)
        _submit(desk, page + 1)
    else:
        desk.bucket("index")["done"] = Signatures.INDEXED


def _submit(desk: Desk, page: int) -> None:
    desk.submit(desk.job.then("index", id=f"index-{desk.job.repository}-{page}", number=page, queue="run"))
