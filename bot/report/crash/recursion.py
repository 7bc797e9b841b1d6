"""Tells a stack overflow, which the system reports as any other segfault, by the look of its stack."""

from collections import Counter
from collections.abc import Sequence

from bot.model.crash import Frame
from bot.report.crash.noise import is_noise, runtime_of

INNERMOST = 100  # names that are counted
MIN_CALLS = 20  # of one function among them
MIN_CYCLING = 36  # frames in a row that belong to one cycle
MIN_ROUNDS = 3


def has_overflowed(frames: Sequence[Frame]) -> bool:
    """Tell whether a few functions fill half of a stack, or it ends in a cycle."""
    return len(frames) >= MIN_CALLS and (_few_functions_fill(frames) or _ends_in_a_cycle(frames))


def _few_functions_fill(frames: Sequence[Frame]) -> bool:
    names = [frame.function for frame in frames if frame.function][:INNERMOST]
    recurring = [calls for calls in Counter(names).values() if calls >= MIN_CALLS]
    return sum(recurring) > len(names) / 2


def _ends_in_a_cycle(frames: Sequence[Frame]) -> bool:
    """Look for a few rounds of a long cycle, as a recursion through an interpreter leaves in a shortened backtrace."""
    for period in range(1, len(frames) // MIN_ROUNDS + 1):
        length = max(MIN_CYCLING, MIN_ROUNDS * period)
        outermost = frames[-length:]
        if len(outermost) == length and outermost[period:] == outermost[:-period]:
            return any(map(_is_the_programs, outermost))
    return False


def _is_the_programs(frame: Frame) -> bool:
    """An interpreter's own frames repeat under any deep call, and frames without names all look alike."""
    return bool(frame.function) and not (runtime_of(frame) or is_noise(frame))
