"""GCC's internal compiler errors."""

import re
from collections.abc import Iterator

from bot.model.crash import Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "gcc"
CUES = ("internal compiler error: ",)

_ERROR = re.compile(r"(?<!error: )(?<![`'\"])internal compiler error: ([^\n]+)")
_PLACE = re.compile(r"in (\S+), at (\S+):(\d+)")
_FRAME = lines_like(r"^[ \t]*+0x[0-9a-f]{5,16} ([^\n]+)(?:\n[ \t]*+([^\s:]+):(\d+)$)?")


def read(log: Log) -> Iterator[Clue]:
    for line, match in log.find(_ERROR):
        if match[1].startswith("Killed"):  # the system ended it
            continue
        place = _PLACE.search(match[1])
        fault = None if place else fault_named(match[1][:24])
        kind: Kind = fault[0] if fault else "assertion" if place or "assert" in match[1] else "fatal-error"
        yield Clue(line, line, Weight.CAUSE, kind, match[0], place and frame(*place.groups()), internal=True)
    yield from log.stacks(_FRAME, lambda match: frame(*match.groups()))
