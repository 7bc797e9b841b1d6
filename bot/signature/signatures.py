"""What makes two reports duplicates. This is stricter than `compare`, since no run bears it out."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field

from bot.model.crash import Crash, Frame, Kind
from bot.report.crash.wording import PROSE
from bot.report.rules import Rules
from bot.signature.matching import STATED, Match, compare
from bot.signature.messages import error_type, gist, gists_agree
from bot.signature.places import MAX_HELPERS, Place, follows_unnamed, helpers_on_top, overlap, telling_frames

__all__ = ["VERSION", "Match", "Signature", "compare", "signature_of"]

RULES = Rules("messages")

VERSION = 1  # raise it whenever a change here or in blaming would keep a stored crash from matching itself

MAX_PLACES = 4
SAME_MESSAGE = 92  # the similarity, out of 100, from which two messages are one
KEY_LENGTH = 24  # characters of a message under which it is filed
CYCLE_DEPTH = 30  # functions among which a recursion's are looked for
MIN_RECURRENCES = 3
# How long a message must be to identify a crash that has no function to blame.
MIN_CHARACTERS_WITH_A_FILE = 12
MIN_WORDS_ALONE = 7
# A line that has moved between two releases keeps its column. A small column is mere indentation, which many share.
MAX_LINES_MOVED = 100
MIN_TELLING_COLUMN = 25

# One bad pointer shows as any of these, depending on the build and the tool that watched.
_BAD_POINTERS: set[Kind] = {"segfault", "memory-error", "stack-overflow"}


@dataclass(frozen=True)
class Signature:
    """What identifies a crash across reports."""

    kind: Kind
    message: str  # an exception's class and the message's gist, where those tell crashes apart
    places: tuple[Place, ...]  # the blamed frame, then its callers
    misuse: str = ""  # of memory, where the tool tells: "freed", "bounds" or "null"
    line: int | None = None  # only where the message is one that a file holds many of
    version: int = VERSION
    lines: tuple[int | None, ...] = field(default=(), compare=False)  # of the places; older stored ones have none
    column: int | None = field(default=None, compare=False)  # of `line`, where the tool prints one

    @property
    def is_a_recursion(self) -> bool:
        """Tell whether the stack ran out, be it the machine's or Python's."""
        return self.kind == "stack-overflow" or self.message.startswith("RecursionError")

    @property
    def keys(self) -> tuple[str, ...]:
        """List the index's keys. Two signatures that match share one."""
        top = self.places[0] if self.places else Place((), None)
        # A poorer trace may begin below a helper, or at any function of a recursion.
        depth = MAX_PLACES if self.is_a_recursion else 1 + MAX_HELPERS
        keys = [f"function:{place.function}" for place in self.places[:depth] if place.name]
        if self.message and top.file:
            keys.append(f"message:{top.file}:{self.message[:KEY_LENGTH]}")
        if _is_distinctive(self.kind, self.message):
            keys.append(f"message::{self.message[:KEY_LENGTH]}")
        if self.kind == "undefined-behavior" and any(self.lines[:1]):
            keys.append(f"line:{top.file}:{self.lines[0]}")
        return tuple(dict.fromkeys(keys))

    def matches(self, other: "Signature") -> bool:
        """Tell whether two reports are of the same bug."""
        if self.version != other.version or not set(self.keys) & set(other.keys):
            return False
        if not self._fails_like(other):
            return False
        if not (self.places and other.places):
            return bool(self.message and other.message)
        if self.places[0].is_like(other.places[0]):
            return self._is_reached_like(other)
        return self._is_a_poorer_trace_of(other) or other._is_a_poorer_trace_of(self)

    def _fails_like(self, other: "Signature") -> bool:
        if self.message and other.message:
            return self.kind == other.kind and gists_agree(self.message, other.message, least=SAME_MESSAGE)
        if len({self.misuse, other.misuse} - {""}) > 1:
            return False
        kinds = {self.kind, other.kind}
        if len(kinds) == 1 or kinds <= _BAD_POINTERS:
            return True
        if "abort" in kinds:  # a backtrace that was pasted without its message ends in a plain abort
            return not kinds & {"signal", "segfault"}
        return "undefined-behavior" in kinds and bool(kinds & {"signal", *_BAD_POINTERS})  # it names a signal's cause

    def _is_reached_like(self, other: "Signature") -> bool:
        """Tell whether two crashes in one place also share their message or a caller."""
        (top, *callers), (other_top, *other_callers) = self.places, other.places
        both_have_words = bool(self.message and other.message)
        if not (top.name and other_top.name):  # only the file is known
            if self.kind == "undefined-behavior" or other.kind == "undefined-behavior":
                return self.lines[:1] == other.lines[:1]
            if not self._is_on_the_line_of(other):
                return False
        is_shared = bool(RULES["shared_function"].match(top.function))
        if not (callers and other_callers):
            return both_have_words or not is_shared
        if is_shared or _is_in_shared_code(top) or _is_in_shared_code(other_top):
            return callers[0].is_like(other_callers[0])  # the bug is likelier the caller's
        return both_have_words or overlap(callers, other_callers)

    def _is_on_the_line_of(self, other: "Signature") -> bool:
        if self.line == other.line:
            return True
        if not (self.line and other.line and self.column):
            return False
        has_moved_little = abs(self.line - other.line) <= MAX_LINES_MOVED
        return has_moved_little and self.column == other.column and self.column >= MIN_TELLING_COLUMN

    def _is_a_poorer_trace_of(self, fuller: "Signature") -> bool:
        """Tell whether this is the same stack, but cut short in a recursion, or from a build that inlined a helper."""
        if self.is_a_recursion and len(self.places) == 1:  # valgrind shows only where the stack ran out
            return overlap(self.places, fuller.places if fuller.is_a_recursion else fuller.places[:2])
        if fuller.is_a_recursion:
            near = self.places[:2]
            return len(near) > 1 and all(overlap([place], fuller.places) for place in near)
        helpers = helpers_on_top(fuller.places, self.places)
        is_comparable = self.kind != "exception" and len(self.lines) > 1  # it has callers, and was stored with lines
        if not (helpers and is_comparable):
            return False
        return self.lines[0] is None or self.lines[0] in fuller.lines[: helpers + 1]

    def dumps(self) -> str:
        """Return the stored form."""
        stored = [[place.name, place.file] for place in self.places]
        fields = [self.version, self.kind, self.message, stored, self.misuse, self.line, self.lines, self.column]
        return json.dumps(fields)

    @classmethod
    def loads(cls, text: str) -> "Signature":
        """Read the stored form, with or without the lines and the column at its end."""
        version, kind, message, stored, misuse, line, *later = json.loads(text)
        lines = tuple(later[0]) if later else ()
        column = later[1] if len(later) > 1 else None
        places = tuple(Place(tuple(name), file) for name, file in stored)
        if len(places) > 1 and places[0].is_a_comprehension:  # an older release kept that frame
            places, lines = places[1:], lines[1:]
        return cls(kind, message, places, misuse, line, version, lines, column)


