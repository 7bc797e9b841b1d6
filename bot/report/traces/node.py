"""Node and V8: fatal errors with their native stacks, and uncaught JavaScript errors."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame, Kind
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind, frame, number_in

RULES = Rules("traces/node")

NAME = "node"
CUES = ("FATAL ERROR: ", ": 0x", ": 0000", "js:", ".ts:", "node:", "# Fatal")

MESSAGE_LINES = 7  # that an error's message may take above its frames
FAR_OFFSET = 0x4000  # a name with a larger offset is only the nearest export


def read(log: Log) -> Iterator[Clue]:
    """Yield the engine's fatal errors and native stacks, and the scripts' uncaught errors."""
    stacks = list(log.stacks(RULES["native_frame"], _native_frame))
    for line, match in log.find(RULES["fatal_error"]):
        if stacks or RULES["about_the_engine"].search(match[1]):
            yield Clue(line, line, Weight.CAUSE, classify_kind(RULES, match[1], "fatal-error"), match[1], internal=True)
    yield from stacks
    for stack in log.stacks(RULES["script_frame"], _script_frame, gap=2):
        if error := _error_above(stack, log):
            yield error


def _error_above(stack: Clue, log: Log) -> Clue | None:
    for line in range(stack.start - 1, stack.start - 1 - MESSAGE_LINES, -1):
        if thrown := RULES["thrown"].search(log.line(line)):
            message = thrown[1]
            kind: Kind = "exception"
            if "Maximum call stack" in message:
                kind = "stack-overflow"
            deliberate = not _is_an_accident(message, stack.frames[0])
            return Clue(line, stack.end, Weight.EXCEPTION, kind, message, None, stack.frames, deliberate=deliberate)
    return None


def _is_an_accident(message: str, innermost: Frame) -> bool:
    is_built_in = (innermost.file or "node:").startswith("node:")
    if is_built_in and not RULES["surroundings"].search(message):  # Node refused what it was given
        return True
    return bool(RULES["accident"].search(message))


def _native_frame(match: re.Match[str]) -> Frame:
    _, symbol, offset, module = match.groups()
    is_misnamed = (number_in(offset) or 0) > FAR_OFFSET
    return frame(None if is_misnamed else symbol, module=module)


def _script_frame(match: re.Match[str]) -> Frame:
    call, file, line = match.groups()
    function = call and call.partition(" [as ")[0]
    if not file:  # built in, as `JSON.parse` is
        return Frame(function, module="node")
    return Frame(function, file.removeprefix("file://"), number_in(line))
