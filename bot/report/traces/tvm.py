"""TVM's segfault handler, and the C++ frames that it puts inside Python exceptions."""

from collections.abc import Iterator
from dataclasses import dataclass

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import MAX_FRAMES, Clue, Log, Weight, frame

RULES = Rules("traces/tvm")

NAME = "tvm"
CUES = ("Segfault encountered", "tvm::", "[bt] (", "TVM")

MAX_NUMBERED_LINES = 20 * MAX_FRAMES
FRAME_GAP = 2  # lines


@dataclass
class _NumberedStack:
    start: int
    end: int
    frames: dict[int, Frame]


def read(log: Log) -> Iterator[Clue]:
    """Yield the segfaults with their frames, and the numbered stacks."""
    end = -1
    for start, _ in log.find(RULES["segfault"]):
        if start <= end:
            continue
        end, frames = start, []
        while match := RULES["ffi_frame"].match(log.line(end + 1)):
            end += 1
            frames.append(frame(match[3], match[1], match[2]))
        yield Clue(start, end, Weight.SIGNAL, "segfault", "Segmentation fault", frames=tuple(frames[:MAX_FRAMES]))
    for stack in _numbered_stacks(log):
        innermost = sorted(stack.frames)[:MAX_FRAMES]  # frame 0, whether it is printed first or last
        yield Clue(stack.start, stack.end, frames=tuple(stack.frames[number] for number in innermost))


def _numbered_stacks(log: Log) -> list[_NumberedStack]:
    stacks: list[_NumberedStack] = []
    for line, match in log.find(RULES["numbered_frame"], MAX_NUMBERED_LINES):
        number, symbol, file, file_line = match.groups()
        goes_on = stacks and line - stacks[-1].end <= FRAME_GAP and int(number) not in stacks[-1].frames
        if not goes_on:
            if not (symbol.startswith("tvm::") or RULES["heading"].search(log.line(line - 1))):
                continue
            stacks.append(_NumberedStack(line, line, {}))
        stacks[-1].frames[int(number)] = frame(symbol, file, file_line)
        stacks[-1].end = line + bool(file)
    return stacks
