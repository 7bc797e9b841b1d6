"""One module per trace format.

Each has `read(log)`, which yields clues; `CUES`, strings of which a log in that format holds at least one; and `NAME`,
which is stored as a crash's `format` and so must never change.
"""

from dataclasses import replace

from bot.report.rules import Rules
from bot.report.traces import (
    assertions,
    backtrace,
    checks,
    faulthandler,
    gcc,
    gdb,
    go,
    julia,
    jvm,
    lldb,
    llvm,
    macos,
    node,
    python,
    rust,
    sanitizers,
    status,
    swift,
    terminate,
    tvm,
    valgrind,
    windows,
)
from bot.report.traces.clue import Clue, Log

RULES = Rules("traces/headers")

# Where two formats read the same lines, the earlier one is believed.
FORMATS = (
    assertions,
    checks,
    sanitizers,
    valgrind,
    gdb,
    lldb,
    swift,
    macos,
    llvm,
    windows,
    tvm,
    rust,
    gcc,
    go,
    julia,
    jvm,
    node,
    terminate,
    backtrace,
    faulthandler,
    python,
    status,
)


def find_clues(log: Log) -> list[Clue]:
    """Return what all formats read in the log, in the order of its lines."""
    clues = []
    for trace_format in FORMATS:
        if log.holds_any(trace_format.CUES):
            clues += [replace(_with_cause(clue, log), format=trace_format.NAME) for clue in trace_format.read(log)]
    return sorted(clues, key=lambda clue: clue.start)


def _with_cause(clue: Clue, log: Log) -> Clue:
    """Add the next line to a message that is only a header, since unrelated causes share one header."""
    if not clue.message or clue.kind not in ("exception", "fatal-error", "panic"):
        return clue
    header = clue.message.rstrip()
    for line in (clue.end, clue.start):
        ends_the_line = log.line(line).endswith(header.rpartition(": ")[2])
        if ends_the_line and (cause := _cause_below(line, log)):
            return replace(clue, message=f"{header.removesuffix(':')}: {cause}", end=max(clue.end, line + 1))
    return clue


def _cause_below(line: int, log: Log) -> str | None:
    is_header = RULES["announces_a_cause"].search(log.line(line))
    below = log.line(line + 1)
    if is_header and not below:
        below = log.line(line + 2)
    if RULES["no_cause"].match(below):
        return None
    is_indented_under_it = below[0].isspace() and RULES["may_announce_a_cause"].search(log.line(line))
    if is_header or is_indented_under_it:
        return below.strip(" \t-*")
    return None
