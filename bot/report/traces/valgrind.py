"""Valgrind's Memcheck, Helgrind and DRD."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame, Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "valgrind"
CUES = (" at 0x",)

_FRAME = lines_like(r"^[ \t]*+(?:==[\d:. ]+==)?[ \t]*+(?:at|by) 0x[0-9A-F]+: ([^\n]+)")
_PLACE = re.compile(r" \((?:in ([^()]+)|([^():]+):(\d+))\)$")
_KINDS: tuple[tuple[Kind, str], ...] = (
    (
        "memory-error",
        r"Invalid (?:read|write|free)|Mismatched free|uninitialised|Source and destination|Jump to the invalid"
        r"|unaddressable",
    ),
    ("leak", r"definitely lost in"),
    ("race", r"Possible data race|Conflicting (?:load|store)"),
)


def read(log: Log) -> Iterator[Clue]:
    clues = []
    for stack in log.stacks(_FRAME, _frame, gap=1):
        for above in range(1, 5):
            heading = re.sub(r"^\s*==[\d:. ]+==\s*", "", log.line(stack.start - above))
            kind = next((kind for kind, words in _KINDS if re.search(words, heading)), None)
            fault = fault_named(heading) if "Process terminating" in heading else None
            if kind:
                clues.append(Clue(stack.start - above, stack.end + 1, Weight.CAUSE, kind, heading, frames=stack.frames))
            elif fault:
                overflow = "Stack overflow in thread" in log.text
                kind = "stack-overflow" if overflow else fault[0]
                clues.append(Clue(stack.start - above, stack.end, Weight.SIGNAL, kind, fault[1], frames=stack.frames))
            if kind or not heading or _FRAME.match(heading):
                break
    # What leaks once a program has died, or was read uninitialised long before, is not what killed it.
    fatal = [clue for clue in clues if clue.kind != "leak" and "uninitialised" not in (clue.message or "")]
    yield from fatal or clues


def _frame(match: re.Match[str]) -> Frame:
    place = _PLACE.search(match[1])
    return frame(match[1][: place.start()], place[2], place[3], place[1]) if place else frame(match[1])
