"""Go's panics, fatal errors and race reports; Zig's panics, which begin alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind, number_in
from bot.report.traces.signals import fault_named

RULES = Rules("traces/go")

NAME = "go"
CUES = ("goroutine ", "panic: ", "panic(", ".go:", ".zig:")

MAX_LINES_TO_STACK = 60


def read(log: Log) -> Iterator[Clue]:
    """Yield each panic or fatal error, with the stack of the goroutine that failed."""
    stacks = [*log.stacks(RULES["frame"], _go_frame, gap=1), *log.stacks(RULES["zig_frame"], _zig_frame)]
    causes = [
        Clue(line, line, Weight.CAUSE, "panic", RULES["recovered"].sub("", match[1] or match[2]), internal=True)
        for line, match in log.find(RULES["panic"])
    ]
    if stacks or "goroutine " in log.text:  # compilers say "fatal error:" too
        causes += _fatal_errors(log)
    for cause in causes:
        yield _with_stack(cause, stacks, log)
    if not causes:
        yield from stacks[:1]


def _fatal_errors(log: Log) -> Iterator[Clue]:
    for line, match in log.find(RULES["fatal_error"]):
        message, is_a_signal = match[match.lastindex or 0], bool(match[2])
        fault = None
        if is_a_signal or "signal" in message or message == "fault":
            fault = fault_named(log.between(line, line + 1))
        if fault:
            yield Clue(line, line, Weight.CAUSE, fault[0], message, internal=True)
        elif not is_a_signal:
            yield Clue(line, line, Weight.CAUSE, classify_kind(RULES, message, "fatal-error"), message, internal=True)


def _with_stack(cause: Clue, stacks: Sequence[Clue], log: Log) -> Clue:
    """Add the goroutine that failed. It is printed first, after the runtime's own stack if there is one."""
    following = [stack for stack in stacks if 0 < stack.start - cause.start <= MAX_LINES_TO_STACK]
    goroutines = [stack for stack in following if "runtime stack" not in log.line(stack.start - 1)]
    if not following:
        return cause
    stack = (goroutines or following)[0]
    return replace(cause, end=stack.end, frames=stack.frames)


def _go_frame(match: re.Match[str]) -> Frame:
    call, file, line = match.groups()
    return Frame(RULES["arguments"].sub("", call).replace("[...]", ""), file, number_in(line))


def _zig_frame(match: re.Match[str]) -> Frame:
    file, line, function = match.groups()
    return Frame(function, file, number_in(line))
