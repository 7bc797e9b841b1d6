"""Takes from the thread itself what webhooks would bring.

GitHub keeps one waiting run to a concurrency group and drops the others, and nothing reaches a run that has begun.
"""

import time

from bot.commands.registry import orders_in
from bot.github.errors import GoneError
from bot.github.model import Comment
from bot.service.job_context import JobContext
from bot.service.jobs import Job
from bot.service.look import outline
from bot.service.orders import is_heard
from bot.service.store import DAY, HOUR
from bot.service.thread import Conversation

OLDEST_COMMAND_SECONDS = DAY  # an older one without an answer may be from before our time
NEW_ISSUE_SECONDS = HOUR  # the run for a new issue's first label can displace the run for its opening
_TICK = 0.001  # GitHub's times are whole seconds; this keeps a second's comments in order


def follow(context: JobContext, event: Job) -> None:
    """Starts the jobs for what is new in the thread. Asking while nothing is costs none of the rate limit."""
    state = context.thread_state(event.number)
    known = state.get("etag")
    try:
        path = f"/repositories/{context.reader.repository.id}/issues/{event.number}"
        response = context.api.request("GET", path, etag=known)
    except GoneError:
        response = None
    if response and response.status == 304:
        return
    talk = Conversation(context, event.number)
    is_first = "followed" not in state
    # What appears while we work is later than all that we have begun, whatever the two clocks say.
    earliest = 0 if is_first else max(time.time(), event.asked)
    comments = [
        _job_for(talk, comment, event, max(comment.written, earliest) + position * _TICK)
        for position, comment in enumerate(talk.comments)
    ]
    for job in filter(None, comments):
        if job.id not in state:
            context.submit(job)
            state[job.id] = "taken"
    if is_first:
        # A `/cancel` stops the triage that its own run would start, and no later one.
        asked = next((job.asked - _TICK for job in comments if job and job.id == event.id), event.asked)
        fresh = event.fresh or talk.issue.created_at.timestamp() > time.time() - NEW_ISSUE_SECONDS
        context.submit(
            event.then(
                "look", sender=event.sender, fresh=fresh, asked=asked, comment=event.comment, before=event.before
            )
        )
    elif state.get("looked") != outline(talk.issue, context.config):
        context.submit(event.then("look", fresh=True, asked=earliest))
    state["followed"] = "yes"
    if response and "etag" in response.headers:
        state["etag"] = response.headers["etag"]


def _job_for(talk: Conversation, comment: Comment, event: Job, asked: float) -> Job | None:
    """If the comment holds a command that is still to be obeyed."""
    if comment.place != "conversation":
        return None
    if event.comment and (event.comment.id, event.comment.digest) == (comment.id, comment.digest):
        job = event if event.before else event.model_copy(update={"asked": asked})  # only it knows who edited
    elif comment.written > time.time() - OLDEST_COMMAND_SECONDS:
        name = f"comment-{comment.id}-{comment.digest}"
        job = event.then("comment", id=name, comment=comment, sender=comment.user.login, asked=asked)
    else:
        return None
    return job if any(is_heard(talk, order, job.sender) for order in orders_in(comment, talk.context.config)) else None
