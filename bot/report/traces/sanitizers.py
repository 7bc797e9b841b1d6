"""AddressSanitizer, LeakSanitizer, UndefinedBehaviorSanitizer, ThreadSanitizer, MemorySanitizer and libFuzzer."""

from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Kind
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind, frame
from bot.report.traces.native import frame_with_place_last
from bot.report.traces.signals import fault_named

RULES = Rules("traces/sanitizers")

NAME = "sanitizers"
CUES = ("Sanitizer", "runtime error: ", "libFuzzer", "#0 0x", "#1 0x")

MAX_LINES_TO_STACK = 8
MAX_PLACE = 330  # characters before "runtime error"


def read(log: Log) -> Iterator[Clue]:
    """Yield each finding with its first stack, the access. Later ones tell where the memory was freed or allocated."""
    numbered = log.stacks(RULES["frame"], lambda match: frame_with_place_last(match[2]))
    stacks = [stack for stack in numbered if not RULES["gdb_frame"].search(log.lines[stack.start])]
    findings = _findings(log)
    for finding in findings:
        stack = next((stack for stack in stacks if 0 < stack.start - finding.start <= MAX_LINES_TO_STACK), None)
        yield replace(finding, end=stack.end, frames=stack.frames) if stack else finding
    # A report that lost its heading has its stack above the summary.
    if stacks and (not findings or stacks[0].end < findings[0].start):
        yield stacks[0]


def _findings(log: Log) -> list[Clue]:
    """List the findings. A summary counts only if no heading came before it."""
    findings = list(_undefined_behaviour(log))
    has_heading = bool(findings)
    for line, match in log.find_near(RULES["finding"], "Sanitizer: ", "libFuzzer: "):
        is_a_summary = match[1] == "SUMMARY"
        if (is_a_summary and has_heading) or RULES["no_crash"].match(match[3]):
            continue
        has_heading |= not is_a_summary
        findings.append(_finding(line, match[2], match[3], is_a_summary=is_a_summary))
    return findings


def _undefined_behaviour(log: Log) -> Iterator[Clue]:
    for line, match in log.find_near(RULES["runtime_error"], "runtime error: "):
        if place := RULES["place_before"].search(log.lines[line][: match.start()][-MAX_PLACE:]):
            yield Clue(line, line, Weight.CAUSE, "undefined-behavior", match[1], frame(None, place[1], place[2]))


def _finding(line: int, tool: str, text: str, *, is_a_summary: bool) -> Clue:
    what = RULES["particulars"].sub("", text).rstrip(": ")
    message, site = f"{tool}: {what}", None
    if is_a_summary and (place := RULES["place_in_a_summary"].search(text)):
        site = frame(place[3], place[1], place[2])
    if what == "deadly signal":
        return Clue(line, line, Weight.BANNER, message=message)
    if RULES["signal"].fullmatch(what) and (fault := fault_named(what.replace("-", " "))):
        with_address = f"{tool}: {text.partition(' (pc ')[0]}"
        return Clue(line, line, Weight.SIGNAL, fault[0], message if is_a_summary else with_address, site)
    usual: Kind = "memory-error"
    if tool.startswith("Undefined"):
        usual = "undefined-behavior"
    return Clue(line, line, Weight.CAUSE, classify_kind(RULES, what, usual), message, site)
