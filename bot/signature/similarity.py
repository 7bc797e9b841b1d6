"""When two messages, or two frames, are the same one in another release or another tool's spelling."""

import re
from dataclasses import dataclass

from rapidfuzz.fuzz import ratio

from bot.model.crash import Crash, Frame
from bot.report.crash.noise import is_noise, language_of, runtime_of
from bot.report.crash.symbols import base_name, name_parts

_VARYING = re.compile(
    r"(?<![\w.:/\\-])(?:[A-Za-z]:)?[\w.~-]*+[/\\][\w./\\~+-]++(?::\d+)*|\b0x[0-9a-fA-F]+|(?<![\w.])-?\d+(?:\.\d+)?\b"
    r"|\bt\d+\b|%\w+"
)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"|`[^`]*`")
_TRANSPARENT = re.compile(r"<(?:listcomp|dictcomp|setcomp|genexpr|lambda)>|operator\(\)|main|<module>")


@dataclass(frozen=True)
class Place:
    """A frame without what changes between builds."""

    name: tuple[str, ...]  # scopes, then the function; empty if only the file is known
    file: str | None

    @classmethod
    def of(cls, frame: Frame) -> "Place":
        name = name_parts(frame.function) if frame.function and frame.function != "operator()" else ()
        return cls(name, base_name(frame.file) if frame.file else None)

    def is_like(self, other: "Place") -> bool:
        """Tools leave out scopes, or the name, or the file."""
        if not (self.name and other.name):
            return self.file is not None and self.file == other.file
        shared = min(len(self.name), len(other.name), 2)
        if self.name[-shared:] != other.name[-shared:]:
            return False
        return shared == 2 or self.file == other.file or not (self.file and other.file)


def places(crash: Crash, count: int) -> list[Place]:
    """The blamed frame and its callers, without support code, recursion and the program's entry."""
    top = crash.top_frame
    if top is None:
        return []
    found = [Place.of(top)]
    start = next((at for at, frame in enumerate(crash.frames) if frame.function and frame.function == top.function), -1)
    for frame in crash.frames[start + 1 :]:
        if len(found) == count:
            break
        if not frame.function or _TRANSPARENT.fullmatch(frame.function) or language_of(frame) != language_of(top):
            continue
        is_support = is_noise(frame) or runtime_of(frame) not in (None, runtime_of(top))
        if not is_support and all(place.name != Place.of(frame).name for place in found):
            found.append(Place.of(frame))
    return found


def follows_unnamed(crash: Crash) -> bool:
    """Whether the blamed frame is only the first with a name in a stripped module: an entry that many bugs share."""
    top = crash.top_frame
    if top is None or top.line or top not in crash.frames:
        return False
    for frame in reversed(crash.frames[: crash.frames.index(top)]):
        if not frame.function and frame.module == top.module:
            return True
        if not runtime_of(frame):  # an interpreter may have called back into the module
            break
    return False


def error_type(crash: Crash) -> str | None:
    """An exception's class, without its module."""
    named = re.match(r"(?:\w+(?:\.|::))*(\w+)(?:<.*?>)?(?: \[\w+\])?(?::|$)", crash.message or "")
    return named[1] if named and crash.kind == "exception" else None


def gist(crash: Crash) -> str:
    """The message without the paths, addresses, numbers and values that differ from run to run."""
    message = crash.message or ""
    if crash.kind == "assertion":
        message = re.sub(r"^Assertion `|' failed$|\([^()]* vs\.? [^()]*\).*|(?<=UNREACHABLE executed):.*", "", message)
    elif crash.kind == "exception":
        message = message.partition(": ")[2]
        attribute = re.search(r"has no attribute '(\w+)'|\(reading '(\w+)'\)", message)
        message = _QUOTED.sub("_", message) + (f" {attribute[1] or attribute[2]}" if attribute else "")
    elif crash.kind == "panic":
        message = re.sub(r"(?<=on an `Err` value: )(\w+).*|(?<= failed) left: .*", r"\1", message)
        message = re.sub(r"\"[^\"]*\"|(?<!\w)'[^']*'|(?<=of )`.*", "_", message)
    return " ".join(_VARYING.sub("_", message).replace("( ", "(").split())[:200]


def gists_agree(one: str, other: str, *, least: int) -> bool:
    """`least` is the similarity, out of 100, that counts. A reporter may have cut the message short."""
    shorter, longer = sorted((one, other), key=len)
    return ratio(one, other) >= least or (len(shorter) >= 25 and longer.startswith(shorter.rstrip(". ")))
