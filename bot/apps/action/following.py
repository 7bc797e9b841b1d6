"""Takes from the thread itself what webhooks would bring.

GitHub keeps one waiting run to a concurrency group and drops the others, and nothing reaches a run that has begun.
"""

import time
from contextlib import suppress

from bot.commands.registry import calls_in
from bot.github.errors import GoneError
from bot.github.model import Comment
from bot.service.context import JobContext
from bot.service.job import Job
from bot.service.jobs.comment import is_to_be_obeyed
from bot.service.store import DAY, HOUR
from bot.service.thread.conversation import Conversation
from bot.service.thread.outline import outline

OLDEST_COMMAND_SECONDS = DAY  # an older one without an answer may be from before our time
NEW_ISSUE_SECONDS = HOUR  # the run for a new issue's first label can displace the run for its opening
_TICK = 0.001  # GitHub's times are whole seconds; this keeps a second's comments in order


class Follower:
    """Follows the thread of one event."""

    def __init__(self, event: Job) -> None:
        self._event = event
        self._mark: str | None = None  # the thread's activity when it was last read
        self._has_read = False
        self._submitted: set[str] = set()

    def follow(self, context: JobContext) -> None:
        """Queue the jobs for what is new in the thread. Asking while nothing is costs none of the rate limit."""
        event, mark = self._event, None
        with suppress(GoneError):  # reading the thread then ends the job
            mark = context.reader.thread_activity(event.number, self._mark)
        if mark and mark == self._mark:
            return
        conversation = Conversation(context, event.number)
        # What appears while we work is later than all that we have begun, whatever the two clocks say.
        earliest = max(time.time(), event.asked) if self._has_read else 0
        if not self._has_read:
            conversation.anchor_record(event.comment, event.before)
        commands = self._submit_commands(conversation, earliest)
        if not self._has_read:
            context.submit(self._first_change(conversation, commands))
        elif conversation.state.outline != outline(conversation.issue, context.config):
            context.submit(event.then("look", fresh=True, asked=earliest))
        self._has_read, self._mark = True, mark

    def _submit_commands(self, conversation: Conversation, earliest: float) -> dict[str, Job]:
        jobs = {}
        for position, comment in enumerate(conversation.comments):
            job = self._job_for(comment, asked=max(comment.written, earliest) + position * _TICK)
            if job is None or job.id in self._submitted:
                continue
            calls = calls_in(comment, conversation.context.config)
            if any(is_to_be_obeyed(conversation, call, job.sender) for call in calls):
                jobs[job.id] = job
        for job in jobs.values():
            conversation.context.submit(job)
        self._submitted.update(jobs)
        return jobs

    def _job_for(self, comment: Comment, asked: float) -> Job | None:
        event = self._event
        if comment.place != "conversation":
            return None
        if event.comment and (event.comment.id, event.comment.digest) == (comment.id, comment.digest):
            # Only the event knows who edited the comment, and when.
            if event.before:
                return event
            return event.model_copy(update={"asked": asked})
        if comment.written < time.time() - OLDEST_COMMAND_SECONDS:
            return None
        name = f"comment-{comment.id}-{comment.digest}"
        return event.then("comment", id=name, comment=comment, sender=comment.user.login, asked=asked)

    def _first_change(self, conversation: Conversation, commands: dict[str, Job]) -> Job:
        event = self._event
        # A `/cancel` stops the triage that its own run would start, and no later one.
        asked = commands[event.id].asked - _TICK if event.id in commands else event.asked
        is_new = conversation.issue.created_at.timestamp() > time.time() - NEW_ISSUE_SECONDS
        edit = {"comment": event.comment, "before": event.before}
        return event.then("look", fresh=event.fresh or is_new, asked=asked, action=event.action, **edit)
