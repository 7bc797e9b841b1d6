"""The `index` job: indexes a page of a repository's old issues, and never with the last of the rate limit."""

import logging

from bot.github.model import Issue
from bot.model.crash import Crash
from bot.model.report import Thread
from bot.report.reader import read_report
from bot.service.context import JobContext
from bot.service.job import LaterError
from bot.service.repository.duplicates import INDEX_NAME, IssueIndex
from bot.service.repository.recheck_list import RecheckList
from bot.service.retries import TEN_MINUTES
from bot.service.thread.state import ThreadState

log = logging.getLogger(__name__)

RESERVED_REQUESTS = 1000

# The fields of the bucket "index"
_DONE = "done"  # the name of the last index that was completed
_NEXT_PAGE = f"{INDEX_NAME}:page"
_NEXT_LINK = f"{INDEX_NAME}:link"


def start_indexing(context: JobContext) -> None:
    """Queue the next page, unless the index is complete."""
    progress = context.storage.bucket("index")
    if progress.get(_DONE) != INDEX_NAME:
        _submit(context, int(progress.get(_NEXT_PAGE, 1)))


def run(context: JobContext) -> None:
    """Index the next page, and queue the one after it."""
    progress = context.storage.bucket("index")
    link = progress.get(_NEXT_LINK)
    page = int(progress.get(_NEXT_PAGE, 1)) if link else 1
    issues = context.reader.issue_page(page, link)
    if context.api.remaining is not None and context.api.remaining < RESERVED_REQUESTS:
        seconds = context.settings.retry_seconds * TEN_MINUTES
        raise LaterError("the rest of the rate limit is kept for new issues", seconds)
    is_first_index = _DONE not in progress
    for issue in issues:
        context.services.check()
        # A thread that a job has read was indexed then, with its comments and corrections.
        is_indexed = is_first_index and ThreadState(context.storage, issue.number).outline is not None
        if not issue.is_pull_request and not is_indexed:
            _index(context, issue)
    if issues.next_link:
        progress[_NEXT_PAGE] = str(page + 1)
        progress[_NEXT_LINK] = issues.next_link
        _submit(context, page + 1)
    else:
        progress[_DONE] = INDEX_NAME


def crash_in(issue: Issue, context: JobContext) -> Crash | None:
    """Read the crash from an issue's opening text alone."""
    config, name = context.config, context.reader.repository.full_name
    try:
        return read_report(Thread(issue.title, issue.body), config, name).crash
    except Exception:  # one odd issue must not keep all later ones out of the index
        log.exception("could not read issue %d", issue.number)
        return None


def _index(context: JobContext, issue: Issue) -> None:
    if crash := crash_in(issue, context):
        IssueIndex(context).add_report(issue, crash)
    reproduced = context.config.labels.reproduced
    if issue.is_open and reproduced and issue.has_label(reproduced):
        RecheckList(context.storage).add(issue.number)


def _submit(context: JobContext, page: int) -> None:
    context.submit(context.job.then("index", id=f"index-{context.job.repository}-{page}", number=page, queue="run"))
