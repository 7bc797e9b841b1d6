"""Python's fatal errors, with the frames that `faulthandler` prints."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind, frame, number_in
from bot.report.traces.signals import fault_named

RULES = Rules("traces/faulthandler")

NAME = "faulthandler"
CUES = ("Fatal Python error", "Windows fatal exception", "most recent call first")

MAX_SIGNAL_NAME = 30  # characters; a longer message only mentions a signal


def read(log: Log) -> Iterator[Clue]:
    """Yield the fatal errors, the stack of the thread that crashed, and the C stack if there is one."""
    for line, match in log.find(RULES["fatal_error"]):
        message = match[1]
        may_be_a_signal = len(message) < MAX_SIGNAL_NAME or "stack overflow" in message
        if may_be_a_signal and (fault := fault_named(message)):
            yield Clue(line, line, Weight.SIGNAL, fault[0], message)
        elif match[0].startswith("Fatal") and not RULES["broken_installation"].search(message):
            kind = classify_kind(RULES, message, "fatal-error")
            yield Clue(line, line, Weight.EXCEPTION, kind, message, internal=True)
    yield from _crashed_threads(log)
    yield from log.stacks(RULES["c_frame"], lambda match: frame(match[2], module=match[1]))


def _crashed_threads(log: Log) -> list[Clue]:
    stacks = list(log.stacks(RULES["python_frame"], _python_frame, gap=1))
    current = [stack for stack in stacks if RULES["current_thread"].search(log.between(stack.start - 2, stack.start))]
    if not current:
        if len(stacks) == 1:
            return stacks
        return []
    # Other threads' stacks may lie between the message and this one.
    return [replace(current[0], start=stacks[0].start), *current[1:]]


def _python_frame(match: re.Match[str]) -> Frame:
    file, line, function = match.groups()
    return Frame(function, file, number_in(line.strip("?")))
