"""One thread as it now stands: the report, the authorised commands, and what we have said."""

import re
import time
from dataclasses import replace
from functools import cached_property
from hashlib import sha256

from bot.commands.command import Standing
from bot.commands.parsing import Order, has_code_block
from bot.commands.registry import COMMANDS, orders_in
from bot.github.errors import GoneError
from bot.github.model import Comment
from bot.github.public import MARKER
from bot.model.case import Case, Project, Watcher
from bot.model.report import Report, Thread
from bot.report.reader import read_report, replace_repro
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

    @property
    def is_current(self) -> bool:
        return bool(self.record and self.record.complete and self.record.basis == self.basis)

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
    def thread(self) -> Thread:
        if asked_in := self.standing.report_in:
            root = asked_in.in_reply_to_id or asked_in.id
            talk = [
                each
                for each in self.comments
                if each.place == asked_in.place and root in (each.id, each.in_reply_to_id)
            ]
            return Thread(self.issue.title, talk[0].body, tuple(comment.body for comment in talk[1:]))
        return Thread(self.issue.title, self.issue.body, tuple(filter(None, map(self._evidence, self.comments))))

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

    @cached_property
    def report(self) -> Report:
        """Without what its links hold."""
        config, standing = self.context.config, self.standing
        report = read_report(
            self.thread, config, self.context.reader.repository.full_name, assume_crash=bool(standing.is_crash)
        )
        return replace_repro(report, standing.replacement, config) if standing.replacement else report

    @cached_property
    def basis(self) -> str:
        """Changes only with what a triage depends on, so that a reworded sentence runs nothing."""
        crash = self.report.crash and replace(self.report.crash, text="")
        facts = (replace(self.report, title="", text="", crash=crash), self.standing.wheels)
        return sha256(ascii(facts).encode()).hexdigest()[:16]

    def open_case(self, project: Project, watcher: Watcher | None = None) -> Case:
        return open_case(
            self.thread,
            project,
            day=self.issue.created_at.date(),
            number=self.number,
            watcher=watcher,
            assume_crash=bool(self.standing.is_crash),
            replacement=self.standing.replacement,
            wheels=self.standing.wheels,
        )
