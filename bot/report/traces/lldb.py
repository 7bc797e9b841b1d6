"""lldb's stop reasons and backtraces."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "lldb"
CUES = ("frame #", "stop reason")

_STOP = re.compile(r"stop reason = ((?:signal |EXC_|Exception 0x|hit program assert)[^\n]*)")
_FRAME = lines_like(r"^[ \t*]*+frame #(?P<number>\d{1,9}): (?:0x[0-9a-f]+|(?=\S+`))(?: ?([^`\n]{1,200})`([^\n]+))?")
_PLACE = re.compile(r" at ([^\s:]+):(\d+)(?::\d+)?(?: \[\w+\])*$| \+ \d+$")


def read(log: Log) -> Iterator[Clue]:
    for line, match in log.find(_STOP):
        if fault := fault_named(match[1].replace("hit program assert", "abort")):
            yield Clue(line, line, Weight.SIGNAL, fault[0], f"{fault[1]} ({match[1].removeprefix('signal ')})")
    stacks = list(log.stacks(_FRAME, _frame, gap=12))
    idle = re.compile(r"\s*thread #\d+(?!.*stop reason = (?:signal|EXC))")
    stacks = [stack for stack in stacks if not idle.match(log.line(stack.start - 1))] or stacks
    yield from [stack for stack in stacks if len(stack.frames) > 1] or stacks


def _frame(match: re.Match[str]) -> Frame:
    text = match[3] or ""
    place = _PLACE.search(text)
    symbol = (text[: place.start()] if place else text).rpartition(" [inlined] ")[2]
    # Arguments' values may hold unbalanced brackets.
    symbol = re.split(r"\((?:\w+|\(null\))=", symbol, maxsplit=1)[0]
    return frame(symbol + "()" * symbol.endswith("::operator"), place and place[1], place and place[2], match[2])
