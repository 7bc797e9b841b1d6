"""The Swift runtime's fatal errors, and its backtracer."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame, Kind
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, frame
from bot.report.traces.signals import fault_named

RULES = Rules("traces/swift")

NAME = "swift"
CUES = (".swift:", "Program crashed: ")


def read(log: Log) -> Iterator[Clue]:
    """Yield the failed checks, the signals, and the stack of the thread that crashed, which comes first."""
    for line, match in log.find(RULES["failure"]):
        file, number, message, check = match.groups()
        kind: Kind = "assertion"
        if check == "Fatal error":
            kind = "fatal-error"
        yield Clue(line, line, Weight.CAUSE, kind, message, frame(None, file, number))
    for line, match in log.find(RULES["crashed"]):
        kind, message = fault_named(match[1]) or ("segfault", match[1])
        yield Clue(line, line, Weight.SIGNAL, kind, message)
    if "Program crashed: " in log.text:
        yield from list(log.stacks(RULES["frame"], _frame))[:1]


def _frame(match: re.Match[str]) -> Frame:
    _, symbol, module, file, line = match.groups()
    return frame(symbol, file, line, module)
