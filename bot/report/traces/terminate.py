"""The C and C++ runtimes giving up: `std::terminate`, and the allocator's and the stack protector's checks."""

from collections.abc import Iterator

from bot.model.crash import Kind
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight
from bot.report.traces.native import source_place

RULES = Rules("traces/terminate")

NAME = "terminate"
CUES = ("terminat", "(): ", "corrupt", "malloc: ", "pure virtual")


def read(log: Log) -> Iterator[Clue]:
    """Yield the uncaught C++ exceptions, and the runtime's other reasons to abort."""
    for line, match in (*log.find(RULES["libstdcxx_exception"]), *log.find(RULES["libcxx_exception"])):
        message = ": ".join(filter(None, match.groups()))
        kind: Kind = "exception"
        if "bad_alloc" in match[1]:
            kind = "out-of-memory"
        end = line + match[0].count("\n")
        yield Clue(line, end, Weight.EXCEPTION, kind, message, source_place(message), internal=True)
    for line, match in log.find_near(RULES["without_an_exception"], "terminate called", "pure virtual"):
        yield Clue(line, line, Weight.EXCEPTION, "abort", match[0])
    for line, match in log.find_near(RULES["corruption"], "(): ", "corrupt", " detected ***", "malloc: "):
        yield Clue(line, line, Weight.CAUSE, "memory-error", match[0].strip("* "))
