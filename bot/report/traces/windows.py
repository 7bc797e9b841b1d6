"""Visual Studio's and WinDbg's call stacks, and Windows' words for a fault."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "windows"
CUES = ("!", "xception", "ccess violation", "Run-Time Check")

_FAULT = re.compile(
    r"(?:Exception thrown|Unhandled exception) at 0x[^\n]{0,300}?(0x[0-9A-Fa-f]{8}: [^\n]+)"
    r"|((?:Access violation|Stack overflow) - code c0000\w+)"
    r"|exception: (access violation (?:reading|writing) 0x\w+)|(System\.AccessViolationException[^\n]*)"
    r"|Run-Time Check Failure #\d - (Stack around [^\n]+)"
)
_STUDIO = lines_like(r"^[ \t>]*+(?:\[Inline Frame\] )?([\w.+-]{1,100}\.(?:dll|exe|pyd|DLL|node))!([^\n]+)")
_WINDBG = lines_like(
    r"^(?:[0-9a-f]{2,3} )?(?:[0-9a-f`]{8,17}|\(Inline(?: Function)?\)) [0-9a-f`-]{8,17} +(?:: [0-9a-f` -]+ : )?"
    r"(\w+)(?:!([^\n]+?))?(?:\+0x([0-9a-f]+))?(?: \[([^\n@]+) @ (\d+)\])?$"
)


def read(log: Log) -> Iterator[Clue]:
    for line, match in log.find(_FAULT):
        message = match[match.lastindex or 0]
        if fault := fault_named(message.replace("AccessViolation", "access violation")):
            yield Clue(line, line, Weight.EXCEPTION, fault[0], message)
    yield from log.stacks(_STUDIO, _studio)
    yield from log.stacks(_WINDBG, _windbg)


def _studio(match: re.Match[str]) -> Frame:
    symbol, _, line = match[2].partition("\t")[0].partition(" Line ")
    symbol = re.sub(r"(?<=\))\s+(?:Unknown|C\+\+|C)$| ?\+ ?0x\w+.*", "", symbol)
    number = re.match(r"\d+", line)
    return frame(None if re.match(r"[0-9a-f]{8,16}\(", symbol) else symbol, None, number and number[0], match[1])


def _windbg(match: re.Match[str]) -> Frame:
    nearest_export = not match[4] and int(match[3] or "0", 16) > 0x2000
    return frame(None if nearest_export else match[2], match[4], match[5], f"{match[1]}.dll")
