"""Finds what no webhook brought. GitHub never resends one, and a store that was lost takes accepted ones with it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from bot.github.errors import GoneError
from bot.github.model import Comment, Issue
from bot.github.public import MARKER
from bot.service.job_context import JobContext
from bot.service.look import outline

OVERLAP_SECONDS = 120  # GitHub's lists lag a little behind its events


def start_catching_up(context: JobContext, since: float) -> None:
    """Nothing older than `since` will be taken up."""
    cursor = context.bucket("catch-up")
    cursor.clear()
    cursor["start"] = str(int(since))


def catch_up(context: JobContext) -> None:
    cursor = context.bucket("catch-up")
    known = cursor.snapshot()
    if "start" not in known:
        return
    mark = context.reader.activity(known.get("mark"))
    if mark is not None and mark == known.get("mark"):
        return
    start = int(known["start"])
    newest = int(known.get("newest", start))
    since = max(start, newest - OVERLAP_SECONDS)
    issues = list(context.reader.issues(state="all", since=_stamp(since), sort="updated", direction="desc"))
    _take_up_issues(context, issues, since, is_first="newest" not in known)
    _take_up_comments(context, issues, since, start)
    cursor["newest"] = str(max([newest, *(int(issue.updated_at.timestamp()) for issue in issues)]))
    if mark:
        cursor["mark"] = mark


def _take_up_issues(context: JobContext, issues: list[Issue], since: int, *, is_first: bool) -> None:
    """The first time, no earlier look is trusted: the job that it started may have been lost."""
    for issue in issues:
        now, looked = outline(issue, context.config), context.thread_state(issue.number).get("looked")
        if not issue.is_pull_request and (is_first or looked != now):
            created = issue.created_at.timestamp()
            asked = created if created >= since and not looked else context.job.asked
            name = f"missed-{issue.id}-{now}"
            context.submit(context.job.then("look", id=name, number=issue.number, fresh=created >= since, asked=asked))


def _take_up_comments(context: JobContext, issues: list[Issue], since: int, start: int) -> None:
    reporters = {(issue.number, issue.user.login) for issue in issues if not issue.is_pull_request}
    said = set()
    for number, comment in _new_comments(context, issues, since):
        field, sender = f"comment:{comment.place}:{comment.id}", comment.user.login
        if comment.body.startswith(MARKER) and context.services.account.identity.wrote(comment):
            kind = (number, comment.body.partition("\n")[0])
            if kind in said:  # a double: a request that we had given up on arrived after all
                context.submit(context.job.then("publish", id=f"double-{comment.id}", number=number))
            said.add(kind)
        elif (
            not comment.user.is_bot
            and comment.written >= start
            and context.thread_state(number).get(field) != comment.digest
        ):
            facts = {"number": number, "comment": comment, "sender": sender, "fresh": (number, sender) in reporters}
            context.submit(
                context.job.then("comment", id=f"missed-{field}-{comment.digest}", asked=comment.written, **facts)
            )


def _new_comments(context: JobContext, issues: list[Issue], since: int) -> Iterator[tuple[int, Comment]]:
    yield from context.reader.comments_since(_stamp(since), "conversation")
    pulls = [issue for issue in issues if issue.is_pull_request]
    if pulls:
        yield from context.reader.comments_since(_stamp(since), "diff")
    for pull in pulls:  # reviews are listed only by pull request, so each change of one is asked about once
        state, changed = context.thread_state(pull.number), pull.updated_at.isoformat()
        if state.get("reviews-read") != changed:
            with suppress(GoneError):
                yield from (
                    (pull.number, each) for each in context.reader.reviews(pull.number) if each.written >= since
                )
            state["reviews-read"] = changed


def _stamp(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
