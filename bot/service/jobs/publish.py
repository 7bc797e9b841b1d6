"""The `publish` job: the one step that writes a thread's comment, labels and replies, under a lease."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from bot.comment.render import render, worth_saying
from bot.model.findings import Findings
from bot.pages.summary import summarise
from bot.service.context import JobContext
from bot.service.counters import note_first_answer
from bot.service.job import LaterError
from bot.service.repository.summaries import Summaries
from bot.service.thread.conversation import Conversation
from bot.service.thread.labels import set_labels
from bot.service.thread.record import MAIN_MARKER, Notes, Record, comment_body, notes_in
from bot.service.thread.replies import PROGRESS_KEY, key_of, reply_body

log = logging.getLogger(__name__)

PROGRESS_SHARE = 0.5  # of the write budget; the rest is kept for results


def publish(context: JobContext, preview: Record | None = None) -> None:
    """Bring what we have written in a thread in line with the store. `preview` is shown if nothing else is known."""
    job = context.job
    with context.store.lease(f"publish:{job.repository}:{job.number}") as is_held:
        conversation = Conversation(context, job.number)
        if conversation.issue.locked:
            log.info("the thread is locked")
            return
        _Publisher(conversation, is_held).publish(conversation.record or preview)


def keep_summary(conversation: Conversation, record: Record | None) -> None:
    """Update the issue's lines on the dashboard."""
    context, issue = conversation.context, conversation.issue
    if not context.settings.dashboard_url:
        return
    summaries = Summaries(context.storage)
    if record is None or record.findings.crash is None or conversation.is_declared_no_crash:
        summaries.remove(issue.number)
        return
    project = context.mirror.project(with_git=False)
    summary = summarise(record.findings, project, issue.title, f"#{issue.number}", issue.number)
    summaries.put(issue.number, summary.model_copy(update={"is_open": issue.is_open}))


