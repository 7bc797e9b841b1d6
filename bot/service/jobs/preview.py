"""The `preview` job: the runs take long or have not begun, so it says what reading alone can tell."""

from dataclasses import replace

from bot.model.case import Case
from bot.service.context import JobContext
from bot.service.jobs.publish import publish
from bot.service.repository.related import with_related_threads
from bot.service.thread.conversation import Conversation
from bot.service.thread.state import ThreadState
from bot.service.work.running import WAITING
from bot.service.work.thread_watcher import new_record
from bot.triage import first_look


def run(context: JobContext) -> None:
    """Post a first answer if there is none. On the quick queue, it fetches no link and leaves git alone."""
    state = ThreadState(context.storage, context.job.number)
    draft = state.draft
    if state.has_shown_anything or state.was_cancelled_after(context.job.asked):
        return
    if draft:
        if draft.findings.progress is not None:
            publish(context)
        return
    conversation = Conversation(context, context.job.number)
    if conversation.record:
        return
    project, opened = context.mirror.project(with_git=False), conversation.issue.created_at
    findings = first_look(Case(conversation.report, project, opened.date(), conversation.number, time=opened))
    if findings.crash is None:
        return
    if conversation.report.links:  # they may hold what seems to be missing
        findings = replace(findings, wanted=())
    findings = replace(with_related_threads(context, project, findings), progress=WAITING)
    publish(context, replace(new_record(conversation, findings), stamp=context.job.asked, due=0))
