"""Node and V8: fatal errors with their native stacks, and uncaught JavaScript errors."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame, Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like

NAME = "node"
CUES = ("FATAL ERROR: ", ": 0x", ": 0000", "js:", ".ts:", "node:", "# Fatal")

_FATAL = lines_like(r"^[ \t]*+(?:FATAL ERROR: |# (?=Fatal (?:JavaScript|javascript|process)))([^\n]+)")
_NATIVE = lines_like(
    r"^[ \t]*+(?P<number>\d{1,4}): (?:0x[0-9a-f]+|[0-9A-F]{16})(?! - )(?: ([^\n]*?)(?:\+(\d+))?(?: ?\[([^\]\n]+)\])?)?$"
)
_SCRIPT = lines_like(
    r"^[ \t]*+at (?:(?:async |new )?([^\n(]{1,300}) \()?(?:([^\s()]{1,400}):(\d+):\d+|<anonymous>|native"
    r"|index \d+)\)?(?: \{)?$"
)
_THROWN = re.compile(r"\b((?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?: .*)")
_ACCIDENT = re.compile(
    r"Cannot (?:read|set|destructure|convert|access)|is not (?:a function|defined|iterable|a constructor)"
    r"|Invalid (?:array|string|typed array) length|Assignment to constant|Cannot (?:assign|use 'in'|mix|add property)"
    r"|Reduce of empty|outside (?:the|of buffer) bounds"
    r"|Debug Failure|Assertion|ERR_INTERNAL|[Ii]nternal|[Uu]nreachable|Maximum call stack|undefined|out of bounds"
)


_SURROUNDINGS = re.compile(
    r"\bE[A-Z]{4,}\b|Cannot find (?:module|package)|ERR_(?:REQUIRE|MODULE|UNKNOWN|DLOPEN|OSSL)|Command failed"
)


def read(log: Log) -> Iterator[Clue]:
    stacks = list(log.stacks(_NATIVE, _native_frame))
    for line, match in log.find(_FATAL):
        if stacks or re.search(r"v8::|heap|JavaScript|napi|Allocation failed|Fatal process", match[1], re.IGNORECASE):
            kind: Kind = "out-of-memory" if re.search(r"out of memory|OOM", match[1]) else "fatal-error"
            yield Clue(line, line, Weight.CAUSE, kind, match[1], internal=True)
    yield from stacks
    for stack in log.stacks(_SCRIPT, _script_frame, gap=2):
        lines = range(stack.start - 1, stack.start - 8, -1)
        if found := next(((line, thrown) for line in lines if (thrown := _THROWN.search(log.line(line)))), None):
            message = found[1][1]
            kind = "stack-overflow" if "Maximum call stack" in message else "exception"
            from_builtin = (stack.frames[0].file or "node:").startswith("node:") and not _SURROUNDINGS.search(message)
            deliberate = not (from_builtin or _ACCIDENT.search(message))
            yield Clue(found[0], stack.end, Weight.EXCEPTION, kind, message, None, stack.frames, deliberate=deliberate)


def _native_frame(match: re.Match[str]) -> Frame:
    return frame(None if int((match[3] or "0")[:9]) > 0x4000 else match[2], module=match[4])


def _script_frame(match: re.Match[str]) -> Frame:
    function = match[1] and match[1].partition(" [as ")[0]
    if not match[2]:  # built in, as `JSON.parse` is
        return Frame(function, module="node")
    return replace(frame(None, match[2].removeprefix("file://"), match[3]), function=function)
