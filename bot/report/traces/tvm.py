"""TVM's segfault handler, and the C++ frames that it puts inside Python exceptions."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame
from bot.report.traces.clue import MAX_FRAMES, Clue, Log, Weight, frame, lines_like

NAME = "tvm"
CUES = ("Segfault encountered", "tvm::", "[bt] (", "TVM")

_SEGFAULT = re.compile(r"!!! (?:TVM FFI encountered a Segfault|Segfault encountered) !!!")
_FFI_FRAME = re.compile(r"\s*File \"([^\"]*)\", line (\d+), in (.*)")
_NUMBERED = lines_like(
    r"^(?:E(?= ))?[ \t]*+(\d{1,4}): (?!0x[0-9a-f]+ )([^\n]+)(?:\n(?:E(?= ))?[ \t]*+at ([^\n]+):(\d+)$)?"
)
_HEADING = re.compile(r"Traceback \(most recent call last\):$|Stack trace:$")


def read(log: Log) -> Iterator[Clue]:
    end = -1
    for start, _ in log.find(_SEGFAULT):
        if start > end:
            end, frames = start, []
            while match := _FFI_FRAME.match(log.line(end + 1)):
                end += 1
                frames.append(frame(match[3], match[1], match[2]))
            yield Clue(start, end, Weight.SIGNAL, "segfault", "Segmentation fault", frames=tuple(frames[:MAX_FRAMES]))
    yield from _numbered_stacks(log)


def _numbered_stacks(log: Log) -> Iterator[Clue]:
    """Frame 0 is the innermost, whether it is printed first or last."""
    runs: list[tuple[int, int, dict[int, Frame]]] = []
    for line, match in log.find(_NUMBERED, 20 * MAX_FRAMES):
        if runs and line - runs[-1][1] <= 2 and int(match[1]) not in runs[-1][2]:
            start, _, frames = runs.pop()
        elif _HEADING.search(log.line(line - 1)) or match[2].startswith("tvm::"):
            start, frames = line, {}
        else:
            continue
        frames[int(match[1])] = frame(match[2], match[3], match[4])
        runs.append((start, line + bool(match[3]), frames))
    for start, end, frames in runs:
        yield Clue(start, end, frames=tuple(frames[number] for number in sorted(frames)[:MAX_FRAMES]))
