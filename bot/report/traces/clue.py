"""What a trace format's reader is given, and what it hands back."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate, islice
from typing import cast

from bot.model.crash import Frame, Kind
from bot.report.crash.symbols import function_name
from bot.report.rules import Rules

MAX_FRAMES = 200  # of one stack; the innermost are kept
MAX_CLUES = 200  # of one sort in one text; a log that repeats itself says nothing new after these
MAX_CUED_LINES = 10 * MAX_CLUES
MAX_DIGITS = 9

# No function is this long, so a name with such an offset is only the nearest one that a stripped module exports.
FAR_OFFSET, IMPOSSIBLE_OFFSET = 0xC000, 0x20000
STRIPPED_SHARE = 1 / 4  # of a module's named frames that must be far for all of its names to be doubted

_UNKNOWN_FILES = ("??", "???", "<unknown>", "<null>", "")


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
    """A message, a signal or a stack that some lines of a log show."""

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
    """Text that can be searched as a whole, and whose matches are told by line."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.text = "\n".join(lines)
        self._starts = list(accumulate((len(line) + 1 for line in lines), initial=0))

    def holds_any(self, cues: Sequence[str]) -> bool:
        """Tell whether the text holds one of these strings."""
        for cue in cues:  # noqa: SIM110 - each log meets a hundred cues, and `any` takes a third longer
            if cue in self.text:
                return True
        return False

    def find(self, pattern: re.Pattern[str], limit: int | None = MAX_CLUES) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield each match, with the number of the line on which it starts."""
        for match in islice(pattern.finditer(self.text), limit):
            yield bisect_right(self._starts, match.start()) - 1, match

    def find_near(self, pattern: re.Pattern[str], *cues: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield the first match in each line that holds a cue. This is for patterns that are slow to look for."""
        numbers: set[int] = set()
        for cue in cues:
            if cue not in self.text:  # as for most cues; this is quicker to ask than where it is
                continue
            position = self.text.find(cue)
            while position >= 0 and len(numbers) < MAX_CUED_LINES:
                number = bisect_right(self._starts, position) - 1
                numbers.add(number)
                position = self.text.find(cue, self._starts[number + 1])
        for number in sorted(numbers):
            if match := pattern.search(self.lines[number]):
                yield number, match

    def line(self, number: int) -> str:
        """Return a line, or an empty string for one beyond either end."""
        if 0 <= number < len(self.lines):
            return self.lines[number]
        return ""

    def between(self, start: int, end: int) -> str:
        """Return the lines from `start` to `end`, both included."""
        return "\n".join(self.lines[max(start, 0) : end + 1])

    def stacks(self, pattern: re.Pattern[str], parse: Callable[[re.Match[str]], Frame], gap: int = 3) -> Iterator[Clue]:
        """Yield a stack for each run of frame lines that are at most `gap` lines apart."""
        for start, end, matches in self.runs(pattern, gap):
            yield Clue(start, end, frames=tuple(map(parse, matches)))

    def runs(self, pattern: re.Pattern[str], gap: int = 3) -> Iterator[tuple[int, int, list[re.Match[str]]]]:
        """Yield each run's first line, last line and matches. Where the group `number` falls, a new run begins."""
        return islice(self._runs(pattern, gap), MAX_CLUES)

    def _runs(self, pattern: re.Pattern[str], gap: int) -> Iterator[tuple[int, int, list[re.Match[str]]]]:
        run: list[re.Match[str]] = []
        start = end = previous = 0
        is_numbered = "number" in pattern.groupindex
        for line, match in self.find(pattern, None):
            number = int(match["number"]) if is_numbered else previous + 1
            starts_again = number < previous or number == 0
            if run and (line - end > gap or starts_again):
                yield start, end, run
                run = []
            if not run:
                start = line
            if len(run) < MAX_FRAMES:
                run.append(match)
            end, previous = line + match[0].count("\n"), number
        if run:
            yield start, end, run


def number_in(digits: str | None) -> int | None:
    """Return a line's number or an offset, or None where a tool printed none or 0."""
    return int((digits or "0")[:MAX_DIGITS]) or None


def frame(
    symbol: str | None = None, file: str | None = None, line: str | None = None, module: str | None = None
) -> Frame:
    """Make a frame of native code from the pieces that a tool printed."""
    if file in _UNKNOWN_FILES:
        file = line = None
    function = None
    if symbol:
        function = function_name(symbol)
    return Frame(function, file, number_in(line), module or None)


def classify_kind(rules: Rules, text: str, default: Kind) -> Kind:
    """Return the kind of the first rule `kind.NAME` that is found in a message."""
    return cast(Kind, rules.classify("kind", text) or default)


def without_nearest_exports(frames: Sequence[Frame], offsets: Sequence[int]) -> tuple[Frame, ...]:
    """Drop the names that are only the nearest exports, as the frames' offsets from those names show."""
    far = [frame.module for frame, offset in zip(frames, offsets, strict=True) if offset > FAR_OFFSET]
    named = [frame.module for frame in frames if frame.function]
    stripped = {module for module in set(far) if far.count(module) >= STRIPPED_SHARE * named.count(module)}
    result = []
    for found, offset in zip(frames, offsets, strict=True):
        is_misnamed = not found.file and (found.module in stripped or offset > IMPOSSIBLE_OFFSET)
        result.append(replace(found, function=None) if is_misnamed else found)
    return tuple(result)
