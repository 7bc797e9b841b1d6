"""Failed checks and fatal log lines: glog, Abseil, c10, TVM, V8, and "internal error" in a project's own words."""

from collections.abc import Iterator

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind, frame
from bot.report.traces.native import source_place

RULES = Rules("traces/checks")

NAME = "checks"
CUES = (
    "OrDie",
    "heck fail",
    "HECK fail",
    "ASSERT FAILED",
    "nternal",
    "INTERNAL",
    "] ",
    "Fatal error in",
    "    @ ",
    "frame #",
)

HEADING_LINES = 7  # above a check, within which TVM and V8 print its place


def read(log: Log) -> Iterator[Clue]:
    """Yield the failed checks, the fatal messages, and the stacks that follow them."""
    yield from _failed_checks(log)
    yield from _fatal_messages(log)
    yield from _internal_errors(log)
    if "@ " in log.text:
        yield from log.stacks(RULES["glog_frame"], lambda match: frame(match[1]))
    if "frame #" in log.text:
        yield from log.stacks(RULES["c10_frame"], lambda match: frame(match[2], module=match[3]))


def _failed_checks(log: Log) -> Iterator[Clue]:
    for line, match in log.find_near(RULES["check"], "heck fail", "HECK fail", "OrDie"):
        before = log.lines[line][: match.start()]
        is_quoted = before.count("`") % 2 or before.endswith(('"', "'"))
        heads_a_stack = match[0].startswith("Check failure")
        if not (is_quoted or heads_a_stack or RULES["misuse"].search(before)):
            site = _place_of_check(log, line, before)
            yield Clue(line, line, Weight.CAUSE, "assertion", match[0].rstrip(" :"), site, internal=True)
    for line, match in log.find(RULES["c10_assert"]):
        message = RULES["exception_prefix"].sub("", log.lines[line])
        yield Clue(line, line, Weight.CAUSE, "assertion", message, frame(None, match[1], match[2]), internal=True)


def _place_of_check(log: Log, line: int, before: str) -> Frame | None:
    if site := source_place(log.lines[line].partition("RET_CHECK failure")[2]) or source_place(before):
        return site
    for distance in range(1, HEADING_LINES + 1):
        above = log.line(line - distance)
        if RULES["heading_with_place"].match(above) and (site := source_place(above)):
            return site
    return None


def _fatal_messages(log: Log) -> Iterator[Clue]:
    found = [*log.find_near(RULES["fatal_log_line"], "] "), *log.find(RULES["v8_fatal_error"])]
    for line, match in found:
        file, number, message = match.groups()
        if "heck failed" not in message and "assertion failed at" not in message:  # those are read as checks
            yield Clue(
                line, line + match[0].count("\n"), Weight.CAUSE, "fatal-error", message, frame(None, file, number)
            )


def _internal_errors(log: Log) -> Iterator[Clue]:
    for line, match in log.find_near(RULES["internal_error"], "nternal ", "INTERNAL "):
        site = source_place(match[0])
        if not (site or match[0].startswith("INTERNAL")):
            continue
        message = match[0].rstrip(" :")
        if RULES["only_a_heading"].search(message):
            message = f"{message} {log.line(line + 1).strip(' `')}".strip()
        yield Clue(line, line, Weight.CAUSE, classify_kind(RULES, message, "fatal-error"), message, site, internal=True)
