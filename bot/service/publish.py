"""The one step that writes a thread's comment, labels and replies, under a lease."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from bot.comment.render import render, worth_saying
from bot.model.findings import Findings
from bot.service.job_context import JobContext
from bot.service.jobs import LaterError
from bot.service.labels import set_labels
from bot.service.measures import note_first_answer
from bot.service.record import MAIN_MARKER, Record, comment_body
from bot.service.replies import WORKING, key_of, reply_body
from bot.service.thread import Conversation

log = logging.getLogger(__name__)

PROGRESS_SHARE = 0.5  # of the write budget; the rest is kept for results


def publish(context: JobContext, preview: Record | None = None) -> None:
    """`preview` is shown if nothing else is known yet."""
    number = context.job.number
    with context.store.lease(f"publish:{context.job.repository}:{number}") as is_held:

        def about_to_post() -> None:
            if not is_held():
                raise LaterError("the lease on the thread lapsed", 0)
            talk.state["wrote"] = "yes"

        talk = Conversation(context, number)
        if talk.issue.locked:
            log.info("the thread is locked")
            return
        _delete_doubles(talk)
        waiting = talk.outbox.waiting()
        answered = set(talk.replied)
        record = talk.record or preview
        if talk.standing.is_crash is False or (record and record.complete and record.findings.crash is None):
            _withdraw(talk)
        elif record and _may_show(talk, record):
            findings = replace(record.findings, duplicate_of=talk.standing.duplicate_of)
            if talk.main_comments:
                _edit(talk, record, findings)
            elif worth_saying(findings) or talk.standing.asked:
                instead = tuple(key for key, _, repeats in waiting if repeats and not findings.progress)
                about_to_post()
                context.writer.comment(number, _body(talk, replace(record, answered=instead), findings))
                answered.update(instead)
                if "shown" not in talk.state:
                    note_first_answer(context.store, time.time() - context.job.asked)
                _note_shown(talk, record)
            set_labels(talk, findings)
        elif not record and talk.standing.duplicate_of:
            set_labels(talk, Findings(crash=talk.report.crash, duplicate_of=talk.standing.duplicate_of))
        elif not record and talk.noted_original:
            set_labels(talk, None)
        talk.note_original()
        for key, text, _ in waiting:
            if key not in answered:
                about_to_post()
                context.writer.comment(number, reply_body(key, text))
            talk.outbox.settle(key)
        _show_work(talk, about_to_post)


def _show_work(talk: Conversation, about_to_post: Callable[[], None]) -> None:
    """In a reply that is deleted at the end: the result comes as a new one, since an edit sends no e-mail."""
    context, text = talk.context, talk.state.get(WORKING)
    shown = next((comment for comment in talk.ours if key_of(comment.body) == WORKING), None)
    if text is None:
        if shown:
            context.writer.delete_comment(shown)
    elif not shown:
        if context.may_write(PROGRESS_SHARE):
            about_to_post()
            context.writer.comment(talk.number, reply_body(WORKING, text))
    elif shown.body != reply_body(WORKING, text) and context.may_write(PROGRESS_SHARE):
        context.writer.edit_comment(shown, reply_body(WORKING, text))


def _may_show(talk: Conversation, record: Record) -> bool:
    running = record.findings.progress is not None
    if not talk.main_comments:
        shown = talk.state.get("shown")
        if shown and (running or shown == str(record.stamp)):
            return False  # somebody deleted it, and nothing new has been asked or found
        if not (talk.issue.is_open or talk.standing.asked) or not (record.basis == talk.basis or talk.is_current):
            return False
        return not running or time.time() >= record.due
    return not running or talk.context.may_write(PROGRESS_SHARE)


def _edit(talk: Conversation, record: Record, findings: Findings) -> None:
    comment = talk.main_comments[0]
    if record is talk.posted:
        if findings == record.findings:
            return
        # The comment's own record lacks the bulky parts; the thread still has these.
        findings = replace(findings, crash=talk.report.crash or findings.crash, repro=talk.report.repro)
    body = _body(talk, replace(record, answered=talk.posted.answered if talk.posted else ()), findings)
    if body != comment.body:
        talk.context.writer.edit_comment(comment, body)
    _note_shown(talk, record)


def _note_shown(talk: Conversation, record: Record) -> None:
    talk.state["shown"] = "progress" if record.findings.progress else str(record.stamp)


def _body(talk: Conversation, record: Record, findings: Findings) -> str:
    visible = render(findings, talk.context.project(with_git=False), talk.number)
    return comment_body(visible, replace(record, findings=findings))


def _withdraw(talk: Conversation) -> None:
    for comment in talk.main_comments[:1]:
        talk.context.writer.delete_comment(comment)
    del talk.state["shown"]
    set_labels(talk, None)


def _delete_doubles(talk: Conversation) -> None:
    seen = set()
    for comment in talk.ours:
        key = MAIN_MARKER if comment.body.startswith(MAIN_MARKER) else key_of(comment.body)
        if key and key in seen:
            talk.context.writer.delete_comment(comment)
        seen.add(key)
