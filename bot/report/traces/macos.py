"""macOS crash reports, as the Console shows them."""

from collections.abc import Iterator
from dataclasses import replace

from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind
from bot.report.traces.native import column_stacks
from bot.report.traces.signals import fault_named

RULES = Rules("traces/macos")

NAME = "macos"
CUES = ("Crashed", "Exception Type:", '"EXC_')


def read(log: Log) -> Iterator[Clue]:
    """Yield the exception with the stack of the thread that crashed, or whatever part of them the report has."""
    stacks = list(column_stacks(log)) if "Crashed" in log.text else []
    crashed = [stack for stack in stacks if RULES["crashed_thread"].search(log.between(stack.start - 2, stack.start))]
    exception = _exception(log)
    if exception and crashed:
        yield replace(exception, end=max(crashed[0].end, exception.end), frames=crashed[0].frames)
    elif exception:
        yield exception
    elif crashed:
        yield replace(crashed[0], weight=Weight.BANNER)
    else:
        yield from stacks


def _exception(log: Log) -> Clue | None:
    for line, match in log.find(RULES["exception_type"], 1):
        if fault := fault_named(match[1]):
            kind = classify_kind(RULES, log.text, fault[0])
            return Clue(line, line, Weight.SIGNAL, kind, f"{fault[1]}: {match[1]}")
    return None
