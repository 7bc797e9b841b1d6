"""macOS crash reports, as the Console shows them."""

import re
from collections.abc import Iterator

from bot.report.traces.clue import Clue, Log, Weight
from bot.report.traces.native import columns
from bot.report.traces.signals import fault_named

NAME = "macos"
CUES = ("Crashed", "Exception Type:", '"EXC_')

_TYPE = re.compile(r"(?:Exception Type: +|\"type\" ?: ?\")(EXC_[^\n\"]+)")
_CRASHED = re.compile(r"Thread \d+ Crashed")
_OVERFLOW = re.compile(r"Thread stack size exceeded|-->\s+STACK GUARD", re.IGNORECASE)


def read(log: Log) -> Iterator[Clue]:
    stacks = list(columns(log)) if "Crashed" in log.text else []
    crashed = [stack for stack in stacks if _CRASHED.search(log.between(stack.start - 2, stack.start))]
    header = next(log.find(_TYPE), None)
    fault = header and fault_named(header[1][1])
    if header and fault:
        kind = "stack-overflow" if _OVERFLOW.search(log.text) else fault[0]
        end, frames = (crashed[0].end, crashed[0].frames) if crashed else (header[0], ())
        yield Clue(header[0], max(end, header[0]), Weight.SIGNAL, kind, f"{fault[1]}: {header[1][1]}", frames=frames)
    elif crashed:
        yield Clue(crashed[0].start, crashed[0].end, Weight.BANNER, frames=crashed[0].frames)
    else:
        yield from stacks
