"""Rust's panics, overflows and backtraces, and rustc's internal errors."""

import re
from collections.abc import Iterator

from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like

NAME = "rust"
CUES = ("anicked", "overflow", "internal compiler error", "memory allocation of", "stack backtrace", ".rs:")

_PLACE = r"((?:[A-Za-z]:)?[^\s:'`]{1,300}+(?<=\.rs)):(\d+)(?::\d+)?"
_PANIC = re.compile(rf"anicked at {_PLACE}(?: when checking `[^\n]*?`)?:?[ ]?([^\n]*)")
_OLD_PANIC = re.compile(rf"panicked at (?<!evaluated program panicked at )'((?s:.){{0,1000}}?)', {_PLACE}")
_HOOKED = re.compile(rf"panicked \(crashed\)\.\nMessage: +([^\n]+)\nLocation: {_PLACE}")
_INTERNAL = re.compile(rf"error: internal compiler error(?:\[\w+\])?: (?:{_PLACE}: )?([^\n]+)")
_OVERFLOW = re.compile(
    r"has overflowed its stack|fatal runtime error: stack overflow|unexpectedly overflowed its stack"
)
_MEMORY = re.compile(r"memory allocation of \d+ bytes failed")
_FRAME = lines_like(
    r"^[ \t]*+(?P<number>\d{1,5}): +(?:0x[0-9a-f]+ - )?(?!0x)([\w<][^\n]*)(?:\n[ \t]*+at ([^\n]+?):(\d+)(?::\d+)?$)?"
)
_AFTER_MESSAGE = re.compile(
    r"\s*(?:$|note: |stack backtrace|thread '|```|Traceback|pyo3_runtime|error: |info: |---|[$>] )"
)


def read(log: Log) -> Iterator[Clue]:
    errors = list(log.find(_INTERNAL))
    for line, match in errors:
        site = frame(None, match[1], match[2]) if match[1] else None
        yield Clue(line, line, Weight.CAUSE, "panic", f"internal compiler error: {match[3]}", site, internal=True)
    for line, match in log.find(_PANIC):
        message, end = match[3].strip("` "), line
        while not match[3] and end < line + 3 and not _AFTER_MESSAGE.match(log.line(end + 1)):
            end += 1
            message = f"{message} {log.line(end).strip()}".strip()
        if not (errors and "Box<dyn Any>" in message):
            yield _panic(line, end, message, match[1], match[2])
    for pattern in (_OLD_PANIC, _HOOKED):
        for line, match in log.find(pattern):
            if not (errors and "Box<" in match[1]):
                yield _panic(line, line + match[0].count("\n"), " ".join(match[1].split()), match[2], match[3])
    for line, _ in log.find(_OVERFLOW):
        yield Clue(
            line,
            line,
            Weight.CAUSE,
            "stack-overflow",
            "stack overflow: a thread has overflowed its stack",
            internal=True,
        )
    for line, match in log.find(_MEMORY):
        yield Clue(line, line, Weight.CAUSE, "out-of-memory", match[0])
    for stack in log.stacks(_FRAME, lambda match: frame(*match.groups()[1:]), gap=4):
        if re.search(
            r"(?i)backtrace|\.rs:|(?:core|std)::panick", log.between(stack.start - 2, min(stack.end, stack.start + 6))
        ):
            yield stack


def _panic(start: int, end: int, message: str, file: str, line: str) -> Clue:
    return Clue(start, end, Weight.CAUSE, "panic", message or None, frame(None, file, line), internal=True)
