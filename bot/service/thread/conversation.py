"""One thread as it now stands on GitHub: its comments, its authorised commands, and what we have said."""

import re
import time
from collections.abc import Sequence
from functools import cached_property

from bot.commands.command import Corrections
from bot.commands.parsing import CommandCall, has_code_block
from bot.commands.registry import COMMANDS, calls_in
from bot.github.errors import GoneError
from bot.github.model import Comment
from bot.github.public import MARKER, has_marker
from bot.model.case import Case, Project, Watcher
from bot.model.report import Report, Thread
from bot.service.context import JobContext
from bot.service.repository.hosted import NotFoundError
from bot.service.thread.evidence import Evidence
from bot.service.thread.outline import has_same_text
from bot.service.thread.record import MAIN_MARKER, Record, record_in
from bot.service.thread.replies import key_of, refusal_key
from bot.service.thread.state import Anchor, ThreadState
from bot.triage import open_case

_UNKNOWN_TEXT = Anchor("", "")  # of a record whose text was edited before we could read it


class ThreadGoneError(NotFoundError):
    """The thread was deleted or transferred, or GitHub does not show it yet."""

    def __init__(self, number: int, cause: GoneError) -> None:
        super().__init__(cause)
        self.number = number


class Conversation:
    """Reads a thread from GitHub once, and answers questions about it."""

    def __init__(self, context: JobContext, number: int) -> None:
        self.context = context
        self.number = number
        self.state = ThreadState(context.storage, number)
        self.comments: list[Comment] = []
        try:
            self.issue = context.reader.issue(number)
            # The count may lag behind a comment of ours, so it is trusted only before we have tried to write one.
            if self.issue.comments or self.state.has_posted:
                self.comments += context.reader.comments(number)
            if self.issue.is_pull_request:
                self.comments += context.reader.review_comments(number)
        except GoneError as error:
            raise ThreadGoneError(number, error) from None
        self.comments.sort(key=lambda comment: comment.written)

    # What we have said

    @cached_property
    def ours(self) -> list[Comment]:
        """List the comments that we wrote."""
        return [comment for comment in self.comments if self._is_ours(comment)]

    @property
    def main_comments(self) -> list[Comment]:
        """List our comments with findings. All but the first are doubles."""
        not_replies = [comment for comment in self.ours if not key_of(comment.body)]
        return [comment for comment in not_replies if MAIN_MARKER in comment.body]

    @cached_property
    def posted(self) -> Record | None:
        """Read the record in our comment."""
        if not self.main_comments:
            return None
        return record_in(self.main_comments[0].body, self.context.job.repository, self.issue.id)

    @cached_property
    def record(self) -> Record | None:
        """Choose the newest record that we have, in the store or in the comment."""
        draft = self.state.draft
        if draft is None:
            return self.posted
        if self.posted and draft.stamp < self.posted.stamp <= time.time():
            return self.posted
        return draft

    @cached_property
    def replied(self) -> set[str]:
        """List the keys of the replies that stand in the thread."""
        keys = set(filter(None, (key_of(comment.body) for comment in self.ours)))
        if self.posted:
            return keys | set(self.posted.answered)
        return keys

    @cached_property
    def answered(self) -> set[str]:
        """List the keys of all replies, posted or not."""
        return self.replied | self.state.outbox.keys()

    def _is_ours(self, comment: Comment) -> bool:
        if not has_marker(comment.body) or not self.context.identity.wrote(comment):
            return False
        # Other workflows write under our name, and may echo a stranger's text. Only an edit can move our marker down.
        return comment.body.startswith(MARKER) or comment.was_edited or comment.id == self.state.main_comment_id

    # What people have commanded

    def may_give(self, call: CommandCall, login: str) -> bool:
        """Tell whether somebody may give this command with these arguments."""
        is_open_to_author = COMMANDS[call.name].open_to_author
        if login == self.issue.user.login and is_open_to_author and is_open_to_author(call):
            return True
        return self.context.repository.may_triage(login)

    @cached_property
    def corrections(self) -> Corrections:
        """Apply the authorised commands in their order."""
        corrections = Corrections()
        for call in self._sound_calls:
            corrected = COMMANDS[call.name].amend(call, corrections)
            if corrected != corrections and self._is_authorised(call):
                corrections = corrected
        return corrections

    @cached_property
    def was_asked(self) -> bool:
        """Tell whether a command has asked for work here."""
        for call in self._sound_calls:
            was_obeyed = call.key in self.answered or self.state.is_accepted(call)
            if was_obeyed and COMMANDS[call.name].effort != "none":
                return True
        return False

    @property
    def is_declared_no_crash(self) -> bool:
        """Tell whether `/not-a-crash` stands."""
        return self.corrections.is_crash is False

    @property
    def duplicate_of(self) -> int | None:
        """Return the original, as `/duplicate` or the closing of the issue named it."""
        return self.corrections.duplicate_of or self.state.closed_as_duplicate_of

    @property
    def noted_original(self) -> int | None:
        """Return the original that the last publish job went by."""
        return int(self.context.storage.bucket("duplicate-of").get(str(self.number), 0)) or None

    def note_original(self) -> None:
        """Store `duplicate_of`, so that an issue's marked duplicates can be found from it."""
        originals = self.context.storage.bucket("duplicate-of")
        if self.duplicate_of:
            originals[str(self.number)] = str(self.duplicate_of)
        else:
            del originals[str(self.number)]

    @cached_property
    def _calls(self) -> dict[Comment, list[CommandCall]]:
        return {comment: calls_in(comment, self.context.config) for comment in self.comments}

    @cached_property
    def _sound_calls(self) -> list[CommandCall]:
        """List the calls that are well formed and were not refused, whoever gave them."""
        sound = []
        for calls in self._calls.values():
            for call in calls:
                is_understood = call.name in COMMANDS and COMMANDS[call.name].understands(call)
                if is_understood and refusal_key(call.key) not in self.answered:
                    sound.append(call)
        return sound

    def _is_authorised(self, call: CommandCall) -> bool:
        is_accepted = self.state.is_accepted(call)
        if is_accepted is None:
            is_accepted = self.may_give(call, call.comment.user.login)
            if not is_accepted:
                self.state.note_permission(call, call.comment.user.login, is_accepted=False)
        return is_accepted

    # What the thread reports

    @cached_property
    def whole_evidence(self) -> Evidence:
        """Collect the evidence of the whole thread."""
        return self._evidence_in(self.issue.body, self.comments)

    @cached_property
    def evidence(self) -> Evidence:
        """Choose the evidence that work goes by. Later comments don't reopen what a run has shown."""
        if self.record and self.record.findings.observed and self.is_current:
            return self._recorded_evidence
        return self.whole_evidence

    @property
    def report(self) -> Report:
        """Read the report, without what its links hold."""
        return self.evidence.report

    @property
    def basis(self) -> str:
        """Fingerprint the report."""
        return self.evidence.basis

    @cached_property
    def is_current(self) -> bool:
        """Tell whether the record is of a finished triage, and all that it rests on is unchanged."""
        record = self.record
        if not record or not record.complete or self._was_rewritten(record):
            return False
        # Until the crash has been seen, a later comment may bring what was missing.
        return bool(record.findings.observed) or self._recorded_evidence.basis == self.whole_evidence.basis

    def has_evidence_after(self, moment: float) -> bool:
        """Tell whether the comments written after that moment change the report."""
        earlier = [comment for comment in self.comments if comment.written <= moment]
        return self._evidence_in(self.issue.body, earlier).basis != self.whole_evidence.basis

    def anchor_record(self, edited: Comment | None, text_before: str) -> None:
        """Note how today's reader reads the text that the record came from, while that text is still known.

        An edit's event holds the text before it: that of the comment `edited`, or else of the issue. With the anchor,
        a reworded sentence keeps the findings even if the reader has changed since they were made.
        """
        record = self.record
        if not record or not record.complete:
            return
        anchor = self.state.anchor_of(record)
        is_first_sight = not record.wording and not anchor  # of a record from the first release
        if is_first_sight and not text_before and self._has_missed_an_edit():
            self.state.set_anchor(record, _UNKNOWN_TEXT)
            return
        earlier = self._evidence_before_edit(edited, text_before) if text_before else self._recorded_evidence
        if is_first_sight or earlier.wording in (record.wording, *(anchor or ())):
            self.state.set_anchor(record, Anchor(earlier.basis, earlier.wording))

    def open_case(self, project: Project, watcher: Watcher | None = None, evidence: Evidence | None = None) -> Case:
        """Make the case for a triage. This fetches what the report links to."""
        evidence = evidence or self.evidence
        return open_case(
            evidence.thread,
            project,
            day=self.issue.created_at.date(),
            time=self.issue.created_at,
            number=self.number,
            watcher=watcher,
            assume_crash=evidence.assume_crash,
            replacement=evidence.replacement,
            wheels=evidence.wheels,
        )

    def _was_rewritten(self, record: Record) -> bool:
        """Tell whether the text that a record was read from has changed, and reads differently for it."""
        anchor = self.state.anchor_of(record)
        if not record.wording and not anchor:
            return False  # the first release kept its records up to date, and we know of no edit since
        now = self._recorded_evidence
        return {now.basis, now.wording, now.released_basis}.isdisjoint([record.basis, record.wording, *(anchor or ())])

    def _has_missed_an_edit(self) -> bool:
        last_outline = self.state.outline
        return last_outline is not None and not has_same_text(self.issue, last_outline)

    @cached_property
    def _recorded_comments(self) -> list[Comment]:
        record = self.record
        if record is None:
            return self.comments
        if record.last_comment is None:
            return [comment for comment in self.comments if comment.written <= record.stamp]
        # Only the conversation's ids rise with time; reviews are numbered apart.
        in_conversation = [each for each in self.comments if each.place == "conversation"]
        later = {each for each in in_conversation if each.id > record.last_comment}
        return [each for each in self.comments if each not in later]

    @cached_property
    def _recorded_evidence(self) -> Evidence:
        recorded = self._evidence_in(self.issue.body, self._recorded_comments)
        if recorded.thread == self.whole_evidence.thread:
            return self.whole_evidence  # which saves reading the same text twice
        return recorded

    def _evidence_before_edit(self, edited: Comment | None, text_before: str) -> Evidence:
        if edited is None:
            return self._evidence_in(text_before, self._recorded_comments)
        comments = {comment.id: comment for comment in self._recorded_comments}
        if edited.id in comments:
            comments[edited.id] = edited.model_copy(update={"body": text_before})
        return self._evidence_in(self.issue.body, list(comments.values()))

    def _evidence_in(self, body: str, comments: Sequence[Comment]) -> Evidence:
        corrections = self.corrections
        if corrections.report_in:
            first, *later = self._review_thread_of(corrections.report_in)
            thread = Thread(self.issue.title, first.body, tuple(comment.body for comment in later))
        else:
            thread = Thread(self.issue.title, body, tuple(filter(None, map(self._text_to_read, comments))))
        conversation_ids = [comment.id for comment in comments if comment.place == "conversation"]
        return Evidence(
            thread,
            self.context.config,
            self.context.reader.repository.full_name,
            last_comment=max(conversation_ids, default=0),
            assume_crash=bool(corrections.is_crash),
            replacement=corrections.replacement,
            wheels=corrections.wheels,
        )

    def _review_thread_of(self, comment: Comment) -> list[Comment]:
        root = comment.in_reply_to_id or comment.id
        same_place = [each for each in self.comments if each.place == comment.place]
        return [each for each in same_place if root in (each.id, each.in_reply_to_id)]

    def _text_to_read(self, comment: Comment) -> str:
        """Leave out our own text, command lines, and a `/repro`'s code, which counts only as a replacement."""
        if has_marker(comment.body):
            return ""
        calls = self._calls[comment] if comment in self._calls else calls_in(comment, self.context.config)
        names = {call.name for call in calls}
        if not names:
            return comment.body
        if "repro" in names and has_code_block(comment.body):
            return ""
        commands = "|".join(map(re.escape, ["crashbot", *names]))
        return re.sub(rf"(?im)^ {{0,3}}/(?:{commands})(?:[^\S\n].*)?$", "", comment.body).strip()
