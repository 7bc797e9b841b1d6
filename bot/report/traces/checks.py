"""Failed checks and fatal log lines: glog, Abseil, c10, TVM, V8, and "internal error" in a project's own words."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame, Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.places import PATH, source_place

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

_CHECK = re.compile(r"(?:(?:Check|CHECK|Debug check|RET_CHECK) fail(?:ed|ure)(?::| \(| at)|ValueOrDie called)[^\n]*")
_MISUSE = re.compile(r"\b(?:Value|Type|Index|Attribute|NotImplemented|OpNotImplemented|OpAttribute\w+)Error: *$")
_C10 = re.compile(rf"INTERNAL ASSERT FAILED at \"?{PATH}\"?:(\d+)[^\n]*")
_FATAL_LOG = lines_like(
    rf"^(?:F\d{{4,8}} [\d:.]+ +\d+|[\d :.-]{{19,30}}: F|\[[\d:/.]*:?FATAL:?) ?{PATH}[:(](\d+)\)?\] ([^\n]+)"
)
_V8 = re.compile(r"# Fatal error in ([^\n,]*), line (\d+)\n *# ([^\n]+)")
_INTERNAL = re.compile(
    r"(?:Internal [Ee]rror(?= at )|INTERNAL (?:Error|ERROR):(?! maximum semantic)"
    r"|[Ii]nternal error(?=:| in \w+, at))[^\n]*"
)
_ONLY_A_HEADING = re.compile(r"(?:code at(?: \S*)?|\.\w+:\d+|^INTERNAL \w+)$")  # the reason is on the next line
_FAILED = re.compile(r"Condition failed|[Aa]ssert")
_GLOG_FRAME = lines_like(r"^[ \t]*+(?:PC: )?@ +(?:0x[0-9a-f]+|\(nil\))(?: +(?:\d+|\(unknown\))(?= ))? +([^\n]+)")
_C10_FRAME = lines_like(
    r"^[ \t]*+frame #(?P<number>\d+): (?!0x)([^\n]+) \+ (?:0x)?[0-9a-f]+ \(0x[0-9a-f]+ in ([^\n]+)\)"
)


def read(log: Log) -> Iterator[Clue]:
    for line, match in log.find_near(_CHECK, "heck fail", "HECK fail", "OrDie"):
        before = log.lines[line].partition(match[0])[0]
        quoted = before.count("`") % 2 or before.endswith(('"', "'"))
        if not (quoted or _MISUSE.search(before) or match[0].startswith("Check failure")):
            site = _place(log, line, before)
            yield Clue(line, line, Weight.CAUSE, "assertion", match[0].rstrip(" :"), site, internal=True)
    for line, match in log.find(_C10):
        message = re.sub(r"^.*?Error: |^\s*what\(\): +", "", log.lines[line])
        yield Clue(line, line, Weight.CAUSE, "assertion", message, frame(None, match[1], match[2]), internal=True)
    for line, match in log.find_near(_FATAL_LOG, "] "):
        if "heck failed" not in match[3] and "assertion failed at" not in match[3]:
            yield Clue(line, line, Weight.CAUSE, "fatal-error", match[3], frame(None, match[1], match[2]))
    for line, match in log.find(_V8):
        if "heck failed" not in match[3]:
            yield Clue(line, line + 1, Weight.CAUSE, "fatal-error", match[3], frame(None, match[1], match[2]))
    for line, match in log.find_near(_INTERNAL, "nternal ", "INTERNAL "):
        site = source_place(match[0])
        if site or match[0].startswith("INTERNAL"):
            message = match[0].rstrip(" :")
            if _ONLY_A_HEADING.search(message):
                message = f"{message} {log.line(line + 1).strip(' `')}".strip()
            kind: Kind = "assertion" if _FAILED.search(message) else "fatal-error"
            yield Clue(line, line, Weight.CAUSE, kind, message, site, internal=True)
    yield from log.stacks(_GLOG_FRAME, lambda match: frame(match[1]))
    yield from log.stacks(_C10_FRAME, lambda match: frame(match[2], module=match[3]))


def _place(log: Log, line: int, before: str) -> Frame | None:
    """The check's place stands before it on its line or, in TVM's and V8's reports, a little above."""
    if site := source_place(log.lines[line].partition("RET_CHECK failure")[2]) or source_place(before):
        return site
    above = (log.line(line - distance) for distance in range(1, 8))
    headings = (
        text for text in above if re.match(r"\s*(?:File \"[^\"]+\", line \d+$|# Fatal error in)|.*\[[\d:]{8}\] ", text)
    )
    return next(filter(None, map(source_place, headings)), None)
