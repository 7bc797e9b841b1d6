"""Finds what no webhook brought. GitHub never resends one, and a store that was lost takes accepted ones with it."""

from datetime import UTC, datetime

from bot.conversation.desk import Desk
from bot.conversation.look import outline
from bot.github.public import MARKER

OVERLAP_SECONDS = 120  # GitHub's lists lag a little behind its events


def start_catching_up(desk: Desk, since: float) -> None:
    """Nothing older than `since` will be taken up."""
    desk.bucket("catch-up").setdefault("start", str(since))


def catch_up(desk: Desk) -> None:
    cursor, job = desk.bucket("catch-up"), desk.job
    mark = desk.reader.activity(cursor.get("mark"))
    if mark is not None and mark == cursor.get("mark"):
        return
    start = float(cursor.setdefault("start", str(job.asked)))
    newest = float(cursor.get("newest", start))
    since = int(max(start, newest - OVERLAP_SECONDS))
    query = datetime.fromtimestamp(since, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    authors = {}
    for issue in desk.reader.issues(state="all", since=query, sort="updated", direction="desc"):
        authors[issue.number] = issue.user.login
        newest = max(newest, issue.updated_at.timestamp())
        looked = desk.thread_state(issue.number).get("looked")
        if looked != outline(issue, desk.config) and not issue.is_pull_request:
            fresh = issue.created_at.timestamp() >= since
            asked = issue.created_at.timestamp() if fresh and not looked else job.asked
            name = f"missed-{issue.id}-{outline(issue, desk.config)}"
            desk.submit(job.then("look", id=name, number=issue.number, fresh=fresh, asked=asked))

    for number, comment in desk.reader.comments_since(query):
        field = f"comment:{comment.place}:{comment.id}"
        if comment.user.is_bot or comment.body.startswith(MARKER) or comment.written < int(start):
            continue
        if desk.thread_state(number).get(field) != comment.digest:
            sender = comment.user.login
            fresh = sender == authors.get(number)
            facts = {"number": number, "comment": comment, "sender": sender, "fresh": fresh, "asked": comment.written}
            desk.submit(job.then("comment", id=f"missed-{field}-{comment.digest}", **facts))

    cursor["newest"] = str(newest)
    if mark:
        cursor["mark"] = mark