class _Publisher:
    def __init__(self, conversation: Conversation, is_held: Callable[[], bool]) -> None:
        self._conversation = conversation
        self._context = conversation.context
        self._state = conversation.state
        self._writer = conversation.context.writer
        self._is_held = is_held
        self._replies = conversation.state.outbox.waiting()
        self._answered = set(conversation.replied)

    def publish(self, record: Record | None) -> None:
        """Write all that is out of line."""
        self._delete_doubles()
        self._publish_findings(record)
        keep_summary(self._conversation, record)
        self._conversation.note_original()
        self._carry_out_effects()
        self._post_replies()
        self._show_progress_reply()

    def _publish_findings(self, record: Record | None) -> None:
        conversation = self._conversation
        is_no_crash = record is not None and record.complete and record.findings.crash is None
        if is_no_crash or conversation.is_declared_no_crash:
            self._withdraw()
        elif record:
            if self._may_show(record):
                self._show(record)
        elif conversation.duplicate_of:
            set_labels(conversation, Findings(crash=conversation.report.crash, duplicate_of=conversation.duplicate_of))
        elif conversation.noted_original:
            set_labels(conversation, None)

    def _may_show(self, record: Record) -> bool:
        conversation = self._conversation
        is_running = record.findings.progress is not None
        if conversation.main_comments:
            return not is_running or self._context.quotas.may_write(PROGRESS_SHARE)
        if self._state.has_shown(record) or (is_running and self._state.has_shown_anything):
            return False  # somebody deleted it, and nothing new has been asked or found
        if not conversation.issue.is_open and not conversation.was_asked:
            return False
        if record.basis != conversation.basis and not conversation.is_current:
            return False
        if is_running:
            return time.time() >= record.due
        return record.complete

    def _show(self, record: Record) -> None:
        conversation = self._conversation
        findings = replace(record.findings, duplicate_of=conversation.duplicate_of)
        if conversation.main_comments:
            self._edit(record, findings)
        elif worth_saying(findings) or conversation.was_asked or self._awaits_a_verdict(findings):
            self._create(record, findings)
        elif findings.progress:
            return  # labels without a comment stand for a triage that has ended
        set_labels(conversation, findings)

    def _awaits_a_verdict(self, findings: Findings) -> bool:
        """Tell whether a repro is running or waits to. That is worth a comment, which the verdict then fills in."""
        has_repro = bool(findings.repro.files or findings.repro.command)
        return has_repro and findings.progress is not None and bool(self._context.config.builds)

    def _create(self, record: Record, findings: Findings) -> None:
        # A new comment sends its own e-mail, so replies that only repeat it are left out.
        repeated = []
        if not findings.progress:
            repeated = [reply.key for reply in self._replies if reply.repeats_comment]
        body = self._body(replace(record, answered=tuple(repeated)), findings, Notes())
        self._state.main_comment_id = self._post(body)
        self._answered.update(repeated)
        if not self._state.has_shown_anything:
            note_first_answer(self._context.store, time.time() - self._context.job.asked)
        self._state.note_shown(record)

    def _edit(self, record: Record, findings: Findings) -> None:
        conversation = self._conversation
        comment, posted = conversation.main_comments[0], conversation.posted
        self._state.main_comment_id = comment.id
        if record is posted:
            if findings == record.findings:
                return
            # The comment's own record lacks the bulky parts; the thread still has these.
            report = conversation.report
            findings = replace(findings, crash=report.crash or findings.crash, repro=report.repro)
        answered = posted.answered if posted else ()
        body = self._body(replace(record, answered=answered), findings, notes_in(comment.body))
        if body != comment.body:
            self._writer.edit_comment(comment, body)
        self._state.note_shown(record)

    def _body(self, record: Record, findings: Findings, notes: Notes) -> str:
        context, number = self._context, self._conversation.number
        page_url = context.settings.page_url(context.job.repository, number)
        visible = render(findings, context.mirror.project(with_git=False), number, page_url=page_url)
        return comment_body(visible, replace(record, findings=findings), notes)

    def _withdraw(self) -> None:
        for comment in self._conversation.main_comments[:1]:
            self._writer.delete_comment(comment)
        self._state.note_shown(None)
        set_labels(self._conversation, None)

    def _carry_out_effects(self) -> None:
        issue = self._conversation.issue
        for key, effects in self._state.outbox.waiting_effects().items():
            if effects.check_run:
                self._writer.add_check_run(effects.check_run)
            if effects.close_as_duplicate_of and issue.is_open:
                self._writer.close_as_duplicate(issue.number, effects.close_as_duplicate_of)
            self._state.outbox.settle_effects(key)

    def _post_replies(self) -> None:
        for reply in self._replies:
            if reply.key not in self._answered:
                self._post(reply_body(reply.key, reply.text))
                if self._writer.dry_run:
                    self._state.outbox.withhold(reply)
            self._state.outbox.settle(reply.key)

    def _show_progress_reply(self) -> None:
        """Keep a reply that is deleted at the end. The result comes as a new one, since an edit sends no e-mail."""
        text = self._state.progress_reply
        shown = next((each for each in self._conversation.ours if key_of(each.body) == PROGRESS_KEY), None)
        if text is None:
            if shown:
                self._writer.delete_comment(shown)
            return
        body = reply_body(PROGRESS_KEY, text)
        if (shown and shown.body == body) or not self._context.quotas.may_write(PROGRESS_SHARE):
            return
        if shown:
            self._writer.edit_comment(shown, body)
        else:
            self._post(body)

    def _post(self, body: str) -> int | None:
        if not self._is_held():
            raise LaterError("the lease on the thread lapsed", 0)
        self._state.has_posted = True
        return self._writer.comment(self._conversation.number, body)

    def _delete_doubles(self) -> None:
        seen = set()
        for comment in self._conversation.ours:
            key = MAIN_MARKER if comment in self._conversation.main_comments else key_of(comment.body)
            if key and key in seen:
                self._writer.delete_comment(comment)
            seen.add(key)
