"""What a program's own crash handler prints: `backtrace_symbols`, UCX, Boost, backward-cpp, Ruby and databases."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, frame, without_nearest_exports

RULES = Rules("traces/backtrace")

NAME = "backtrace"
CUES = ("[0x", "==== backtrace", "0# ", " @ 0x", "Stack Trace:", "Stack trace (most")

INLINED_LINES = 8  # that a server's log may put between two frames
SNIPPET_LINES = 12  # of source that backward-cpp may show below a frame


def read(log: Log) -> Iterator[Clue]:
    """Yield the stacks."""
    if "[0x" in log.text:
        yield from _glibc_stacks(log)
    if "==== backtrace" in log.text:
        yield from log.stacks(RULES["ucx_frame"], lambda match: frame(match[2], match[3], match[4]))
    if " @ 0x" in log.text:
        yield from log.stacks(RULES["clickhouse_frame"], _clickhouse_frame, INLINED_LINES)
    if "Stack Trace:" in log.text:
        yield from log.stacks(RULES["duckdb_frame"], lambda match: frame(match[2]))
    if "Stack trace (most" in log.text:
        for stack in log.stacks(RULES["backward_frame"], _backward_frame, SNIPPET_LINES):
            yield replace(stack, frames=stack.frames[::-1])
    if "0# " in log.text:
        yield from log.stacks(RULES["boost_frame"], lambda match: frame(*match.groups()[1:]))


def _glibc_stacks(log: Log) -> Iterator[Clue]:
    for start, end, matches in log.runs(RULES["glibc_frame"]):
        frames, offsets = zip(*map(_glibc_frame, matches), strict=True)
        yield Clue(start, end, frames=without_nearest_exports(frames, offsets))


def _glibc_frame(match: re.Match[str]) -> tuple[Frame, int]:
    module, symbol, offset, file, line = match.groups()
    if not symbol:
        return frame(None, file, line, module), 0
    return frame(symbol, file, line, module), int(offset, 16 if "x" in offset else 10)


def _clickhouse_frame(match: re.Match[str]) -> Frame:
    _, file, line, symbol, module = match.groups()
    return frame(symbol, file, line, module)


def _backward_frame(match: re.Match[str]) -> Frame:
    file, line, module, symbol = match.groups()
    return frame(symbol, file, line, module)
