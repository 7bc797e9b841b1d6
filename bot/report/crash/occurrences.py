"""Puts the clues in a log together: a message, a signal and a stack that stand close are one crash."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.model.crash import Crash, Frame, Kind
from bot.report.crash.blame import blame
from bot.report.crash.noise import ABORT, HANDLER, language_of
from bot.report.crash.recursion import has_overflowed
from bot.report.identity import Identity
from bot.report.text.cleaning import head_and_tail
from bot.report.traces.clue import Clue, Log, Weight
from bot.report.traces.llvm import running_pass

MAX_GAP = 60  # lines between two clues to one crash
MAX_CRASHES = 20  # in one text
MAX_QUOTED = 8_000
MAX_MESSAGE = 500
DELIBERATE = Weight.STATUS - 0.5  # an error raised on purpose says less than any sign of a death

_HANDLING = re.compile(f"{HANDLER.pattern}|SignalHandler")
_ASSERT = re.compile(r"assert_(?:fail|rtn)")


@dataclass(frozen=True)
class Sighting:
    crash: Crash
    weight: Weight
    deliberate: bool = False
    guessed: bool = False  # nothing in the log names the kind

    @property
    def quality(self) -> tuple[bool, ...]:
        top = self.crash.top_frame
        native = top is not None and (language_of(top) == "native" or self.crash.kind == "exception")
        return not self.deliberate, native, top is not None, self.weight >= Weight.EXCEPTION, bool(self.crash.frames)


def sightings(log: Log, clues: Sequence[Clue], project: Identity) -> list[Sighting]:
    return [_sighting(log, group, project) for group in _groups(clues)[:MAX_CRASHES]]


def best(found: Iterable[Sighting]) -> Sighting | None:
    """The first of those that tell most. A bare backtrace takes its kind from a death that is shown elsewhere."""
    ranked = sorted(found, key=lambda sighting: sighting.quality, reverse=True)
    if not ranked or ranked[0].weight > Weight.STACK:
        return next(iter(ranked), None)
    stack = ranked[0].crash
    death = next((other for other in ranked if other.weight > Weight.STACK and not other.deliberate), None)
    if death is None or death.crash.kind == "exception":
        return ranked[0]
    return replace(
        death, crash=replace(death.crash, frames=stack.frames, top_frame=stack.top_frame, format=stack.format)
    )


def _groups(clues: Sequence[Clue]) -> list[list[Clue]]:
    groups: list[list[Clue]] = []
    end = 0
    for clue in clues:
        if not groups or clue.start - end > MAX_GAP or (clue.start > end and _begins_another(groups[-1], clue, end)):
            groups.append([])
        if len(groups[-1]) < 50:
            groups[-1].append(clue)
        end = max(end, clue.end)
    return groups


def _begins_another(group: list[Clue], clue: Clue, end: int) -> bool:
    causes = [other for other in group if other.weight >= Weight.EXCEPTION]
    has_stack = any(other.frames for other in group)
    if causes and all(other.deliberate for other in causes):  # a signal after it is another matter
        return clue.weight > Weight.STACK and not (clue.weight == Weight.CAUSE and clue.start - end <= 10)
    if clue.weight == Weight.CAUSE:
        if any(other.weight == Weight.CAUSE for other in causes):
            return has_stack or clue.start - end > 6
        return has_stack and clue.start - end > 10
    if clue.weight == Weight.EXCEPTION:
        return any(other.format == clue.format for other in causes)
    if clue.weight in (Weight.BANNER, Weight.SIGNAL):
        return any(len(other.frames) > 1 and other.format == clue.format for other in group)
    return bool(clue.frames) and any(other.frames and other.format == clue.format for other in group)


def _sighting(log: Log, group: list[Clue], project: Identity) -> Sighting:
    cause = max(group, key=lambda clue: DELIBERATE if clue.deliberate else clue.weight)
    site = cause.site or next((clue.site for clue in group if clue.site and clue.weight == cause.weight), None)
    # An exception that tells of another process's signal has the frames of the one that survived.
    relayed = not cause.deliberate and cause.weight < Weight.EXCEPTION
    stacks = [clue for clue in group if clue.frames and not (relayed and clue.deliberate)]
    stack = max(stacks, key=lambda clue: _worth(clue, cause, project), default=cause)
    kind = _kind(cause, stack.frames)
    text = log.between(min(clue.start for clue in group), max(clue.end for clue in group))
    crash = Crash(
        kind=kind or "segfault",
        message=" ".join(cause.message.split())[:MAX_MESSAGE] if cause.message else None,
        frames=stack.frames,
        top_frame=blame(stack.frames, site, project),
        format=stack.format,
        internal=any(clue.internal for clue in group),
        text=head_and_tail(text, MAX_QUOTED),
        compiler_pass=running_pass(text),
    )
    handled = any(_HANDLING.search(frame.function or "") for frame in stack.frames[:20])
    weight = max(cause.weight, Weight.BANNER) if handled else cause.weight
    return Sighting(crash, weight, cause.deliberate, guessed=kind is None)


def _worth(stack: Clue, cause: Clue, project: Identity) -> tuple[bool, ...]:
    """Of several stacks to one crash: the cause's own, then one with a native frame to blame, then any such frame."""
    top = blame(stack.frames, None, project)
    own = stack is cause and cause.weight >= Weight.EXCEPTION and cause.format != "python"
    native = top is not None and language_of(top) == "native"
    return own, native, top is not None, stack is cause, len(stack.frames) > 1


def _kind(cause: Clue, frames: Sequence[Frame]) -> Kind | None:
    if cause.kind in (None, "segfault") and cause.weight > Weight.STACK and has_overflowed(frames):
        return "stack-overflow"
    if cause.kind:
        return cause.kind
    innermost = [frame.function for frame in frames if frame.function][:15]
    if any(map(_ASSERT.search, innermost)):
        return "assertion"
    return "abort" if any(map(ABORT.search, innermost)) else None
