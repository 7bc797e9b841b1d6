"""Puts the clues in a log together: a message, a signal and a stack that stand close are one crash."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.model.crash import Crash, Frame, Kind
from bot.report.crash.blame import blame
from bot.report.crash.noise import is_handler, language_of
from bot.report.crash.recursion import has_overflowed
from bot.report.identity import Identity
from bot.report.rules import Rules
from bot.report.text.cleaning import head_and_tail
from bot.report.traces.clue import Clue, Log, Weight, classify_kind
from bot.report.traces.llvm import running_pass

RULES = Rules("crash/noise")

MAX_GAP = 60  # lines between two clues to one crash
MAX_GAP_TO_CAUSE = 10  # lines between a stack, or an error that was raised on purpose, and the cause below it
MAX_GAP_BETWEEN_CAUSES = 6
MAX_CRASHES = 20  # in one text
MAX_GROUP = 50  # clues to one crash
MAX_QUOTED = 8_000  # characters
MAX_MESSAGE = 500
HANDLER_DEPTH = 20  # frames among which a crash handler shows
ABORT_DEPTH = 15  # named frames among which `abort` shows
DELIBERATE = Weight.STATUS - 0.5  # an error raised on purpose says less than any sign of a death


@dataclass(frozen=True)
class Occurrence:
    """One crash as one log shows it, with how sure that is."""

    crash: Crash
    weight: Weight
    deliberate: bool = False
    guessed: bool = False  # nothing in the log names the kind

    @property
    def is_accident(self) -> bool:
        """Tell whether the log shows a death, and neither a bare stack nor an error raised on purpose."""
        return self.weight > Weight.STACK and not self.deliberate

    @property
    def quality(self) -> tuple[bool, ...]:
        """Return a key by which the occurrence that tells more sorts higher."""
        top = self.crash.top_frame
        is_at_the_fault = top is not None and (language_of(top) == "native" or self.crash.kind == "exception")
        has_a_cause = self.weight >= Weight.EXCEPTION
        return not self.deliberate, is_at_the_fault, top is not None, has_a_cause, bool(self.crash.frames)


def find_occurrences(log: Log, clues: Sequence[Clue], project: Identity) -> list[Occurrence]:
    """List the crashes that a log's clues show."""
    return [_occurrence(log, group, project) for group in _groups(clues)[:MAX_CRASHES]]


def best_occurrence(found: Iterable[Occurrence]) -> Occurrence | None:
    """Return the first of those that tell most. A bare backtrace takes its kind from a death shown elsewhere."""
    ranked = sorted(found, key=lambda occurrence: occurrence.quality, reverse=True)
    if not ranked or ranked[0].weight > Weight.STACK:
        return next(iter(ranked), None)
    death = next((other for other in ranked if other.is_accident), None)
    if death is None or death.crash.kind == "exception":
        return ranked[0]
    stack = ranked[0].crash
    crash = replace(death.crash, frames=stack.frames, top_frame=stack.top_frame, format=stack.format)
    return replace(death, crash=crash)


def _groups(clues: Sequence[Clue]) -> list[list[Clue]]:
    groups: list[list[Clue]] = []
    end = 0
    for clue in clues:
        gap = clue.start - end
        if not groups or _begins_another(groups[-1], clue, gap):
            groups.append([])
        if len(groups[-1]) < MAX_GROUP:
            groups[-1].append(clue)
        end = max(end, clue.end)
    return groups


def _begins_another(group: Sequence[Clue], clue: Clue, gap: int) -> bool:
    """Tell whether a clue that stands `gap` lines below a group belongs to another crash."""
    if not 0 < gap <= MAX_GAP:
        return gap > 0
    causes = [other for other in group if other.weight >= Weight.EXCEPTION]
    if causes and all(other.deliberate for other in causes):  # a signal after it is another matter
        explains_it = clue.weight == Weight.CAUSE and gap <= MAX_GAP_TO_CAUSE
        return clue.weight > Weight.STACK and not explains_it
    if clue.weight == Weight.CAUSE:
        return _is_another_cause(group, gap)
    return _repeats([other for other in group if other.format == clue.format], clue)


def _is_another_cause(group: Sequence[Clue], gap: int) -> bool:
    has_a_stack = any(other.frames for other in group)
    if any(other.weight == Weight.CAUSE for other in group):
        return has_a_stack or gap > MAX_GAP_BETWEEN_CAUSES
    return has_a_stack and gap > MAX_GAP_TO_CAUSE


def _repeats(of_its_format: Sequence[Clue], clue: Clue) -> bool:
    """Tell whether the same tool has already printed what a clue shows, or what comes after that."""
    if clue.weight == Weight.EXCEPTION:
        return any(other.weight >= Weight.EXCEPTION for other in of_its_format)
    if clue.weight in (Weight.BANNER, Weight.SIGNAL):
        return any(len(other.frames) > 1 for other in of_its_format)
    return bool(clue.frames) and any(other.frames for other in of_its_format)


def _occurrence(log: Log, group: Sequence[Clue], project: Identity) -> Occurrence:
    cause = max(group, key=lambda clue: DELIBERATE if clue.deliberate else clue.weight)
    sites = [clue.site for clue in (cause, *group) if clue.weight == cause.weight]
    stack = _best_stack(group, cause, project)
    kind = _kind(cause, stack.frames)
    text = log.between(group[0].start, max(clue.end for clue in group))
    crash = Crash(
        kind=kind or "segfault",
        message=" ".join((cause.message or "").split())[:MAX_MESSAGE] or None,
        frames=stack.frames,
        top_frame=blame(stack.frames, next(filter(None, sites), None), project),
        format=stack.format,
        internal=any(clue.internal for clue in group),
        text=head_and_tail(text, MAX_QUOTED),
        compiler_pass=running_pass(text),
    )
    weight = cause.weight
    if weight == Weight.STACK and any(map(_is_a_crash_handler, stack.frames[:HANDLER_DEPTH])):
        weight = Weight.BANNER
    return Occurrence(crash, weight, cause.deliberate, guessed=kind is None)


def _is_a_crash_handler(frame: Frame) -> bool:
    function = frame.function or ""
    return "SignalHandler" in function or is_handler(function)


def _best_stack(group: Sequence[Clue], cause: Clue, project: Identity) -> Clue:
    """Return the cause's own stack, or else one with a native frame to blame, or else one with any such frame."""
    stacks = [clue for clue in group if clue.frames]
    if not cause.deliberate and cause.weight < Weight.EXCEPTION:
        # An exception that tells of another process's signal has the frames of the one that survived.
        stacks = [clue for clue in stacks if not clue.deliberate]
    if len(stacks) <= 1:
        return next(iter(stacks), cause)

    def worth(stack: Clue) -> tuple[bool, ...]:
        top = blame(stack.frames, None, project)
        is_own = stack is cause and cause.weight >= Weight.EXCEPTION and cause.format != "python"
        is_native = top is not None and language_of(top) == "native"
        return is_own, is_native, top is not None, stack is cause, len(stack.frames) > 1

    return max(stacks, key=worth)


def _kind(cause: Clue, frames: Sequence[Frame]) -> Kind | None:
    may_be_an_overflow = cause.kind in (None, "segfault") and cause.weight > Weight.STACK
    if may_be_an_overflow and has_overflowed(frames):
        return "stack-overflow"
    if cause.kind:
        return cause.kind
    innermost = "\n".join([frame.function for frame in frames if frame.function][:ABORT_DEPTH])
    if RULES.classify("kind", innermost):
        return classify_kind(RULES, innermost, "abort")
    return None
