"""lldb's stop reasons and backtraces."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, frame
from bot.report.traces.signals import fault_named

RULES = Rules("traces/lldb")

NAME = "lldb"
CUES = ("frame #", "stop reason")

SOURCE_LINES = 12  # that lldb may show below a frame


def read(log: Log) -> Iterator[Clue]:
    """Yield the signals, and the stacks of the threads that stopped for one."""
    for line, match in log.find(RULES["stop_reason"]):
        if fault := fault_named(match[1].replace("hit program assert", "abort")):
            yield Clue(line, line, Weight.SIGNAL, fault[0], f"{fault[1]} ({match[1].removeprefix('signal ')})")
    stacks = list(log.stacks(RULES["frame"], _frame, SOURCE_LINES))
    stopped = [stack for stack in stacks if not RULES["idle_thread"].match(log.line(stack.start - 1))]
    stacks = stopped or stacks
    backtraces = [stack for stack in stacks if len(stack.frames) > 1]  # a stop prints its one frame before them
    yield from backtraces or stacks


def _frame(match: re.Match[str]) -> Frame:
    module, text = match[2], match[3] or ""
    file = line = None
    if place := RULES["place"].search(text):
        text, file, line = text[: place.start()], place[1], place[2]
    symbol = RULES["arguments"].split(text.rpartition(" [inlined] ")[2], maxsplit=1)[0]
    if symbol.endswith("::operator"):
        symbol += "()"
    return frame(symbol, file, line, module)
