"""Where a crash happened, in a form that is the same across builds and tools."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.model.crash import Crash, Frame
from bot.report.crash.noise import is_noise, language_of, runtime_of
from bot.report.crash.symbols import base_name, name_parts
from bot.report.rules import Rules

RULES = Rules("messages")

MAX_HELPERS = 2  # frames on top of a stack that another build may have inlined
_SCOPE_AND_NAME = 2  # the parts of a qualified name that are compared
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>")


@dataclass(frozen=True)
class Place:
    """A frame without what changes between builds."""

    name: tuple[str, ...]  # scopes, then the function; empty if only the file is known
    file: str | None

    @classmethod
    def of(cls, frame: Frame) -> "Place":
        """Return the place of a frame."""
        file = base_name(frame.file or "") or None
        if not frame.function or frame.function == "operator()":
            return cls((), file)
        return cls(name_parts(frame.function), file)

    @property
    def function(self) -> str:
        """Return the function's name without its scopes, or an empty string."""
        return "".join(self.name[-1:])

    @property
    def is_a_comprehension(self) -> bool:
        """Tell whether it is a frame that Python shows up to 3.11, and from 3.12 counts as its function's."""
        return self.function in _COMPREHENSIONS

    def is_like(self, other: "Place") -> bool:
        """Tell whether both may be the same place. Tools leave out scopes, or the name, or the file."""
        if not (self.name and other.name):
            return self.file is not None and self.file == other.file
        shared = min(len(self.name), len(other.name), _SCOPE_AND_NAME)
        if self.name[-shared:] != other.name[-shared:]:
            return False
        if shared == _SCOPE_AND_NAME or None in (self.file, other.file):
            return True
        return self.file == other.file


def telling_frames(crash: Crash, count: int) -> list[Frame]:
    """List the blamed frame and its callers, without support code, recursion and the program's entry."""
    if crash.top_frame is None:
        return []
    top = _with_its_function(crash.top_frame, crash.frames)
    frames = [top]
    names = {Place.of(top).name}
    for frame in _callers(top, crash.frames):
        if len(frames) == count:
            break
        if Place.of(frame).name not in names:
            names.add(Place.of(frame).name)
            frames.append(frame)
    return frames


def _with_its_function(top: Frame, frames: Sequence[Frame]) -> Frame:
    """Give a Python comprehension's frame the name of the function around it. pytest shows it with no name at all."""
    if top not in frames[:-1] or language_of(top) != "python":
        return top
    caller = frames[frames.index(top) + 1]
    is_nameless_part = top.function is None and top.line == caller.line
    if caller.file == top.file and (Place.of(top).is_a_comprehension or is_nameless_part):
        return replace(top, function=caller.function)
    return top


def _callers(top: Frame, frames: Sequence[Frame]) -> Iterator[Frame]:
    functions = [frame.function for frame in frames]
    if top.function and top.function in functions:
        frames = frames[functions.index(top.function) + 1 :]
    for frame in frames:
        if not frame.function or RULES["transparent_function"].match(frame.function):
            continue
        is_support = is_noise(frame) or runtime_of(frame) not in (None, runtime_of(top))
        if not is_support and language_of(frame) == language_of(top):
            yield frame


def places(crash: Crash, count: int) -> list[Place]:
    """List the places of the crash's first `count` telling frames."""
    return [Place.of(frame) for frame in telling_frames(crash, count)]


def overlap(ours: Sequence[Place], theirs: Sequence[Place]) -> bool:
    """Tell whether two lists share a place."""
    return any(place.is_like(other) for place in ours for other in theirs)


def helpers_on_top(longer: Sequence[Place], shorter: Sequence[Place]) -> int:
    """Count the frames that one stack has on top of all of the other. Return 0 if it is no such stack.

    Two functions under one caller don't count: the shorter stack must itself end in that caller.
    """
    for helpers in range(1, MAX_HELPERS + 1):
        rest = longer[helpers:]
        both_show_callers = (len(rest) > 1) == (len(shorter) > 1)
        if rest and both_show_callers and all(map(Place.is_like, rest, shorter)):
            return helpers
    return 0


def follows_unnamed(crash: Crash) -> bool:
    """Tell whether the blamed frame is only the first with a name in a stripped module, which many bugs share."""
    top = crash.top_frame
    if top is None or top.line or top not in crash.frames:
        return False
    for frame in reversed(crash.frames[: crash.frames.index(top)]):
        if not frame.function and frame.module == top.module:
            return True
        if not runtime_of(frame):  # an interpreter may have called back into the module
            break
    return False
