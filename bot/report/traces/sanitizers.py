"""AddressSanitizer, LeakSanitizer, UndefinedBehaviorSanitizer, ThreadSanitizer, MemorySanitizer and libFuzzer."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.native import place_last
from bot.report.traces.signals import fault_named

NAME = "sanitizers"
CUES = ("Sanitizer", "runtime error: ", "libFuzzer", "#0 0x", "#1 0x")

_FINDING = re.compile(r"(ERROR|WARNING|SUMMARY): (\w+Sanitizer|libFuzzer): ([^\n]+)")
_UNDEFINED = re.compile(r": runtime error: ([^\n]+)")
_UNDEFINED_PLACE = re.compile(r"((?:[A-Za-z]:)?[^\s:]{1,300}+):(\d+)(?::\d+)?$")
_FRAME = lines_like(
    r"^[ \t]*+#(?P<number>\d{1,9}) (?:0x[0-9a-f]{1,16}(?: in |  (?=\())|(?!0x)(?=[^\n]*\+0x[0-9a-f]+\)))([^\n]+)"
)
_GDB = re.compile(r"\) (?:at \S+:\d+|from \S+)$| \(\)$| \(\w+=")
_PARTICULARS = re.compile(r" (?:on (?:unknown )?address|\(pid=|\(pc |at pc|on 0x|in thread|\(/|\S+:\d+).*")
_KINDS: tuple[tuple[Kind, str], ...] = (
    ("leak", r"leak"),
    ("race", r"data race|lock-order|mutex|signal-unsafe"),
    ("stack-overflow", r"^stack-overflow"),
    ("out-of-memory", r"out.of.memory|allocation.size|failed to allocate"),
)


def read(log: Log) -> Iterator[Clue]:
    stacks = [
        stack
        for stack in log.stacks(_FRAME, lambda match: place_last(match[2]))
        if not _GDB.search(log.lines[stack.start])
    ]
    findings = list(_findings(log))
    for finding in findings:
        # The first stack is the access. Later ones tell where the memory was freed or allocated.
        stack = next((stack for stack in stacks if 0 < stack.start - finding.start <= 8), None)
        yield replace(finding, end=stack.end, frames=stack.frames) if stack else finding
    # A report that lost its heading has its stack above the summary.
    if not findings or (stacks and stacks[0].end < findings[0].start):
        yield from stacks[:1]


def _findings(log: Log) -> Iterator[Clue]:
    headed = False
    for line, match in log.find(_UNDEFINED):
        if place := _UNDEFINED_PLACE.search(log.lines[line].partition(match[0])[0][-330:]):
            headed = True
            yield Clue(line, line, Weight.CAUSE, "undefined-behavior", match[1], frame(None, place[1], place[2]))
    for line, match in log.find_near(_FINDING, "Sanitizer: ", "libFuzzer: "):
        summary, what = match[1] == "SUMMARY", _PARTICULARS.sub("", match[3]).rstrip(": ")
        if (summary and headed) or re.match(r"timeout|fuzz target exited|unexpected memory mapping", what):
            continue
        headed = headed or not summary
        site = None
        if summary and (place := re.search(r" (\S+):(\d+)(?::\d+)? in (.+)", match[3])):
            site = frame(place[3], place[1], place[2])
        message = f"{match[2]}: {what}"
        if what == "deadly signal":
            yield Clue(line, line, Weight.BANNER, message=message)
        elif re.fullmatch(r"[A-Z]{3,4}|access-violation", what) and (fault := fault_named(what.replace("-", " "))):
            message = message if summary else f"{match[2]}: {match[3].partition(' (pc ')[0]}"
            yield Clue(line, line, Weight.SIGNAL, fault[0], message, site)
        else:
            other: Kind = "undefined-behavior" if match[2].startswith("Undefined") else "memory-error"
            kind = next((kind for kind, words in _KINDS if re.search(words, what)), other)
            yield Clue(line, line, Weight.CAUSE, kind, message, site)
