"""What a program's own crash handler prints: `backtrace_symbols`, UCX, Boost, backward-cpp, Ruby and databases."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.traces.clue import Clue, Log, frame, lines_like, without_nearest_exports

NAME = "backtrace"
CUES = ("[0x", "==== backtrace", "# ", " @ 0x", "Stack Trace:", "Stack trace (most")

_GLIBC = lines_like(
    r"^(?:[^\n(]{0,60}(?:\[bt\] \(\d+\)|[\]:]) +"
    r"|[ \t]*+(?:#?\d+ +)?)([^\s(]{1,300}+)(?: \S{1,40}:\d+)? ?"  # a server puts its port in its name
    r"\((?:([^\n]*?)\+(0x[0-9a-f]+|\d+)|0x[0-9a-f]+)?\) ?\[0x[0-9a-f]+\](?: ([^\s:]+):(\d+))?"
)
_UCX = lines_like(r"^[ \t]*+(?P<number>\d{1,4}) 0x[0-9a-f]{16} ([^\n]+)\(\) +([^\s:]*):(\d+)$")
_BOOST = lines_like(r"^[ \t]*+(?P<number>\d{1,4})# +([^\n]+?)(?: at ([^\s]+):(\d+)| in (\S+))?$")
_CLICKHOUSE = lines_like(
    r"^(?:[^\n<]{0,120}<Fatal> \w*: |[ \t]*+)(?P<number>\d{1,3})\. (?:([^\s:]+):(\d+):(?:\d+:)? )?([^\n]+?)"
    r" @ 0x[0-9a-f]+(?: in (\S+))?$"
)
_BACKWARD = lines_like(r"^#\d{1,3} +(?:Source \"([^\n\"]+)\", line (\d+)|Object \"([^\n\"]*)\", at \w+), in ?([^\n]*)")
_DUCKDB = lines_like(r"^(?P<number>\d{1,3}) {6,8}(\S[^\n]*) \+ \d+$")


def read(log: Log) -> Iterator[Clue]:
    offsets: list[int] = []

    def glibc(match: re.Match[str]) -> Frame:
        offsets.append(int(match[3], 16 if "x" in match[3] else 10) if match[2] else 0)
        return frame(match[2], match[4], match[5], match[1])

    if "[0x" in log.text:
        for stack in log.stacks(_GLIBC, glibc):
            yield replace(stack, frames=without_nearest_exports(list(stack.frames), offsets))
            offsets.clear()
    if "==== backtrace" in log.text:
        yield from log.stacks(_UCX, lambda match: frame(match[2], match[3], match[4]))
    if " @ 0x" in log.text:
        yield from log.stacks(_CLICKHOUSE, lambda match: frame(match[4], match[2], match[3], match[5]), gap=8)
    if "Stack Trace:" in log.text:
        yield from log.stacks(_DUCKDB, lambda match: frame(match[2]))
    if "Stack trace (most" in log.text:
        for stack in log.stacks(_BACKWARD, lambda match: frame(match[4], match[1], match[2], match[3]), gap=12):
            yield replace(stack, frames=stack.frames[::-1])
    if "0# " in log.text:
        yield from log.stacks(_BOOST, lambda match: frame(*match.groups()[1:]))
