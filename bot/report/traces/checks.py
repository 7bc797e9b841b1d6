"""Failed checks and fatal log lines: glog, Abseil, c10, TVM, V8, and "internal error" in a project's own words."""

import re
from collections.abc import Iterator

from bot.report.model import Frame, Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like

CUES = ("heck fail", "HECK fail", "ASSERT FAILED", "nternal", "INTERNAL", "] ", "Fatal error in", "    @ ", "frame #")

_SOURCE = r"((?:[A-Za-z]:)?[\w./\\+@~-]{1,300}+)(?<=[a-z])"
_PLACE = re.compile(rf"(?<![\w./\\+@~-]){_SOURCE}(?:\"?, line |\"?:|\()(\d+)")
_NATIVE = re.compile(r"\.(?:c|cc|cpp|cxx|cu|cuh|h|hh|hpp|inc|mm?|rs|zig|d)$")
_CHECK = re.compile(r"(?:Check|CHECK|Debug check|RET_CHECK) fail(?:ed|ure)(?::| \(| at) ?[^\n]*")
_MISUSE = re.compile(r"\b(?:Value|Type|Index|Attribute|NotImplemented|OpNotImplemented|OpAttribute\w+)Error: *$")
_C10 = re.compile(rf"INTERNAL ASSERT FAILED at \"?{_SOURCE}\"?:(\d+)[^\n]*")
_FATAL_LOG = lines_like(
    rf"^(?:F\d{{4,8}} [\d:.]+ +\d+|[\d :.-]{{19,30}}: F|\[[\d:/.]*:?FATAL:?) ?{_SOURCE}[:(](\d+)\)?\] ([^\n]+)"
)
_V8 = re.compile(r"# Fatal error in ([^\n,]*), line (\d+)\n *# ([^\n]+)")
_INTERNAL = re.compile(
    r"(?:Internal [Ee]rror(?= at )|INTERNAL (?:Error|ERROR):(?! maximum semantic)"
    r"|[Ii]nternal error(?=:| in \w+, at))[^\n]*"
)
_FAILED = re.compile(r"Condition failed|[Aa]ssert")
_GLOG_FRAME = lines_like(r"^[ \t]*+(?:PC: )?@ +(?:0x[0-9a-f]+|\(nil\))(?: +(?:\d+|\(unknown\))(?= ))? +([^\n]+)")
_C10_FRAME = lines_like(
    r"^[ \t]*+frame #(?P<number>\d+): (?!0x)([^\n]+) \+ (?:0x)?[0-9a-f]+ \(0x[0-9a-f]+ in ([^\n]+)\)"
)


def read(log: Log) -> Iterator[Clue]:
    for line, match in log.find_near(_CHECK, "heck fail", "HECK fail"):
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
        site = _native_place(match[0])
        if site or match[0].startswith("INTERNAL"):
            message = match[0].rstrip(" :")
            if message.endswith(("code at", str(site and site.line))) or re.search(
                r"triggered by user code at \S*$", message
            ):
                message = f"{message} {log.line(line + 1).strip()}".strip()
            kind: Kind = "assertion" if _FAILED.search(message) else "fatal-error"
            yield Clue(line, line, Weight.CAUSE, kind, message, site, internal=True)
    yield from log.stacks(_GLOG_FRAME, lambda match: frame(match[1]))
    yield from log.stacks(_C10_FRAME, lambda match: frame(match[2], module=match[3]))


def _place(log: Log, line: int, before: str) -> Frame | None:
    """The check's place stands before it on its line or, in TVM's and V8's reports, a little above."""
    if site := _native_place(log.lines[line].partition("RET_CHECK failure")[2]) or _native_place(before):
        return site
    above = (log.line(line - distance) for distance in range(1, 8))
    headings = (
        text for text in above if re.match(r"\s*(?:File \"[^\"]+\", line \d+$|# Fatal error in)|.*\[[\d:]{8}\] ", text)
    )
    return next(filter(None, map(_native_place, headings)), None)


def _native_place(text: str) -> Frame | None:
    return next((frame(None, *place) for place in _PLACE.findall(text) if _NATIVE.search(place[0])), None)
