"""Go's panics, fatal errors and race reports; Zig's panics, which begin alike."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame, Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "go"
CUES = ("goroutine ", "panic: ", "panic(", ".go:", ".zig:")

_PANIC = lines_like(r"(?:^[ \t]*+|thread \d+ |http: )panic(?: serving \S+|\([\w ]{1,40}\))?: (?!Panicked at)([^\n]+)")
_FATAL = lines_like(r"^[ \t]*+(?:fatal error: ([^\n]+)|(SIG[A-Z]+: [^\n]+)|WARNING: (DATA RACE))")
_FRAME = lines_like(
    r"^[ \t]*+(?:created by )?(\S[^\n]*)\n[ \t]*+((?:[A-Za-z]:[^\n:]{1,300}|[^\s:]+)\.(?:go|s))"
    r":(\d+)(?: [+f][^\n]*)?$"
)
_ZIG_FRAME = lines_like(r"^([^\s:]+\.zig):(\d+):\d+: 0x[0-9a-f]+ in (\S+)")


def read(log: Log) -> Iterator[Clue]:
    stacks = list(log.stacks(_FRAME, _frame, gap=1)) + list(
        log.stacks(_ZIG_FRAME, lambda match: Frame(match[3], match[1], int(match[2][:9])))
    )
    causes = [
        Clue(line, line, Weight.CAUSE, "panic", re.sub(r" \[recovered[^\]]*\]", "", match[1]), internal=True)
        for line, match in log.find(_PANIC)
    ]
    for line, match in log.find(_FATAL) if stacks or "goroutine " in log.text else ():
        message = match[match.lastindex or 0]
        fault = (
            fault_named(log.between(line, line + 1)) if match[2] or "signal" in message or message == "fault" else None
        )
        if fault or not match[2]:
            causes.append(Clue(line, line, Weight.CAUSE, fault[0] if fault else _kind(message), message, internal=True))
    for cause in causes:
        # The goroutine that failed is printed first, after the runtime's own stack if there is one.
        following = [stack for stack in stacks if 0 < stack.start - cause.start <= 60]
        following = [stack for stack in following if "runtime stack" not in log.line(stack.start - 1)] or following
        yield replace(cause, end=following[0].end, frames=following[0].frames) if following else cause
    if not causes:
        yield from stacks[:1]


def _kind(message: str) -> Kind:
    kinds: dict[str, Kind] = {"stack overflow": "stack-overflow", "out of memory": "out-of-memory", "RACE": "race"}
    return next((kind for words, kind in kinds.items() if words in message), "fatal-error")


def _frame(match: re.Match[str]) -> Frame:
    function = re.sub(r"\([^()]*\)$| in goroutine \d+$", "", match[1]).replace("[...]", "")
    return replace(frame(None, match[2], match[3]), function=function)
