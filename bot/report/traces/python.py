"""Python tracebacks: plain, chained and grouped, and as IPython, pytest and Rich print them."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import MAX_FRAMES, Clue, Log, Weight, frame, number_in
from bot.report.traces.native import source_place
from bot.report.traces.python_errors import exception_clue

RULES = Rules("traces/python")

NAME = "python"
CUES = ("Traceback", 'File "', "Error", "Exception", "\nE  ", "INTERNAL ERROR", "Compiler crash")

MAX_LINES_IN_A_CHAIN = 60  # between two tracebacks that belong together
MAX_LINES_TO_FRAME = 150  # between two frames; pytest prints each function's source
MAX_LINES_TO_ERROR = 4  # below the last frame, for an error whose name does not sound like one
MAX_ERROR_LINES = 300  # of pytest's, before the place
MAX_LINES_READ = 20_000  # that look like a frame or an error
EXCERPT_LINES = 11  # of source that IPython and Rich show below a frame
PYTEST_MESSAGE_LINES = 3

_FIRST_OF_A_GROUP = "+---------------- 1 ---"


def read(log: Log) -> Iterator[Clue]:
    """Yield each exception that escaped, and the banners by which a tool calls one its own bug."""
    banners = [line for line, _ in log.find_near(RULES["banner"], "INTERNAL ERROR", "Compiler crash")]
    for clue in _outermost(_TracebackReader(log).read(), log):
        yield replace(clue, internal=True, deliberate=False) if banners else clue
    for line in banners:
        message = log.lines[line].rpartition("error: ")[2].partition(" -- ")[0]
        yield Clue(line, line, Weight.STATUS, "exception", message, internal=True)


def _outermost(tracebacks: Sequence[Clue], log: Log) -> list[Clue]:
    """Make one clue of each chain of exceptions, and of each group."""
    clues = list(tracebacks[:1])
    for clue in tracebacks[1:]:
        last, between = clues[-1], ""
        if clue.start - last.end < MAX_LINES_IN_A_CHAIN:
            between = log.between(last.end + 1, clue.start)
        if _FIRST_OF_A_GROUP in between:  # nobody raises a group to tell the caller off
            clues[-1] = replace(clue, start=last.start, deliberate=False)
        elif RULES["chained"].search(between):
            clues[-1] = _of_a_chain(last, clue)
        elif not RULES["member_of_a_group"].search(between):
            clues.append(clue)
    return clues


def _of_a_chain(first: Clue, then: Clue) -> Clue:
    """Return the last exception, unless it only relays or wraps an earlier accident that has a place of its own."""
    wraps = then.deliberate and not first.deliberate
    was_handled_on_the_spot = len(first.frames) <= 1
    is_reworded = _class_of(first) == _class_of(then)  # as in `raise KeyError(key) from error`
    is_relayed = first.message == then.message and not then.deliberate  # from a pool's worker
    hides_the_accident = wraps and not (was_handled_on_the_spot or is_reworded)
    if is_relayed or hides_the_accident:
        return replace(first, end=then.end, internal=first.internal or then.internal)
    if wraps and not RULES["usage_error"].match(_class_of(then)):
        return replace(then, start=first.start, deliberate=False)
    return replace(then, start=first.start)


def _class_of(clue: Clue) -> str:
    return (clue.message or "").partition(":")[0]


class _TracebackReader:
    """Collects frames until a line names their exception."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.clues: list[Clue] = []
        self.frames: deque[Frame] = deque(maxlen=MAX_FRAMES)  # innermost first
        self.start = self.last = 0  # the lines of the outermost and the innermost frame
        self.source = ""  # the innermost frame's line of code
        self.pytest_error: tuple[int, str] | None = None  # in pytest's long form the innermost place follows it

    def read(self) -> list[Clue]:
        """List the tracebacks in the log."""
        for line, match in self.log.find(RULES["frame_or_error"], MAX_LINES_READ):
            if line - self.last > MAX_LINES_TO_FRAME:
                self.frames.clear()
            if not match["error"]:
                self._read_frame(line, match)
            elif self._is_an_error(line, match):
                self._read_error(line, match)
        return self.clues

    def _read_frame(self, line: int, match: re.Match[str]) -> None:
        if not self.frames:
            self.start = line
        self.last = line
        found, self.source = _pytest_frame(self.log, line, match) if match["file3"] else _frame(self.log, line, match)
        self.frames.appendleft(found)
        if match["raised"] and self.pytest_error:
            error_line, message = self.pytest_error
            self.start = min(self.start, error_line)
            self._finish(line, message, self.source)
        self.pytest_error = None

    def _is_an_error(self, line: int, match: re.Match[str]) -> bool:
        if self.pytest_error and line - self.pytest_error[0] < PYTEST_MESSAGE_LINES:
            return False
        if RULES["error_name"].search(match["error"]):
            return True
        is_qualified = "." in match["error"]
        follows_the_frames = line - self.last <= MAX_LINES_TO_ERROR and not match[0][0].isspace()
        is_in_place = follows_the_frames or (match[0].startswith("E ") and is_qualified)
        looks_like_one = is_qualified or bool(match["detail"])
        return bool(self.frames) and is_in_place and looks_like_one

    def _read_error(self, line: int, match: re.Match[str]) -> None:
        message = match["error"]
        if match["detail"] != ":":
            message += match["detail"]
        if message.endswith("Traceback (most recent call last):"):  # TVM's C++ frames, then the error again
            self.last = line
        elif match[0].startswith("E ") and self._place_follows(line):
            self.pytest_error = self.pytest_error or (line, message)
        elif self.frames:
            self._finish(line, message, self.source if line > self.last + 1 else "")
        elif match["detail"] and RULES["surely_a_bug"].search(match["error"]):
            self.clues.append(exception_clue(line, line, message, (), ""))

    def _place_follows(self, line: int) -> bool:
        below = (text for text in self.log.lines[line : line + MAX_ERROR_LINES] if text[:1] not in ("", "E"))
        return bool(RULES["pytest_place"].match(next(below, "")))

    def _finish(self, line: int, message: str, source: str) -> None:
        if message.endswith(" raised:"):  # a wrapper's first line; what it wraps comes next
            message = f"{message} {self.log.line(line + 1).strip()}"
        clue = exception_clue(self.start, line, message, tuple(self.frames), source)
        if thrown_at := RULES["thrown_at"].fullmatch(self.log.line(line - 1)):
            clue = replace(clue, site=source_place(thrown_at[0]))
        self.clues.append(clue)
        self.frames.clear()


