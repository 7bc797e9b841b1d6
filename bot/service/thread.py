"""One thread as it now stands: the report, the authorised commands, and what we have said."""

import re
import time
from dataclasses import replace
from functools import cached_property

from bot.commands.command import Standing
from bot.commands.parsing import Order, has_code_block
from bot.commands.registry import COMMANDS, orders_in
from bot.github.errors import GoneError
from bot.github.model import Comment
from bot.github.public import MARKER
from bot.model.case import Case, Project, Watcher
from bot.model.report import Report, Thread
from bot.service.evidence import Evidence
from bot.service.job_context import JobContext
from bot.service.jobs import EndedError
from bot.service.record import MAIN_MARKER, Record, load_record, record_in
from bot.service.replies import Outbox, key_of, refusal_key
from bot.triage.steps import open_case


class ThreadGoneError(EndedError):
    def __init__(self, number: int, cause: GoneError) -> None:
        super().__init__(str(cause))
        self.number = number


class Conversation:
    def __init__(self, context: JobContext, number: int) -> None:
        self.context = context
        self.number = number
        self.state = context.thread_state(number)
        self.outbox = Outbox(self.state)
        try:
            self.issue = context.reader.issue(number)
            # The count may lag behind a comment of ours, so it is trusted only before we have tried to write one.
            self.comments = context.reader.comments(number) if self.issue.comments or "wrote" in self.state else []
            if self.issue.is_pull_request:
                self.comments += context.reader.review_comments(number)
        except GoneError as error:
            raise ThreadGoneError(number, error) from None
        self.comments.sort(key=lambda comment: comment.written)

    @cached_property
    def ours(self) -> list[Comment]:
        marked = (comment for comment in self.comments if comment.body.startswith(MARKER))
        return [comment for comment in marked if self.context.services.account.identity.wrote(comment)]

    @property
    def main_comments(self) -> list[Comment]:
        """All but the first are doubles."""
        return [comment for comment in self.ours if comment.body.startswith(MAIN_MARKER)]

    @cached_property
    def posted(self) -> Record | None:
        if not self.main_comments:
            return None
        return record_in(self.main_comments[0].body, self.context.job.repository, self.issue.id)

    @cached_property
    def record(self) -> Record | None:
        """The newest that we have, in the store or in the comment."""
        draft = load_record(self.state.get("draft"))
        if draft and not (self.posted and draft.stamp < self.posted.stamp <= time.time()):
            return draft
        return self.posted

    @cached_property
    def is_current(self) -> bool:
        """Tell whether the record is of a finished triage, and all that it rests on is unchanged."""
        record, recorded = self.record, self.recorded_evidence
        if not record or not record.complete:
            return False
        anchor = self.state.get(f"anchor:{record.basis}", "").split()
        present = {recorded.basis, recorded.wording, recorded.released_basis}
        if (record.wording or anchor) and present.isdisjoint([record.basis, record.wording, *anchor]):
            return False
        return bool(record.findings.observed) or recorded.basis == self.whole_evidence.basis

    @cached_property
    def replied(self) -> set[str]:
        """The keys of the replies that stand in the thread."""
        keys = {key for comment in self.ours if (key := key_of(comment.body))}
        return keys | set(self.posted.answered if self.posted else ())

    @cached_property
    def answered(self) -> set[str]:
        return self.replied | self.outbox.keys()

    def may_give(self, order: Order, login: str) -> bool:
        for_author = COMMANDS[order.name].open_to_author
        return bool(for_author and login == self.issue.user.login and for_author(order)) or self.context.may_triage(
            login
        )

    @cached_property
    def standing(self) -> Standing:
        standing = Standing()
        for comment in self.comments:
            for order in filter(self._stands, orders_in(comment, self.context.config)):
                command = COMMANDS[order.name]
                standing = command.amend(order, replace(standing, asked=standing.asked or command.effort != "none"))
        return standing

    @property
    def noted_original(self) -> int | None:
        """The `/duplicate` that the last publish step went by. An issue's marked duplicates are found through it."""
        return int(self.context.bucket("duplicate-of").get(str(self.number), 0)) or None

    def note_original(self) -> None:
        if self.standing.duplicate_of:
            self.context.bucket("duplicate-of")[str(self.number)] = str(self.standing.duplicate_of)
        else:
            del self.context.bucket("duplicate-of")[str(self.number)]

    def _stands(self, order: Order) -> bool:
        if order.name not in COMMANDS or not COMMANDS[order.name].understands(order):
            return False
        if refusal_key(order.key) in self.answered:
            return False
        return f"accepted:{order.key}" in self.state or self.may_give(order, order.comment.user.login)

    @cached_property
    def whole_evidence(self) -> Evidence:
        """Collect the evidence of the whole thread."""
        return self._evidence_in(self.issue.body, self.comments)

    @cached_property
    def recorded_evidence(self) -> Evidence:
        """Collect the evidence of the comments that the record was read from."""
        return self._evidence_in(self.issue.body, self._recorded_comments())

    @cached_property
    def evidence(self) -> Evidence:
        """Choose the evidence that work goes by. Later comments don't reopen what a run has shown."""
        if self.is_current and self.record and self.record.findings.observed:
            return self.recorded_evidence
        return self.whole_evidence

    def anchor_record(self, edited: Comment | None, text_before: str) -> None:
        """Note how today's reader reads the text that the record came from, while that text is still known.

        An edit's event holds the text before it: that of the comment `edited`, or else of the issue.
        """
        record = self.record
        if not record or not record.complete:
            return
        body, comments = self.issue.body, self._recorded_comments()
        if edited and text_before:
            old = edited.model_copy(update={"body": text_before})
            comments = [old if comment.id == old.id else comment for comment in comments]
        elif text_before:
            body = text_before
        earlier = self._evidence_in(body, comments)
        anchor = self.state.get(f"anchor:{record.basis}", "").split()
        is_first_sight = not record.wording and not anchor
        if is_first_sight or earlier.wording in (record.wording, *anchor):
            self.state[f"anchor:{record.basis}"] = f"{earlier.basis} {earlier.wording}"

    def _recorded_comments(self) -> list[Comment]:
        record = self.record
        if record is None:
            return self.comments
        if record.last_comment is None:
            return [comment for comment in self.comments if comment.written <= record.stamp]
        return [comment for comment in self.comments if comment.id <= record.last_comment]

    def _evidence_in(self, body: str, comments: list[Comment]) -> Evidence:
        standing = self.standing
        if asked_in := standing.report_in:
            root = asked_in.in_reply_to_id or asked_in.id
            comments = self.comments
            talk = [
                each for each in comments if each.place == asked_in.place and root in (each.id, each.in_reply_to_id)
            ]
            thread = Thread(self.issue.title, talk[0].body, tuple(comment.body for comment in talk[1:]))
        else:
            thread = Thread(self.issue.title, body, tuple(filter(None, map(self._evidence, comments))))
        return Evidence(
            thread,
            self.context.config,
            self.context.reader.repository.full_name,
            last_comment=max((comment.id for comment in comments), default=0),
            assume_crash=bool(standing.is_crash),
            replacement=standing.replacement,
            wheels=standing.wheels,
        )

    def _evidence(self, comment: Comment) -> str:
        """A `/repro`'s code counts only as a replacement, if at all, and no command's arguments say what crashed."""
        names = {order.name for order in orders_in(comment, self.context.config)}
        if comment.body.startswith(MARKER) or ("repro" in names and has_code_block(comment.body)):
            return ""
        commands = "|".join(map(re.escape, ["crashbot", *names]))
        return (
            re.sub(rf"(?im)^ {{0,3}}/(?:{commands})(?:[^\S\n].*)?$", "", comment.body).strip()
            if names
            else comment.body
        )

    @property
    def report(self) -> Report:
        return self.evidence.report

    @property
    def basis(self) -> str:
        return self.evidence.basis

    def open_case(self, project: Project, watcher: Watcher | None = None) -> Case:
        return open_case(
            self.evidence.thread,
            project,
            day=self.issue.created_at.date(),
            time=self.issue.created_at,
            number=self.number,
            watcher=watcher,
            assume_crash=bool(self.standing.is_crash),
            replacement=self.standing.replacement,
            wheels=self.standing.wheels,
        )
