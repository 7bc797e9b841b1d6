"""Rust's panics, overflows and backtraces, and rustc's internal errors."""

from collections.abc import Iterator

from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, frame

RULES = Rules("traces/rust")

NAME = "rust"
CUES = ("anicked", "overflow", "internal compiler error", "memory allocation of", "stack backtrace", ".rs:")

MESSAGE_LINES = 3  # of a panic, below its place
FRAME_GAP = 4  # lines
OPENING_LINES = 6  # of a numbered list, which tell whether it is a backtrace


def read(log: Log) -> Iterator[Clue]:
    """Yield the internal errors, the panics, the runtime's fatal errors and the backtraces."""
    errors = list(_internal_errors(log))
    yield from errors
    for panic in _panics(log):
        only_unwinds = errors and "Box<" in (panic.message or "")  # rustc has already said why
        if not only_unwinds:
            yield panic
    for line, _ in log.find_near(RULES["overflow"], "overflow"):
        message = "stack overflow: a thread has overflowed its stack"
        yield Clue(line, line, Weight.CAUSE, "stack-overflow", message, internal=True)
    for line, match in log.find(RULES["out_of_memory"]):
        yield Clue(line, line, Weight.CAUSE, "out-of-memory", match[0])
    for stack in log.stacks(RULES["frame"], lambda match: frame(*match.groups()[1:]), FRAME_GAP):
        if RULES["backtrace"].search(log.between(stack.start - 2, min(stack.end, stack.start + OPENING_LINES))):
            yield stack


def _internal_errors(log: Log) -> Iterator[Clue]:
    for line, match in log.find(RULES["internal_error"]):
        file, number, message = match.groups()
        site = None
        if file:
            site = frame(None, file, number)
        yield Clue(line, line, Weight.CAUSE, "panic", f"internal compiler error: {message}", site, internal=True)


def _panics(log: Log) -> Iterator[Clue]:
    for line, match in log.find(RULES["panic"]):
        file, number, rest = match.groups()
        below = [] if rest else _message_below(line, log)
        yield _panic(line, line + len(below), " ".join([rest.strip("` "), *below]), file, number)
    for line, match in (*log.find(RULES["old_panic"]), *log.find(RULES["hooked_panic"])):
        yield _panic(line, line + match[0].count("\n"), *match.groups())


def _message_below(line: int, log: Log) -> list[str]:
    message = []
    for text in log.lines[line + 1 : line + 1 + MESSAGE_LINES]:
        if RULES["after_a_message"].match(text):
            break
        message.append(text)
    return message


def _panic(start: int, end: int, message: str, file: str, line: str) -> Clue:
    words = " ".join(message.split()) or None
    return Clue(start, end, Weight.CAUSE, "panic", words, frame(None, file, line), internal=True)
