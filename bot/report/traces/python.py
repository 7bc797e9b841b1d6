"""Python tracebacks: plain, chained and grouped, and as IPython, pytest and Rich print them."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.traces.clue import MAX_FRAMES, Clue, Log, Weight, frame, lines_like
from bot.report.traces.places import source_place
from bot.report.traces.python_errors import exception_clue

NAME = "python"
CUES = ("Traceback", 'File "', "Error", "Exception", "\nE  ", "INTERNAL ERROR", "Compiler crash")

_MARGIN = r"^[ \t]*+(?>(?:(?:[|│]|E(?=[ ])|INTERNALERROR>)[ \t]*+)*)"
_PATH = r"(?:[A-Za-z]:)?[^\s:\"]{1,400}+(?<=\.py|pyx|pxi)"
_LINE = lines_like(
    rf"""(?x){_MARGIN}(?:
        File[ ]"(?P<file>[^\n"]+)",[ ]line[ ](?P<line>\d+),[ ]in[ ](?P<function>[^\n]+)
      | (?:File[ ](?P<file1>[^\n"]{{1,400}}?):(?=\d)|(?:Cell|Input)[ ]In[ ]?\[\d+\](?:,[ ]line[ ])?)
        (?P<line1>\d+)?(?:,[ ]in[ ](?P<function1>[^\n(]+)[^\n]*)?$
      | (?P<file2>{_PATH}|<ipython-input[^>\n]+>)(?::(?P<line2>\d+):?)?
        [ ]in[ ](?P<function2>[\w.<>]+)(?:\([^\n]*|[ │]*)$
      | (?P<file3>{_PATH}):(?P<line3>\d+):(?:[ ](?P<raised>[A-Z]\w+|error))?$
      | (?P<error>(?>(?:[A-Za-z_][\w<>]*+\.)*)(?:[A-Z_]\w*+|(?<=\.)error))(?P<detail>:[ ][^\n]*|:?$)
    )"""
)
_ERROR_NAME = re.compile(
    r"(?:Error|Exception|Interrupt|Exit|Iteration|Warning|Group|Fault|Crash|Failure|Failed|Invalid|Panic)$"
)
_SURE = re.compile(r"PanicException|InternalError|InternalException|SystemError|CompilerCrash")
_BANNER = re.compile(r"error: INTERNAL ERROR|Compiler crash in |INTERNAL ERROR: maximum semantic")
_CHAINED = re.compile(r"direct cause of the following|During handling of the above")
_USAGE_ERROR = re.compile(r"(?:Value|Type|Key|Attribute|Index|Import|FileNotFound)Error")
_THROWN_AT = re.compile(r"\s*File \"[^\"]+\", line \d+")  # TVM's C++ place, without a function
_ARROW = re.compile(r"[\s│]*(?:-*>|❱) *(\d+) [│ ]*(.*)")


def read(log: Log) -> Iterator[Clue]:
    banners = [line for line, _ in log.find_near(_BANNER, "INTERNAL ERROR", "Compiler crash")]
    clues: list[Clue] = []
    for clue in _tracebacks(log):
        last = clues[-1] if clues else None
        between = log.between(last.end + 1, clue.start) if last and clue.start - last.end < 60 else ""
        if last and "+---------------- 1 ---" in between:  # nobody raises a group to tell the caller off
            clues[-1] = replace(clue, start=last.start, deliberate=False)
        elif last and _CHAINED.search(between):
            clues[-1] = _of_chain(last, clue)
        elif not re.search(r"\+---------------- \d+ ---", between):
            clues.append(clue)
    for clue in clues:
        yield replace(clue, internal=True, deliberate=False) if banners else clue
    for line in banners:
        yield Clue(
            line,
            line,
            Weight.STATUS,
            "exception",
            log.lines[line].rpartition("error: ")[2].partition(" -- ")[0],
            internal=True,
        )


def _of_chain(first: Clue, then: Clue) -> Clue:
    """The last exception counts, unless it only relays or wraps an earlier accident that has a place of its own."""
    wraps = then.deliberate and not first.deliberate
    handled_on_the_spot = len(first.frames) <= 1
    reworded = _class_of(first) == _class_of(then)  # as in `raise KeyError(key) from error`
    relayed = first.message == then.message and not then.deliberate  # from a pool's worker
    if relayed or (wraps and not (handled_on_the_spot or reworded)):
        return replace(first, end=then.end, internal=first.internal or then.internal)
    usage_error = bool(_USAGE_ERROR.match(_class_of(then)))
    return replace(then, start=first.start, deliberate=then.deliberate and (not wraps or usage_error))


def _class_of(clue: Clue) -> str:
    return (clue.message or "").partition(":")[0]


def _tracebacks(log: Log) -> Iterator[Clue]:
    frames: deque[Frame] = deque(maxlen=MAX_FRAMES)
    start = last = 0
    source = ""  # the innermost frame's line of code
    pytest_error: tuple[int, str] | None = None  # in pytest's long form the innermost place follows the error
    for line, match in log.find(_LINE, None):
        if frames and line - last > 150:
            frames.clear()
        if not (error := match["error"]):
            start, last = start if frames else line, line
            found, source = _frame(log, line, match)
            frames.append(found)
            if match["raised"] and pytest_error:
                yield exception_clue(
                    min(start, pytest_error[0]), line, pytest_error[1], tuple(reversed(frames)), source
                )
                frames.clear()
            pytest_error = None
            continue
        message = error + (match["detail"] if len(match["detail"]) > 2 else "")
        in_place = (line - last <= 4 and not match[0][0].isspace()) or (match[0].startswith("E ") and "." in error)
        named = _ERROR_NAME.search(error) or (frames and in_place and ("." in error or match["detail"]))
        if not named or (pytest_error and line - pytest_error[0] < 3):
            continue
        if message.endswith("Traceback (most recent call last):"):  # TVM's C++ frames, then the error again
            last = line
        elif match[0].startswith("E ") and _place_follows(log, line):
            pytest_error = pytest_error or (line, message)
        elif frames:
            if message.endswith(" raised:"):  # a wrapper's first line; what it wraps comes next
                message = f"{message} {log.line(line + 1).strip()}"
            clue = exception_clue(start, line, message, tuple(reversed(frames)), source if line > last + 1 else "")
            thrown_at = _THROWN_AT.fullmatch(log.line(line - 1))
            yield replace(clue, site=source_place(thrown_at[0])) if thrown_at else clue
            frames.clear()
        elif _SURE.search(error) and match["detail"]:
            yield exception_clue(line, line, message, (), "")


def _place_follows(log: Log, line: int) -> bool:
    after = next((text for text in log.lines[line : line + 300] if text and not text.startswith("E")), "")
    return bool(re.match(rf"{_PATH}:\d+: (?:[A-Z]\w+|error)$", after))


def _frame(log: Log, line: int, match: re.Match[str]) -> tuple[Frame, str]:
    """The frame, and the line of code that it was running."""
    if match["file3"]:  # pytest prints the function's source above its place
        above = log.lines[max(line - 150, 0) : line][::-1]
        above = above[: next((place for place, text in enumerate(above) if text.startswith(("_ _ _", "___"))), 150)]
        definitions = [defined for text in above if (defined := re.match(r" {4}(?:async )?def (\w+)", text))]
        source = next((text[1:] for text in above if text.startswith("> ")), "")
        return Frame(
            definitions[-1][1] if definitions else None, match["file3"], int(match["line3"][:9])
        ), source.strip()
    file = match["file"] or match["file1"] or match["file2"] or "<cell>"
    function = (match["function"] or match["function1"] or match["function2"] or "<module>").strip()
    number, source = match["line"] or match["line1"] or match["line2"], log.line(line + 1)
    if not match["file"] and (arrow := next(filter(None, map(_ARROW.match, log.lines[line + 1 : line + 12])), None)):
        number, source = number or arrow[1], arrow[2]
    found = frame(function, file, number)
    native = not re.search(r"\.(?:py|pyx|pxi)$|^<", file) and not function.startswith("<")
    return found if native else replace(found, function=function), source.lstrip("E| \t")
