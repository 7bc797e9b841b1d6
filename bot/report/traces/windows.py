"""Visual Studio's and WinDbg's call stacks, and Windows' words for a fault."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, frame
from bot.report.traces.signals import fault_named

RULES = Rules("traces/windows")

NAME = "windows"
CUES = ("!", "xception", "ccess violation", "Run-Time Check")

FAR_OFFSET = 0x2000  # a name with a larger offset and no file is only the nearest export


def read(log: Log) -> Iterator[Clue]:
    """Yield the faults and the debuggers' stacks."""
    for line, match in log.find_near(RULES["fault"], "xception", " - "):
        message = match[match.lastindex or 0]
        if fault := fault_named(message):
            yield Clue(line, line, Weight.EXCEPTION, fault[0], message)
    if "!" in log.text:
        yield from log.stacks(RULES["studio_frame"], _studio_frame)
        yield from log.stacks(RULES["windbg_frame"], _windbg_frame)


def _studio_frame(match: re.Match[str]) -> Frame:
    module, text = match.groups()
    symbol, _, rest = text.partition("\t")[0].partition(" Line ")
    symbol = RULES["after_a_symbol"].sub("", symbol)
    if RULES["bare_address"].match(symbol):
        symbol = ""
    line = RULES["line_number"].match(rest)
    return frame(symbol, None, line and line[0], module)


def _windbg_frame(match: re.Match[str]) -> Frame:
    module, symbol, offset, file, line = match.groups()
    is_misnamed = not file and int(offset or "0", 16) > FAR_OFFSET
    return frame(None if is_misnamed else symbol, file, line, f"{module}.dll")
