"""gdb's backtraces, and those of systemd-coredump and Android, which number their frames the same way."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, frame
from bot.report.traces.signals import fault_named

RULES = Rules("traces/gdb")

NAME = "gdb"
CUES = ("#0", "#1", "#2", "  0x", " signal SIG")

LOCALS_LINES = 60  # that `bt full` may print between two frames
STOP_LINES = 3  # below a signal, within which gdb says where it stopped


def read(log: Log) -> Iterator[Clue]:
    """Yield the signals, and the stack of the thread that took each."""
    numbered = log.stacks(RULES["frame"], lambda match: _frame(match[2]), LOCALS_LINES)
    stacks = [stack for stack in numbered if _is_gdbs(log, stack)]
    for line, match in log.find(RULES["signal"]):
        if fault := fault_named(match[1]):
            message = f"{match[2]} ({match[1]})"
            if fault[0] == "abort" and (last_words := _last_words(log, line)):
                message += f" after: {last_words}"
            yield Clue(line, line, Weight.SIGNAL, fault[0], message, frames=() if stacks else _stop(log, line))
    yield from _crashed_threads(log, stacks)
    yield from list(log.stacks(RULES["coredump_frame"], _coredump_frame))[:1]
    if " pc " in log.text:
        yield from log.stacks(RULES["android_frame"], lambda match: frame(match[3], module=match[2]))


def _is_gdbs(log: Log, stack: Clue) -> bool:
    """Tell gdb's frames from a sanitizer's, which begin alike but end without gdb's "at" or "from"."""
    return bool(RULES["end_of_a_frame"].search(log.between(stack.start, min(stack.start + 3, stack.end))))


def _last_words(log: Log, signal_line: int) -> str:
    """Return what the program printed last. gdb leaves a blank line between that and the signal."""
    words = log.line(signal_line - 2)
    is_gdbs = log.line(signal_line - 1) or RULES["chatter"].match(words)
    if is_gdbs:
        return ""
    return words


def _stop(log: Log, signal_line: int) -> tuple[Frame, ...]:
    for line in range(signal_line + 1, signal_line + 1 + STOP_LINES):
        if stop := RULES["stop"].match(log.line(line)):
            return (_frame(stop[1] or stop[2]),)
    return ()


def _crashed_threads(log: Log, stacks: list[Clue]) -> list[Clue]:
    """Drop the idle threads of `thread apply all bt`. The first thread took the signal, unless gdb says otherwise."""
    threads = [stack for stack in stacks if RULES["thread_heading"].match(log.line(stack.start - 1))]
    plain = [stack for stack in stacks if stack not in threads]
    if len(stacks) > 1:  # the stop's frame #0, printed alone before the backtrace, adds nothing
        plain = [stack for stack in plain if len(stack.frames) > 1]
    if not threads:
        return plain or stacks[:1]
    named = RULES["current_thread"].search(log.text)
    heading = named[1] if named else "Thread 1 ("
    crashed = next((stack for stack in threads if heading in log.line(stack.start - 1)), threads[0])
    return [*plain, replace(crashed, start=threads[0].start)]


def _frame(text: str) -> Frame:
    if text.startswith("<signal handler"):
        return Frame("<signal handler called>")
    place = RULES["place"].search(text)
    symbol = text
    if arguments := RULES["arguments"].search(text):
        symbol = text[: arguments.start()]
    elif place:
        symbol = text[: place.start() + 1]
    if RULES["nearest_export"].match(symbol):
        symbol = ""
    if place:
        return frame(symbol, *place.groups())
    return frame(symbol)


def _coredump_frame(match: re.Match[str]) -> Frame:
    return frame(match[2].replace("n/a", ""), module=match[3])
