"""What the store holds of one thread. docs/operating.md has a diagram of its states."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from bot.commands.parsing import CommandCall
from bot.github.model import Comment
from bot.service.repository.storage import RepositoryStorage
from bot.service.thread.record import Record, dump_record, load_record
from bot.service.thread.replies import Outbox

Value = TypeVar("Value")

_SHOWN_PROGRESS = "progress"
_MOMENT = 0.001  # seconds


class _Field(Generic[Value]):
    """One field of the thread's bucket. Each use goes to the store, since other jobs change it meanwhile."""

    def __init__(self, key: str, load: Callable[[str], Value | None], dump: Callable[[Value], str] = str) -> None:
        self._key = key
        self._load = load
        self._dump = dump

    def __get__(self, state: "ThreadState", owner: type) -> Value | None:
        text = state.bucket.get(self._key)
        if text is None:
            return None
        return self._load(text)

    def __set__(self, state: "ThreadState", value: Value | None) -> None:
        if value is None:
            del state.bucket[self._key]
        else:
            state.bucket[self._key] = self._dump(value)


class Anchor(NamedTuple):
    """Today's fingerprints of the text that an older record was read from."""

    basis: str
    wording: str


class ThreadState:
    """One thread's state. An unset field is None. The keys are those of the first release, and stay."""

    # The report
    outline = _Field[str]("looked", str)  # of the issue when a job last read it; the catch-up compares this
    current_basis = _Field[str]("basis", str)  # of the report now; work on another one starts over
    queued_basis = _Field[str]("seen", str)  # of the report for which a triage was last queued, so that it is once

    # The work
    draft = _Field[Record]("draft", load_record, dump_record)  # the newest findings, posted or not
    cancelled_at = _Field[float]("cancelled", float)  # work that was asked for before this is void
    paused_at = _Field[float]("paused", float)  # the same, while the issue stays closed or locked
    progress_reply = _Field[str]("working", str)  # the progress of a command that has no findings to show it in
    closing_commit = _Field[str]("closed", str)  # set once the closing was checked; empty if no commit closed it
    closed_as_duplicate_of = _Field[int]("original", int)

    # GitHub
    main_comment_id = _Field[int]("main-comment", int)
    has_posted = _Field[bool]("wrote", bool, lambda _: "yes")  # we have tried to, whatever became of the request
    reviews_read_at = _Field[str]("reviews-read", str)  # the pull request's time of change when they were listed
    _shown = _Field[str]("shown", str)  # what the comment last showed: progress, or the record with this stamp

    def __init__(self, storage: RepositoryStorage, number: int) -> None:
        self.bucket = storage.thread_bucket(number)
        self.outbox = Outbox(self.bucket)

    @property
    def is_known(self) -> bool:
        """Tell whether any job has read the thread."""
        return self.outline is not None or self.current_basis is not None

    def cancel(self, moment: float) -> None:
        """Void the work that was asked for before that moment."""
        self.cancelled_at = max(moment, self.cancelled_at or 0)

    def was_cancelled_after(self, moment: float) -> bool:
        """Tell whether work that was asked for at that moment is void."""
        return moment < (self.cancelled_at or 0)

    def was_paused_after(self, moment: float) -> bool:
        """Tell whether the issue was closed or locked after that moment, and still is."""
        return moment < (self.paused_at or 0)

    @property
    def has_shown_anything(self) -> bool:
        """Tell whether we have posted a main comment. Somebody may have deleted it since."""
        return self._shown is not None

    def has_shown(self, record: Record) -> bool:
        """Tell whether the main comment has shown this record's final findings."""
        return self._shown == str(record.stamp)

    def note_shown(self, record: Record | None) -> None:
        """Note what the main comment shows now, or that we took it back."""
        if record is None:
            self._shown = None
        else:
            self._shown = _SHOWN_PROGRESS if record.findings.progress else str(record.stamp)

    def abandon_work(self, asked: float) -> None:
        """Clear up after work that will never end: remove its signs of progress, and what it had not yet shown."""
        draft = self.draft
        if not self.has_shown_anything and (draft is None or not draft.complete):
            self.draft = None
            self.cancel(asked + _MOMENT)  # so that the preview says nothing
        elif draft:
            self.draft = replace(draft, findings=replace(draft.findings, progress=None))
        self.progress_reply = None

    def anchor_of(self, record: Record) -> Anchor | None:
        """Return the anchor that was noted for a record."""
        text = self.bucket.get(f"anchor:{record.basis}")
        if text:
            return Anchor(*json.loads(text))
        return None

    def set_anchor(self, record: Record, anchor: Anchor) -> None:
        """Note a record's anchor."""
        self.bucket[f"anchor:{record.basis}"] = json.dumps(anchor)

    def has_taken(self, comment: Comment) -> bool:
        """Tell whether a job has dealt with a comment as it now reads."""
        return self.bucket.get(f"comment:{comment.place}:{comment.id}") == comment.digest

    def note_taken(self, comment: Comment) -> None:
        """Note that a job has dealt with a comment."""
        self.bucket[f"comment:{comment.place}:{comment.id}"] = comment.digest

    def has_started(self, call: CommandCall) -> bool:
        """Tell whether a command was already queued, run or refused."""
        return f"started:{call.key}" in self.bucket

    def note_started(self, call: CommandCall, sender: str) -> None:
        """Note that a command was queued, run or refused."""
        self.bucket[f"started:{call.key}"] = sender

    def is_accepted(self, call: CommandCall) -> bool | None:
        """Tell whether a command came from somebody who may give it, or return None if that is still to be asked."""
        if f"accepted:{call.key}" in self.bucket:
            return True
        if f"ignored:{call.key}" in self.bucket:
            return False
        return None

    def note_permission(self, call: CommandCall, sender: str, *, is_accepted: bool) -> None:
        """Note whether a command came from somebody who may give it, so that GitHub is asked only once."""
        self.bucket[f"{'accepted' if is_accepted else 'ignored'}:{call.key}"] = sender
