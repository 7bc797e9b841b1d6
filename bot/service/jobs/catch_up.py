"""The `catch_up` job: finds what no webhook brought. GitHub never resends one, and a lost store takes some along."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from bot.github.errors import GoneError
from bot.github.model import Comment, Issue
from bot.github.public import MARKER
from bot.service.context import JobContext
from bot.service.thread.outline import outline
from bot.service.thread.state import ThreadState

OVERLAP_SECONDS = 120  # GitHub's lists lag a little behind its events

# The fields of the bucket "catch-up"
_START = "start"  # nothing older is taken up
_NEWEST = "newest"  # the time of the newest change that was seen
_MARK = "mark"  # the repository's activity when that was seen


def start_catching_up(context: JobContext, since: float) -> None:
    """Have the catch-up take up what changed since that time."""
    cursor = context.storage.bucket("catch-up")
    cursor.clear()
    cursor[_START] = str(int(since))


def run(context: JobContext) -> None:
    """Queue a job for each change since the last catch-up that no job has dealt with."""
    cursor = context.storage.bucket("catch-up")
    known = cursor.snapshot()
    if _START not in known:
        return
    mark = context.reader.activity(known.get(_MARK))
    if mark is not None and mark == known.get(_MARK):
        return
    start = int(known[_START])
    newest = int(known.get(_NEWEST, start))
    since = max(start, newest - OVERLAP_SECONDS)
    threads = list(context.reader.issues(state="all", since=_timestamp(since), sort="updated", direction="desc"))
    for issue in threads:
        if not issue.is_pull_request:
            _take_up_issue(context, issue, since, is_first=_NEWEST not in known)
    _take_up_comments(context, threads, since, start)
    cursor[_NEWEST] = str(max([newest, *(int(issue.updated_at.timestamp()) for issue in threads)]))
    if mark:
        cursor[_MARK] = mark


def _take_up_issue(context: JobContext, issue: Issue, since: int, *, is_first: bool) -> None:
    """Queue a job if the issue has changed. The first time, do so anyway: an earlier job may have been lost."""
    now, last = outline(issue, context.config), ThreadState(context.storage, issue.number).outline
    if last == now and not is_first:
        return
    created = issue.created_at.timestamp()
    is_new = created >= since
    asked = created if is_new and not last else context.job.asked
    name = f"missed-{issue.id}-{now}"
    context.submit(context.job.then("look", id=name, number=issue.number, fresh=is_new, asked=asked))


def _take_up_comments(context: JobContext, threads: list[Issue], since: int, start: int) -> None:
    reporters = {issue.number: issue.user.login for issue in threads if not issue.is_pull_request}
    first_lines_of_ours = set()
    for number, comment in _changed_comments(context, threads, since):
        if comment.body.startswith(MARKER) and context.identity.wrote(comment):
            first_line = (number, comment.body.partition("\n")[0])
            if first_line in first_lines_of_ours:  # a double: a request that we had given up on arrived after all
                context.submit(context.job.then("publish", id=f"double-{comment.id}", number=number))
            first_lines_of_ours.add(first_line)
        elif not comment.user.is_bot and comment.written >= start:
            _take_up_comment(context, number, comment, is_by_reporter=reporters.get(number) == comment.user.login)


def _take_up_comment(context: JobContext, number: int, comment: Comment, *, is_by_reporter: bool) -> None:
    if ThreadState(context.storage, number).has_taken(comment):
        return
    job = context.job.then(
        "comment",
        id=f"missed-comment:{comment.place}:{comment.id}-{comment.digest}",
        number=number,
        asked=comment.written,
        comment=comment,
        sender=comment.user.login,
        fresh=is_by_reporter,
    )
    context.submit(job)


def _changed_comments(context: JobContext, threads: list[Issue], since: int) -> Iterator[tuple[int, Comment]]:
    yield from context.reader.comments_since(_timestamp(since), "conversation")
    pulls = [issue for issue in threads if issue.is_pull_request]
    if pulls:
        yield from context.reader.comments_since(_timestamp(since), "diff")
    for pull in pulls:  # reviews are listed only by pull request, so each change of one is asked about once
        state, changed = ThreadState(context.storage, pull.number), pull.updated_at.isoformat()
        if state.reviews_read_at == changed:
            continue
        with suppress(GoneError):
            for review in context.reader.reviews(pull.number):
                if review.written >= since:
                    yield pull.number, review
        state.reviews_read_at = changed


def _timestamp(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
