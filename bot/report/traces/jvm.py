"""JVM exceptions, and HotSpot's `hs_err` reports."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame, Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "jvm"
CUES = (
    ".java:",
    ".kt:",
    ".scala:",
    "Java Runtime",
    "Native frames",
    "Problematic frame",
    'Exception in thread "',
    "(Unknown Source)",
)

_FRAME = lines_like(r"^[ \t]*+at (?:[\w.@-]*/{1,2})?([\w$.<>/-]+)\(([\w$ .-]+)(?::(\d+))?\)")
_THROWN = re.compile(r"((?>(?:[a-z]\w*+\.)+)[A-Z][\w$]*+)(?<=[a-z])(?:: ?(.*)|$)")
_UNCAUGHT = re.compile(r"Exception in thread \"[^\n\"]*\" ((?:[a-z]\w*\.)+\w+[^\n]*)")
_FAULT = lines_like(r"^#? +((?:SIG[A-Z]+|EXCEPTION_[A-Z_]+) \(0x[0-9a-f]+\)) at pc=")
_INTERNAL = re.compile(r"# +Internal Error \(([^\n:]+):(\d+)\)[^\n]*\n# +([^\n]*)")
_MEMORY = re.compile(r"There is insufficient memory for the Java Runtime Environment")
_NATIVE = lines_like(
    r"^(?:# )?(?:[CV] +\[([^\s+]+)\+0x[0-9a-f]+\](?: +([^\n]+)\+0x[0-9a-f]+)?(?: +\(([^\s:]+):(\d+)\))?"
    r"|C +0x[0-9a-f]+|v +~[^\n]*"
    r"|[jJ] +(?:\d+%? +)?(?:[cC][12] +)?([\w$.<>]+)\([^\n]*)$"
)
_ACCIDENTS = re.compile(
    r"NullPointer|IndexOutOf|ClassCast|Arithmetic|Assertion|ConcurrentModif|NoSuchElement|NegativeArray|ArrayStore"
    r"|IllegalState|NumberFormat|Internal|StackOverflow|OutOfMemory|MatchError|Verify|EmptyStack|Buffer(?:Und|Ov)er"
)
_SURROUNDINGS = re.compile(r"NotFound|NoSuchFile|NoClassDef|Unsatisfied|Timeout|Connect|UnknownHost|AccessDenied|Build")
_MISUSE = re.compile(rf"IllegalArgument|Unsupported|Config|Validation|Parse|Syntax|Usage|{_SURROUNDINGS.pattern}")


def read(log: Log) -> Iterator[Clue]:
    yield from _exceptions(log)
    for line, match in log.find(_FAULT):
        if fault := fault_named(match[1]):
            yield Clue(line, line, Weight.SIGNAL, fault[0], f"{fault[1]}: {match[1]}")
    for line, match in log.find(_INTERNAL):
        kind: Kind = "assertion" if match[3].startswith(("assert", "guarantee")) else "fatal-error"
        yield Clue(line, line + 1, Weight.CAUSE, kind, match[3], frame(None, match[1], match[2]), internal=True)
    for line, match in log.find(_MEMORY):
        yield Clue(line, line, Weight.CAUSE, "out-of-memory", match[0])
    stacks = list(log.stacks(_NATIVE, _native_frame, gap=1))
    yield from [stack for stack in stacks if len(stack.frames) > 1][:1] or stacks


def _exceptions(log: Log) -> Iterator[Clue]:
    """An exception counts by its last `Caused by`."""
    clues: list[Clue] = []
    previous_end = -1
    for stack in log.stacks(_FRAME, _java_frame, gap=1):
        for line in range(stack.start - 1, max(stack.start - 12, previous_end), -1):
            if thrown := _THROWN.search(log.lines[line][:500]):
                clue = replace(_exception(line, thrown[0]), end=stack.end, frames=stack.frames)
                if (stack.frames[0].function or "").startswith(("java.", "jdk.")):  # the JDK refused what it was given
                    clue = replace(clue, deliberate=bool(_SURROUNDINGS.search(thrown[1])))
                if clues and "Caused by" in log.lines[line]:
                    deliberate = clue.deliberate and bool(_SURROUNDINGS.search(thrown[1]))  # it got this far unhandled
                    clues[-1] = replace(clue, start=clues[-1].start, deliberate=deliberate)
                elif "Suppressed:" not in log.lines[line]:
                    clues.append(clue)
                break
        previous_end = stack.end
    yield from clues or (_exception(line, match[1]) for line, match in log.find(_UNCAUGHT))


def _exception(line: int, message: str) -> Clue:
    name = message.partition(":")[0]
    kinds: dict[str, Kind] = {"StackOverflow": "stack-overflow", "OutOfMemory": "out-of-memory"}
    kind: Kind = next((kind for word, kind in kinds.items() if word in name), "exception")
    deliberate = bool(_MISUSE.search(name)) and not _ACCIDENTS.search(name)
    return Clue(line, line, Weight.EXCEPTION, kind, message, deliberate=deliberate)


def _java_frame(match: re.Match[str]) -> Frame:
    return replace(frame(None, match[2] if "." in match[2] else None, match[3]), function=match[1])


def _native_frame(match: re.Match[str]) -> Frame:
    return Frame(match[5]) if match[5] else frame(match[2], match[3], match[4], match[1])