def _is_in_shared_code(place: Place) -> bool:
    return any(map(RULES["shared_home"].search, (*place.name[:-1], place.file or "")))


def _is_distinctive(kind: Kind, message: str) -> bool:
    """Tell whether a message identifies a crash by itself. An assertion's may be that of any cast or container."""
    is_stock = RULES["commonplace"].search(message) or RULES["stock_exception"].match(message)
    return kind != "assertion" and len(message.split()) >= MIN_WORDS_ALONE and not is_stock


def signature_of(crash: Crash) -> Signature | None:
    """Return a crash's signature, or None where the report holds too little to tell it from others."""
    signature = _signature(crash)
    if signature and signature.matches(signature):
        return signature
    return None


def _signature(crash: Crash) -> Signature | None:
    frames, message = _identifying_frames(crash), _message(crash)
    places = tuple(map(Place.of, frames))
    if places and _says_nothing_of_the_project(crash, places):
        return None
    if not (places and _is_enough(crash, frames[0], message)):
        if _is_distinctive(crash.kind, message):
            return Signature(crash.kind, message, ())
        return None
    line = (crash.top_frame or Frame()).line if RULES["commonplace"].search(message) else None
    misuse = RULES.classify("misuse", crash.text) or ""
    lines = tuple(frame.line for frame in frames)
    return Signature(crash.kind, message, places, misuse, line, lines=lines, column=_column(crash, places[0], line))


def _column(crash: Crash, top: Place, line: int | None) -> int | None:
    if not (top.file and line):
        return None
    printed = re.search(rf"{re.escape(top.file)}:{line}:(\d{{1,4}})\b", crash.text)
    return int(printed[1]) if printed else None


def _message(crash: Crash) -> str:
    if crash.kind not in STATED or crash.format == PROSE:
        return ""
    return f"{error_type(crash) or ''} {gist(crash)}".strip()


def _says_nothing_of_the_project(crash: Crash, places: tuple[Place, ...]) -> bool:
    """Tell whether the blamed frame is the reporter's own program, or the one Python frame above native code."""
    is_only_an_entry = crash.format == "faulthandler" and crash.kind not in STATED and len(places) == 1
    return is_only_an_entry or places[0].function in ("<module>", "main")


def _is_enough(crash: Crash, top: Frame, message: str) -> bool:
    is_an_exact_place = crash.kind == "undefined-behavior" and top.line
    return bool(Place.of(top).name or is_an_exact_place) or len(message) >= MIN_CHARACTERS_WITH_A_FILE


def _identifying_frames(crash: Crash) -> list[Frame]:
    if follows_unnamed(crash):
        return []
    has_recursed = crash.kind == "stack-overflow" or error_type(crash) == "RecursionError"
    if has_recursed and (cycle := _cycle(crash)):
        return cycle
    return telling_frames(crash, MAX_PLACES)


def _cycle(crash: Crash) -> list[Frame]:
    """List a recursion's functions in the order of their names, since a stack overflows at any point of it."""
    calls = Counter(frame.function for frame in crash.frames if frame.function)
    functions = {function for function, count in calls.items() if count >= MIN_RECURRENCES}
    recurring = [frame for frame in telling_frames(crash, CYCLE_DEPTH) if frame.function in functions]
    return sorted(recurring, key=lambda frame: Place.of(frame).name[::-1])[:MAX_PLACES]
