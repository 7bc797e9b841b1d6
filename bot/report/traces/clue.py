"""What a trace format's reader is given and what it hands back."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate, islice

from bot.model.crash import Frame, Kind
from bot.report.crash.symbols import function_name

MAX_FRAMES = 200  # of one stack; the innermost are kept
MAX_CLUES = 200  # of one sort in one text; a log that repeats itself says nothing new after these


class Weight(IntEnum):
    """How much a clue says of why the program died. Among clues to one crash the heaviest names it."""

    STACK = 0  # frames alone
    BANNER = 1  # a crash handler ran
    STATUS = 2  # an exit status, or the shell's word for it
    SIGNAL = 3
    EXCEPTION = 4
    CAUSE = 5  # the failed check, the panic, the sanitizer's finding


@dataclass(frozen=True)
class Clue:
    start: int  # line numbers in the log
    end: int
    weight: Weight = Weight.STACK
    kind: Kind | None = None
    message: str | None = None
    site: Frame | None = None  # where the message says that it failed
    frames: tuple[Frame, ...] = ()  # innermost first
    internal: bool = False  # the tool calls it a bug of its own
    deliberate: bool = False  # an error raised on purpose, or one of the surroundings
    format: str = ""
    ambiguous: bool = False  # an exit status that may as well be the program's own error code


class Log:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.text = "\n".join(lines)
        self._starts = list(accumulate((len(line) + 1 for line in lines), initial=0))

    def find(self, pattern: re.Pattern[str], limit: int | None = MAX_CLUES) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match, with the number of the line on which it starts."""
        for match in islice(pattern.finditer(self.text), limit):
            yield bisect_right(self._starts, match.start()) - 1, match

    def find_near(self, pattern: re.Pattern[str], *cues: str) -> Iterator[tuple[int, re.Match[str]]]:
        """As `find`, for a pattern that is slow to look for: only lines that hold a cue are tried."""
        numbers: set[int] = set()
        for cue in cues:
            position = self.text.find(cue)
            while position >= 0 and len(numbers) < 10 * MAX_CLUES:
                number = bisect_right(self._starts, position) - 1
                numbers.add(number)
                position = self.text.find(cue, self._starts[number + 1])
        return ((number, match) for number in sorted(numbers) if (match := pattern.search(self.lines[number])))

    def line(self, number: int) -> str:
        return self.lines[number] if 0 <= number < len(self.lines) else ""

    def between(self, start: int, end: int) -> str:
        return "\n".join(self.lines[max(start, 0) : end + 1])

    def stacks(self, pattern: re.Pattern[str], parse: Callable[[re.Match[str]], Frame], gap: int = 3) -> Iterator[Clue]:
        """Runs of frame lines at most `gap` apart. Where the group `number` falls back, a new stack begins."""
        run: list[re.Match[str]] = []
        start = end = previous = count = 0
        numbered = "number" in pattern.groupindex
        for line, match in self.find(pattern, None):
            number = int(match["number"]) if numbered else 0
            if run and (line - end > gap or number < previous or (numbered and number == previous == 0)):
                yield Clue(start, end, frames=tuple(map(parse, run)))
                run, count = [], count + 1
                if count == MAX_CLUES:
                    return
            start, end, previous = start if run else line, line + match[0].count("\n"), number
            if len(run) < MAX_FRAMES:
                run.append(match)
        if run:
            yield Clue(start, end, frames=tuple(map(parse, run)))


def lines_like(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def frame(
    symbol: str | None = None, file: str | None = None, line: str | None = None, module: str | None = None
) -> Frame:
    """A frame of native code, from the pieces that a tool printed."""
    if file in ("??", "???", "<unknown>", "<null>", ""):
        file = line = None
    return Frame(function_name(symbol) if symbol else None, file, int((line or "0")[:9]) or None, module or None)


def without_nearest_exports(frames: list[Frame], offsets: list[int]) -> tuple[Frame, ...]:
    """Drops the names in a stripped module. No function is long enough for such offsets from its start."""
    far = [frame.module for frame, offset in zip(frames, offsets, strict=True) if offset > 0xC000]
    named = [frame.module for frame in frames if frame.function]
    stripped = {module for module in set(far) if far.count(module) * 4 >= named.count(module)}
    return tuple(
        replace(frame, function=None) if not frame.file and (frame.module in stripped or offset > 0x20000) else frame
        for frame, offset in zip(frames, offsets, strict=True)
    )