def _pytest_frame(log: Log, line: int, match: re.Match[str]) -> tuple[Frame, str]:
    """Return a frame and its line of code. pytest prints the function's source above its place."""
    function, source = None, ""
    for text in reversed(log.lines[max(line - MAX_LINES_TO_FRAME, 0) : line]):
        if text.startswith(("_ _ _", "___")):
            break
        if text.startswith("> ") and not source:
            source = text[1:].strip()
        elif "def " in text and (definition := RULES["pytest_definition"].match(text)):
            function = definition[1]
    return Frame(function, match["file3"], number_in(match["line3"])), source


def _frame(log: Log, line: int, match: re.Match[str]) -> tuple[Frame, str]:
    """Return a frame and its line of code."""
    file = _any_group(match, "file") or "<cell>"
    function = (_any_group(match, "function") or "<module>").strip()
    number, source = _any_group(match, "line"), log.line(line + 1)
    excerpt = () if match["file"] else log.lines[line + 1 : line + 1 + EXCERPT_LINES]
    if marked := next(filter(None, map(RULES["marked_line"].match, excerpt)), None):
        number, source = number or marked[1], marked[2]
    found = frame(function, file, number)
    if RULES["python_file"].search(file) or function.startswith("<"):
        found = replace(found, function=function)
    return found, source.lstrip("E| \t")


def _any_group(match: re.Match[str], name: str) -> str | None:
    """Return a part of a frame, from whichever row of the rule matched."""
    return match[name] or match[f"{name}1"] or match[f"{name}2"]
