"""The internal errors of GCC and of its front ends."""

from collections.abc import Iterator

from bot.model.crash import Kind
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, frame
from bot.report.traces.signals import fault_named

RULES = Rules("traces/gcc")

NAME = "gcc"
CUES = ("internal compiler error: ", "GNAT BUG DETECTED", "confused by earlier errors")

MAX_SIGNAL_NAME = 24  # characters at a message's start


def read(log: Log) -> Iterator[Clue]:
    """Yield the internal errors and their backtraces."""
    for line, match in log.find(RULES["internal_error"]):
        if not match[1].startswith("Killed"):  # the system ended it
            yield _internal_error(line, line, match[0], match[1])
    for line, match in log.find(RULES["bug_box"]):
        cause = " ".join(match[1].replace("|", " ").split())
        yield _internal_error(line, line + match[0].count("\n"), f"GNAT BUG DETECTED: {cause}", cause)
    for line, match in log.find(RULES["hidden_error"]):
        yield Clue(line, line, Weight.CAUSE, "fatal-error", match[0], internal=True)
    yield from log.stacks(RULES["frame"], lambda match: frame(*match.groups()))


def _internal_error(start: int, end: int, message: str, cause: str) -> Clue:
    if place := RULES["place"].search(cause):
        return Clue(start, end, Weight.CAUSE, "assertion", message, frame(*place.groups()), internal=True)
    kind: Kind = "fatal-error"
    if "assert" in cause.lower():
        kind = "assertion"
    if fault := fault_named(cause[:MAX_SIGNAL_NAME]):
        kind = fault[0]
    ada_place = RULES["ada_place"].search(cause)
    return Clue(start, end, Weight.CAUSE, kind, message, ada_place and frame(None, *ada_place.groups()), internal=True)
