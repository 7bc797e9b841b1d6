"""Julia's fatal signals and internal errors."""

import re
from collections.abc import Iterator

from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "julia"
CUES = ("in expression starting at", "unexpected error in runtime", "Unreachable reached at")

_SIGNAL = re.compile(r"(?:signal \(?\d+[ .\d()-]*: |Exception: (?=EXCEPTION_))([^\n]+)\nin expression starting at")
_INTERNAL = re.compile(r"ncountered unexpected error in runtime:\n([^\n]+)|(Unreachable reached) at 0x")
_FRAME = lines_like(
    r"^([^\s(]+|unknown function \(ip: \w+\))(?: at (\S+?)(?::(\d+))?(?: \[inlined\]| \(unknown line\))?)$"
)


def read(log: Log) -> Iterator[Clue]:
    causes = [
        Clue(line, line + 1, Weight.CAUSE, "fatal-error", match[1] or match[2], internal=True)
        for line, match in log.find(_INTERNAL, 1)
    ]
    for line, match in log.find(_SIGNAL, 1):
        if fault := fault_named(match[1].partition(" at 0x")[0]):
            causes.append(Clue(line, line + 1, Weight.SIGNAL, *fault))
    if causes:
        yield from causes
        yield from log.stacks(_FRAME, lambda match: frame(*match.groups()))
