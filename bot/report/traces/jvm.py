"""JVM exceptions, and HotSpot's `hs_err` reports."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame, Kind
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind, frame, number_in
from bot.report.traces.signals import fault_named

RULES = Rules("traces/jvm")

NAME = "jvm"
CUES = (
    ".java:",
    ".kt:",
    ".scala:",
    "Java Runtime",
    "Native frames",
    "Problematic frame",
    'Exception in thread "',
    "(Unknown Source)",
)

MESSAGE_LINES = 11  # that an exception's message may take above its frames
MAX_MESSAGE = 500  # characters


def read(log: Log) -> Iterator[Clue]:
    """Yield the uncaught exceptions, and the virtual machine's own faults with their native stack."""
    yield from _exceptions(log) or [_exception(line, match[1]) for line, match in log.find(RULES["uncaught"])]
    yield from _faults(log)
    stacks = list(log.stacks(RULES["native_frame"], _native_frame, gap=1))
    full = [stack for stack in stacks if len(stack.frames) > 1]  # the header names one "problematic frame"
    yield from full[:1] or stacks


def _faults(log: Log) -> Iterator[Clue]:
    for line, match in log.find(RULES["signal"]):
        if fault := fault_named(match[1]):
            yield Clue(line, line, Weight.SIGNAL, fault[0], f"{fault[1]}: {match[1]}")
    for line, match in log.find(RULES["internal_error"]):
        file, number, message = match.groups()
        kind: Kind = "fatal-error"
        if message.startswith(("assert", "guarantee")):
            kind = "assertion"
        yield Clue(line, line + 1, Weight.CAUSE, kind, message, frame(None, file, number), internal=True)
    for line, match in log.find(RULES["out_of_memory"]):
        yield Clue(line, line, Weight.CAUSE, "out-of-memory", match[0])


def _exceptions(log: Log) -> list[Clue]:
    """List the exceptions that have frames. Each counts by its last `Caused by`."""
    clues: list[Clue] = []
    previous_end = -1
    for stack in log.stacks(RULES["java_frame"], _java_frame, gap=1):
        clue = _exception_above(stack, previous_end, log)
        previous_end = stack.end
        if clue is None or "Suppressed:" in log.lines[clue.start]:
            continue
        if clues and "Caused by" in log.lines[clue.start]:
            # Even a refusal is an accident if it got this far unhandled.
            clues[-1] = replace(clue, start=clues[-1].start, deliberate=clue.deliberate and _blames_surroundings(clue))
        else:
            clues.append(clue)
    return clues


def _exception_above(stack: Clue, previous_end: int, log: Log) -> Clue | None:
    for line in range(stack.start - 1, max(stack.start - 1 - MESSAGE_LINES, previous_end), -1):
        if thrown := RULES["thrown"].search(log.lines[line][:MAX_MESSAGE]):
            clue = replace(_exception(line, thrown[0]), end=stack.end, frames=stack.frames)
            if (stack.frames[0].function or "").startswith(("java.", "jdk.")):  # the JDK refused what it was given
                return replace(clue, deliberate=_blames_surroundings(clue))
            return clue
    return None


def _blames_surroundings(clue: Clue) -> bool:
    return bool(RULES["surroundings"].search((clue.message or "").partition(":")[0]))


def _exception(line: int, message: str) -> Clue:
    name = message.partition(":")[0]
    is_a_refusal = RULES["misuse"].search(name) or RULES["surroundings"].search(name)
    deliberate = bool(is_a_refusal) and not RULES["accident"].search(name)
    return Clue(line, line, Weight.EXCEPTION, classify_kind(RULES, name, "exception"), message, deliberate=deliberate)


def _java_frame(match: re.Match[str]) -> Frame:
    function, file, line = match.groups()
    return Frame(function, file if "." in file else None, number_in(line))


def _native_frame(match: re.Match[str]) -> Frame:
    module, symbol, file, line, java_method = match.groups()
    if java_method:
        return Frame(java_method)
    return frame(symbol, file, line, module)
