"""Python's fatal errors, with the frames that `faulthandler` prints."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "faulthandler"
CUES = ("Fatal Python error", "Windows fatal exception", "most recent call first")

_FATAL = re.compile(r"(?:Fatal Python error|Windows fatal exception): ([^\n]+)")
_FRAME = lines_like(r"^[ \t]*+File \"([^\n\"]+)\", line (\d+|\?\?\?) in ([^\n]+)")
_C_FRAME = lines_like(r"^[ \t]*+Binary file \"([^\n\"]+)\"(?:, at (\w*)\+0x[0-9a-f]+)? \[0x")
_SET_UP = re.compile(r"init_(?:fs_encoding|sys_streams|import_site)|Py_Initialize|Failed to import encodings")


def read(log: Log) -> Iterator[Clue]:
    for line, match in log.find(_FATAL):
        fault = fault_named(match[1]) if len(match[1]) < 30 or "stack overflow" in match[1] else None
        if fault:
            yield Clue(line, line, Weight.SIGNAL, fault[0], match[1])
        elif match[0].startswith("Fatal") and not _SET_UP.search(match[1]):
            yield Clue(line, line, Weight.EXCEPTION, "fatal-error", match[1], internal=True)
    stacks = list(log.stacks(_FRAME, _frame, gap=1))
    current = [
        stack for stack in stacks if re.search(r"Current thread|Stack \(", log.between(stack.start - 2, stack.start))
    ]
    # Other threads' stacks may lie between the message and this one.
    for stack in current or (stacks if len(stacks) == 1 else ()):
        yield replace(stack, start=stacks[0].start) if stack is (current or stacks)[0] else stack
    yield from log.stacks(_C_FRAME, lambda match: frame(match[2], module=match[1]))


def _frame(match: re.Match[str]) -> Frame:
    return Frame(match[3], match[1], int(match[2][:9]) if match[2].isdigit() else None)
