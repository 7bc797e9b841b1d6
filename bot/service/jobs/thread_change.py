"""The `look` job: decides what a thread needs, now that it has changed."""

import logging
import time

from bot.github.errors import GitHubError
from bot.github.public import MARKER
from bot.service.context import JobContext
from bot.service.job import DISPATCHED
from bot.service.jobs.publish import keep_summary
from bot.service.jobs.recheck import check_closing
from bot.service.repository.duplicates import IssueIndex
from bot.service.repository.recheck_list import RecheckList, needs_rechecks
from bot.service.thread.conversation import Conversation
from bot.service.thread.labels import last_labelled_by_us, missing_labels
from bot.service.thread.outline import has_trigger, outline
from bot.service.work.running import queue_for

log = logging.getLogger(__name__)


def run(context: JobContext) -> None:
    """Read the thread anew, unless the event only added a label that means nothing to us."""
    label = context.job.label
    if label is None or label.lower() in map(str.lower, context.config.trigger_labels):
        take_up_change(Conversation(context, context.job.number))


def take_up_change(conversation: Conversation) -> None:
    """Start, stop or publish whatever the thread now calls for."""
    context, issue, state = conversation.context, conversation.issue, conversation.state
    if issue.body.startswith(MARKER):  # our own issue about a broken config
        return
    conversation.anchor_record(context.job.comment, context.job.before)
    if not issue.is_pull_request and not conversation.is_declared_no_crash:
        IssueIndex(context).add_report(issue, conversation.report.crash)

    if issue.is_open and not issue.locked:
        state.paused_at = state.closing_commit = state.closed_as_duplicate_of = None
        if _is_ours_to_triage(conversation):
            _triage_if_needed(conversation)
    else:
        _pause(conversation)
    if not issue.is_open and not issue.locked:
        _take_up_closing(conversation)

    if not issue.locked and _needs_publishing(conversation):
        context.submit(context.job.then("publish"))
    keep_summary(conversation, conversation.record)
    state.outline = outline(issue, context.config)


def _pause(conversation: Conversation) -> None:
    """Stop the work when an issue is closed or locked. Reopening or unlocking it starts the triage anew."""
    context, state = conversation.context, conversation.state
    has_changed = state.outline not in (None, outline(conversation.issue, context.config))
    if has_changed or context.job.action in ("closed", "locked"):
        state.paused_at = max(context.job.asked, state.paused_at or 0)
    state.queued_basis = None


def _take_up_closing(conversation: Conversation) -> None:
    context = conversation.context
    RecheckList(context.storage).remove(conversation.number)
    check_closing(conversation)
    if conversation.issue.is_closed_as_duplicate and conversation.record and not conversation.duplicate_of:
        try:
            conversation.state.closed_as_duplicate_of = context.reader.original_of(conversation.number)
        except GitHubError as error:  # an older Enterprise Server can't tell
            log.warning("can't tell the original: %s", error)


def _is_ours_to_triage(conversation: Conversation) -> bool:
    """Tell whether anything asks for a triage. Other people's activity on an issue from before our time does not."""
    context, issue = conversation.context, conversation.issue
    if conversation.is_declared_no_crash:
        return False
    if conversation.record or conversation.corrections.is_crash:
        return True
    if has_trigger(issue, context.config) or context.job.action == DISPATCHED:
        return True
    if context.config.mode == "on-command" or issue.is_pull_request:
        return False
    return context.job.fresh or conversation.state.current_basis is not None


def _triage_if_needed(conversation: Conversation) -> None:
    state, record = conversation.state, conversation.record
    state.current_basis = conversation.basis
    if record and conversation.is_current:
        if needs_rechecks(conversation.issue, record.findings):
            RecheckList(conversation.context.storage).add(conversation.number)
    elif state.queued_basis != conversation.basis:
        has_subject = record is not None or conversation.report.is_crash
        if has_subject and not _was_answered_and_deleted(conversation):
            # It notes the basis at once. Noted any later, that could outlast a job which the store lost meanwhile.
            _queue_triage(conversation)
            return
    state.queued_basis = conversation.basis


def _was_answered_and_deleted(conversation: Conversation) -> bool:
    """Tell by our labels that a triage has ended, where neither its comment nor the store is left to say so."""
    job = conversation.context.job
    if conversation.record or conversation.main_comments or conversation.state.queued_basis:
        return False
    if job.before or job.action == DISPATCHED:
        return False
    labelled_at = last_labelled_by_us(conversation)
    return labelled_at is not None and not conversation.has_evidence_after(labelled_at)


def _queue_triage(conversation: Conversation) -> None:
    context, job = conversation.context, conversation.context.job
    thread = f"{job.repository}-{conversation.number}"
    triage = job.then(
        "triage",
        id=f"triage-{thread}-{conversation.basis}",
        queue=queue_for(context.config, if_mixed="run"),
        sender=job.sender or conversation.issue.user.login,
    )
    context.submit(triage)
    conversation.state.queued_basis = conversation.basis
    if not conversation.record and context.quotas.may_run(triage):
        wait = max(context.first_answer_due - time.time(), 0)
        context.submit(triage.then("preview", id=f"preview-{thread}"), wait)
        context.writer.react_to_issue(conversation.number)


def _needs_publishing(conversation: Conversation) -> bool:
    """Look for a double, a correction that came or went, a missing label, or a result found while it was locked."""
    state = conversation.state
    if len(conversation.main_comments) > 1 or state.outbox.waiting() or state.outbox.waiting_effects():
        return True
    if conversation.noted_original != conversation.duplicate_of:
        return True
    if conversation.is_declared_no_crash:
        return conversation.posted is not None
    if conversation.posted:
        findings = conversation.posted.findings
        # The job that was to add the labels after the comment may have been lost with the store.
        return findings.duplicate_of != conversation.duplicate_of or bool(missing_labels(conversation, findings))
    return conversation.is_current and not state.has_shown_anything
