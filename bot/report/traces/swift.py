"""The Swift runtime's fatal errors, and its backtracer."""

import re
from collections.abc import Iterator

from bot.model.crash import Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "swift"
CUES = (".swift:", "Program crashed: ")

_FAILURE = lines_like(
    r"^[ \t]*+([^\s:]{1,300}+(?<=\.swift)):(\d+): ((Fatal error|Precondition failed|Assertion failed)[^\n]*)"
)
_CRASHED = re.compile(r"Program crashed: ([^\n]{1,100}?) at 0x")
_FRAME = lines_like(
    r"^[ \t]*+(?P<number>\d{1,4}) +(?:\[\w+\] +){0,3}0x[0-9a-f]+ ([^\n]{1,1000}?) \+ \d+ in (\S+)(?: at (\S+?):(\d+))?"
)


def read(log: Log) -> Iterator[Clue]:
    for line, match in log.find(_FAILURE):
        kind: Kind = "fatal-error" if match[4] == "Fatal error" else "assertion"
        yield Clue(line, line, Weight.CAUSE, kind, match[3], frame(None, match[1], match[2]))
    for line, match in log.find(_CRASHED):
        yield Clue(line, line, Weight.SIGNAL, *(fault_named(match[1]) or ("segfault", match[1])))
    if "Program crashed: " in log.text:  # the crashed thread comes first
        yield from list(log.stacks(_FRAME, lambda match: frame(match[2], match[4], match[5], match[3])))[:1]
