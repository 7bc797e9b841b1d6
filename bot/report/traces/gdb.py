"""gdb's backtraces, and those of systemd-coredump and Android, which number their frames the same way."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.signals import fault_named

NAME = "gdb"
CUES = ("#0", "#1", "#2", "  0x", " signal SIG")

_SIGNAL = re.compile(r"(?:received|terminated with) signal (SIG[A-Z]+), ([^\n.]*)")
_CHATTER = re.compile(r"\s*(?:[\[($`]|Using host|Starting program|Reading symbols|warning: |Core was)")
# A narrow terminal wraps a frame's arguments and place onto indented lines.
_FRAME = lines_like(
    r"^[ \t]*+#(?P<number>\d{1,9})(?: {2,}(?=[^\s0])| +0x(?:[0-9a-f]{16}|[0-9a-f]{8}) in (?=[^\n]* \()"
    r"| (?=[^\s0][^\n]* \((?:\)|\w+=|$))"
    r"| +(?=<signal handler))([^\n]+(?:\n {2,6}(?:at |from |[\w#@]+=|\()[^\n]*){0,12})"
)
_STOP = re.compile(r"(?:0x[0-9a-f]+ in )?(\S[^\n]* \([^\n]*\) (?:at \S+:\d+|from \S+))$|0x[0-9a-f]+ in ([^\n]+ \(\))$")
_PLACE = re.compile(r"\)\s+(?:at ((?:[A-Za-z]:)?[^:\n]{1,400}):(\d+)|from (\S+))$")
_ARGUMENTS = re.compile(r" \((?:\)|[\w#@]+=|\s|\.\.\.)")
_COREDUMP = lines_like(
    r"^[ \t]*+#(?P<number>\d{1,9}) +0x[0-9a-f]{16} (\S+) \(([^\s+]+(?:\+\+[^\s+]*)?)(?: \+ 0x[0-9a-f]+)?\)$"
)
_ANDROID = lines_like(
    r"#(?P<number>\d\d)  ?pc (?:0x)?[0-9a-f]{8,16} +(\S+)(?: \(offset \w+\))?(?: \((?!BuildId)([^\n]+)\+\d+\))?"
)
_CRASHED_THREAD = re.compile(r"\[(?:Switching to|Current thread is \d+ \()\s?(Thread 0x[0-9a-f]+)")


def read(log: Log) -> Iterator[Clue]:
    stacks = [stack for stack in log.stacks(_FRAME, lambda match: _frame(match[2]), gap=60) if _is_gdb(log, stack)]
    for line, match in log.find(_SIGNAL):
        if fault := fault_named(match[1]):
            stop = next(filter(None, (_STOP.match(log.line(line + step)) for step in (1, 2, 3))), None)
            frames = (_frame(stop[1] or stop[2]),) if stop and not stacks else ()
            message = f"{match[2]} ({match[1]})"
            last_words = "" if log.line(line - 1) else log.line(line - 2)
            if fault[0] == "abort" and last_words and not _CHATTER.match(last_words):
                message += f" after: {last_words}"
            yield Clue(line, line, Weight.SIGNAL, fault[0], message, frames=frames)
    yield from _crashed_only(log, stacks)
    yield from list(log.stacks(_COREDUMP, lambda match: frame(match[2].replace("n/a", ""), module=match[3])))[:1]
    yield from log.stacks(_ANDROID, lambda match: frame(match[3], module=match[2]))


def _is_gdb(log: Log, stack: Clue) -> bool:
    """A sanitizer's frames begin alike, but end in `FILE:LINE` or `(MODULE+0x1f)` without gdb's "at" or "from"."""
    first = log.between(stack.start, min(stack.start + 3, stack.end))
    return bool(re.search(r"\s(?:at \S+:\d+|from \S+|\(\)|\(\w+=.*)$", first, re.MULTILINE))


def _crashed_only(log: Log, stacks: list[Clue]) -> list[Clue]:
    """Of `thread apply all bt`, the thread that took the signal; it is the first one unless gdb says otherwise."""
    threads = {
        stack: log.line(stack.start - 1) for stack in stacks if re.match(r"Thread \d+ \(", log.line(stack.start - 1))
    }
    named = _CRASHED_THREAD.search(log.text)
    wanted = named[1] if named else "Thread 1 ("
    crashed = [stack for stack, heading in threads.items() if wanted in heading] or list(threads)
    first = min((stack.start for stack in threads), default=0)
    # The stop's frame #0, printed alone before the backtrace, adds nothing.
    plain = [stack for stack in stacks if stack not in threads and (len(stack.frames) > 1 or len(stacks) == 1)]
    return plain + [replace(stack, start=first) for stack in crashed[:1]] or stacks[:1]


def _frame(text: str) -> Frame:
    if text.startswith("<signal handler"):
        return Frame("<signal handler called>")
    place = _PLACE.search(text)
    arguments = _ARGUMENTS.search(text)
    symbol = text[: arguments.start()] if arguments else text[: place.start() + 1] if place else text
    if re.match(r"[\w.-]+!", symbol):  # on Windows, the nearest export of that module
        symbol = ""
    return frame(symbol, *(place.groups() if place else ()))
