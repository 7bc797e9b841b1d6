"""What makes two crashes the same: for a verdict (`compare`), and, more strictly, for duplicates (`Signature`)."""

import json
import re
from collections import Counter
from dataclasses import dataclass

from bot.model.crash import Crash, Kind
from bot.signature.matching import Match, compare
from bot.signature.messages import error_type, gist, gists_agree
from bot.signature.places import Place, follows_unnamed, places

__all__ = ["VERSION", "Match", "Signature", "compare", "signature_of"]

VERSION = 1  # raise it whenever a change here or in blaming would give a stored crash another signature

# How long a message must be to identify a crash that has no function to blame.
MIN_CHARACTERS_WITH_A_FILE = 12
MIN_WORDS_ALONE = 7

# One bad pointer shows as any of these, depending on the build and the tool that watched.
_FAMILIES: dict[Kind, str] = {"segfault": "memory", "memory-error": "memory", "stack-overflow": "memory"}
_STATED: tuple[Kind, ...] = ("assertion", "panic", "fatal-error", "exception")  # the message tells which check failed
_MISUSES = {
    "freed": re.compile(r"use-after-free|double[ -]free(?! or)|block of size [\d,]+ free'd"),
    "bounds": re.compile(r"buffer-(?:over|under)flow|bytes (?:after|before) a block of size [\d,]+ alloc'd"),
    "null": re.compile(r"points to the zero page|ddress:? 0x[0-9a-f]{1,3}\b(?: is not stack'd|\))"),
}
_SHARED_CODE = re.compile(
    r"^(?:get|set|is|has|to|as|at|size|length|len|data|begin|end|front|back|find|lookup|insert|append|push|pop|copy"
    r"|clone"
    r"|hash|equals?|value|operator|deref|release|reset|retain|ref|unref|__\w+__)(?![a-z])"
)
_COMMONPLACE = re.compile(r"unwrap\(\)|out of bounds|unreachable|UNREACHABLE")  # one file holds many of these
_SHARED_HOME = re.compile(r"(?i)util|helper|support|common|compat|\.(?:h|hh|hpp|inc)$")


@dataclass(frozen=True)
class Signature:
    kind: Kind
    message: str  # an exception's class and the message's gist, where those tell crashes apart
    places: tuple[Place, ...]  # the blamed frame, then its callers
    misuse: str = ""  # of memory, where the tool tells: a key of `_MISUSES`
    line: int | None = None  # only where the message is one that a file holds many of
    version: int = VERSION

    @property
    def keys(self) -> tuple[str, ...]:
        """Two signatures that match share one of these."""
        top = self.places[0] if self.places else Place((), None)
        keys = [f"function:{top.name[-1]}"] if top.name else []
        if self.message and (top.file or not top.name):
            keys.append(f"message:{top.file or ''}:{self.message[:24]}")
        return tuple(keys)

    def matches(self, other: "Signature") -> bool:
        if self.version != other.version or not set(self.keys) & set(other.keys) or not self._fails_like(other):
            return False
        if not (self.places and other.places):
            return self.places == other.places and self.message == other.message
        top, callers, other_callers = self.places[0], self.places[1:], other.places[1:]
        if not top.is_like(other.places[0]):
            return False
        if not (top.name and other.places[0].name) and self.line != other.line:
            return False
        shared_code = _SHARED_CODE.search(top.name[-1]) if top.name else None
        if not (callers and other_callers):
            return bool(self.message and other.message) or not shared_code
        homes = [home for place in (top, other.places[0]) for home in (*place.name[:-1], place.file or "")]
        if shared_code or any(map(_SHARED_HOME.search, homes)):
            return callers[0].is_like(other_callers[0])  # the bug is likelier the caller's
        same_words = bool(self.message and other.message)
        return same_words or any(caller.is_like(another) for caller in callers for another in other_callers)

    def _fails_like(self, other: "Signature") -> bool:
        if self.message and other.message:
            return self.kind == other.kind and gists_agree(self.message, other.message, least=92)
        if self.misuse and other.misuse and self.misuse != other.misuse:
            return False
        kinds = {_FAMILIES.get(kind, kind) for kind in (self.kind, other.kind)}
        # A backtrace pasted without its message ends in a plain abort; a sanitizer names a signal's cause.
        return (
            len(kinds) == 1
            or kinds in ({"undefined-behavior", "memory"}, {"undefined-behavior", "signal"})
            or ("abort" in kinds and "signal" not in kinds and "segfault" not in (self.kind, other.kind))
        )

    def dumps(self) -> str:
        stored = [[place.name, place.file] for place in self.places]
        return json.dumps([self.version, self.kind, self.message, stored, self.misuse, self.line])

    @classmethod
    def loads(cls, text: str) -> "Signature":
        version, kind, message, stored, misuse, line = json.loads(text)
        return cls(kind, message, tuple(Place(tuple(name), file) for name, file in stored), misuse, line, version)


def signature_of(crash: Crash) -> Signature | None:
    """None where the report holds too little to tell this crash from others."""
    signature = _signature(crash)
    return signature if signature and signature.matches(signature) else None


def _signature(crash: Crash) -> Signature | None:
    found = _telling_places(crash)
    message = ""
    if crash.kind in _STATED and crash.message and crash.format != "prose":
        message = f"{error_type(crash) or ''} {gist(crash)}".strip()
    if found and found[0].name[-1:] in (("<module>",), ("main",)):
        return None  # the reporter's own program
    if found and crash.format == "faulthandler" and crash.kind not in _STATED and len(found) == 1:
        return None
    if found and (found[0].name or len(message) >= MIN_CHARACTERS_WITH_A_FILE):
        line = crash.top_frame.line if crash.top_frame and _COMMONPLACE.search(message) else None
        misuse = next((name for name, words in _MISUSES.items() if words.search(crash.text)), "")
        return Signature(crash.kind, message, tuple(found), misuse, line)
    distinctive = crash.kind == "fatal-error" and len(message.split()) >= MIN_WORDS_ALONE
    return Signature(crash.kind, message, ()) if distinctive else None


def _telling_places(crash: Crash) -> list[Place]:
    if follows_unnamed(crash):
        return []
    recursed = crash.kind == "stack-overflow" or error_type(crash) == "RecursionError"
    return (_cycle(crash) if recursed else []) or places(crash, 4)


def _cycle(crash: Crash) -> list[Place]:
    """A stack overflows at any point of the recursion, so its functions count in the order of their names."""
    counts = Counter(frame.function for frame in crash.frames)
    recurring = {Place.of(frame).name for frame in crash.frames if frame.function and counts[frame.function] >= 3}
    return sorted(
        (place for place in places(crash, 30) if place.name in recurring), key=lambda place: place.name[::-1]
    )[:4]
