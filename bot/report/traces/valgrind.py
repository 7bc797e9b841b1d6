"""Valgrind's Memcheck, Helgrind and DRD."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind, frame
from bot.report.traces.signals import fault_named

RULES = Rules("traces/valgrind")

NAME = "valgrind"
CUES = (" at 0x",)

HEADING_LINES = 4  # above a stack


def read(log: Log) -> Iterator[Clue]:
    """Yield the findings. What leaks, or was read uninitialised, counts only if nothing worse was found."""
    findings = [finding for stack in log.stacks(RULES["frame"], _frame, gap=1) for finding in _findings(stack, log)]
    fatal = [finding for finding in findings if _may_be_fatal(finding)]
    yield from fatal or findings


def _may_be_fatal(finding: Clue) -> bool:
    return finding.kind != "leak" and "uninitialised" not in (finding.message or "")


def _findings(stack: Clue, log: Log) -> Iterator[Clue]:
    for line in range(stack.start - 1, stack.start - 1 - HEADING_LINES, -1):
        heading = RULES["prefix"].sub("", log.line(line))
        if not heading or RULES["frame"].match(heading):
            return
        if RULES.classify("kind", heading):
            kind = classify_kind(RULES, heading, "memory-error")
            yield Clue(line, stack.end + 1, Weight.CAUSE, kind, heading, frames=stack.frames)
            return
        if "Process terminating" in heading and (fault := fault_named(heading)):
            kind = "stack-overflow" if "Stack overflow in thread" in log.text else fault[0]
            yield Clue(line, stack.end, Weight.SIGNAL, kind, fault[1], frames=stack.frames)


def _frame(match: re.Match[str]) -> Frame:
    place = RULES["place"].search(match[1])
    if not place:
        return frame(match[1])
    module, file, line = place.groups()
    return frame(match[1][: place.start()], file, line, module)
