"""The `triage` job: runs a new or changed report."""

from bot.commands.command import Answer
from bot.service.context import JobContext
from bot.service.work.request import ThreadRequest
from bot.service.work.running import queue_for, work_on_thread
from bot.triage import needs_compiling


def run(context: JobContext) -> None:
    """Triage the thread, unless that is done or no longer wanted."""
    work_on_thread(context, _triage)


def _triage(request: ThreadRequest) -> Answer | None:
    conversation = request.conversation
    context, job = conversation.context, conversation.context.job
    if conversation.is_current or conversation.is_declared_no_crash:
        return None
    if not conversation.issue.is_open and not conversation.main_comments:
        conversation.state.queued_basis = None  # so that reopening starts it anew
        return None
    may_belong_to_builds = job.queue != "build" and queue_for(context.config) == "build"
    if may_belong_to_builds and needs_compiling(request.any_case):
        context.submit(job.model_copy(update={"id": f"{job.id}-compiled", "queue": "build"}))
        return None
    return Answer(findings=request.triage())
