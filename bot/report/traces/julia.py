"""Julia's fatal signals and internal errors."""

from collections.abc import Iterator

from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, frame
from bot.report.traces.signals import fault_named

RULES = Rules("traces/julia")

NAME = "julia"
CUES = ("in expression starting at", "unexpected error in runtime", "Unreachable reached at")


def read(log: Log) -> Iterator[Clue]:
    """Yield the first internal error and the first signal, and then the stacks, which look like any list of places."""
    causes = []
    for line, match in log.find(RULES["internal_error"], 1):
        causes.append(Clue(line, line + 1, Weight.CAUSE, "fatal-error", match[1] or match[2], internal=True))
    for line, match in log.find(RULES["signal"], 1):
        if fault := fault_named(match[1].partition(" at 0x")[0]):
            causes.append(Clue(line, line + 1, Weight.SIGNAL, *fault))
    if causes:
        yield from causes
        yield from log.stacks(RULES["frame"], lambda match: frame(*match.groups()))
