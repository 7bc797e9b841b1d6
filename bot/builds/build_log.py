"""A build's output: kept whole in a file, and read for its progress and its first error."""

import re
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from bot.model.case import Watcher
from bot.model.problems import ProblemKind, UnavailableError

QUOTED_LINES = 25
_LINES_BEFORE_AN_ERROR = 2
_LINE_CHARACTERS = 300
_REPORT_SECONDS = 1
_MINUTE = 60

_STEPS_DONE = re.compile(rb"^\[(\d{1,6})/(\d{1,6})\] ", re.MULTILINE)  # Ninja
_PERCENT_DONE = re.compile(rb"^\[ {0,2}(\d{1,3})%\] ", re.MULTILINE)  # CMake's Makefiles
_ONE_STEP = re.compile(rb"^ {0,4}(?:Compiling|CC|CXX) | -c ", re.MULTILINE)  # Cargo, quiet Makefiles, plain ones
_CACHE_COUNTER = re.compile(r"^ {0,9}(\d+) (direct_cache_hit|preprocessed_cache_hit|cache_miss)$", re.MULTILINE)
_ERRORS = (
    r"(?:^|[: ])(?:fatal )?error(?:\[\w+\])?: ",  # compilers, Cargo, configure, pip
    r"^CMake Error",
    r"\bERROR: |^Error: ",  # Meson, and scripts
    r": undefined reference to |ld: cannot find ",
    r"^(?!-- |[Cc]hecking |Run-time |Program ).*: (?:command )?not found$",  # the shell, and no probe for a feature
    r"^g?make(?:\[\d+\])?: (?:\*\*\* (?!.*\(ignored\))|\S+: No such file)",
    r"^Traceback \(most recent call last\)",
    r"^rake aborted!",
    r"^\S+\.go:\d+:\d+: ",
    r"^ *\N{MULTIPLICATION SIGN} ",  # uv
)
_ERROR = re.compile("|".join(_ERRORS))
# uv says this first, and then gives the whole output of the build.
_ANNOUNCEMENT = re.compile(r"^ *(?:error:|\N{MULTIPLICATION SIGN}) Failed to build `")


class BuildError(UnavailableError):
    """A build step that failed. Its message quotes the log, whose path is only for a terminal."""

    def __init__(self, message: str, kind: ProblemKind, log: Path, *, over_limit: bool = False) -> None:
        super().__init__(message, kind)
        self.log = log
        self.over_limit = over_limit

    @property
    def is_worth_another_try(self) -> bool:
        """Tell whether building in another way may help. It does not against a limit or a fault of our own."""
        return not (self.problem.is_ours or self.over_limit)


class BuildLog:
    """Writes a running build's output to a file, and tells a watcher how far it has got."""

    def __init__(self, file: IO[bytes], watcher: Watcher, step: str) -> None:
        self._file = file
        self._watcher = watcher
        self._step = step
        self._started = self._last_report = time.monotonic()
        self._counted_steps = 0
        self._own_progress = ""  # as the build tool gives it

    def add(self, chunk: bytes) -> None:
        """Take the build's next output."""
        self._file.write(chunk)
        self._counted_steps += len(_ONE_STEP.findall(chunk))
        if steps := _STEPS_DONE.findall(chunk):
            done, total = map(int, steps[-1])
            self._own_progress = f"{done} of {total} steps"
        elif percentages := _PERCENT_DONE.findall(chunk):
            self._own_progress = f"{int(percentages[-1])}%"

    def check(self) -> None:
        """Let the watcher cancel the build, and now and then report its progress."""
        self._watcher.check()
        now = time.monotonic()
        if now - self._last_report < _REPORT_SECONDS:
            return
        self._last_report = now
        self._file.flush()
        parts = [duration_in_words(now - self._started)]
        if self._own_progress or self._counted_steps:
            parts.insert(0, self._own_progress or f"{self._counted_steps} steps")
        self._watcher.progress(f"{self._step}: {', '.join(parts)}")


def duration_in_words(seconds: float) -> str:
    """Word a time as `42 s` or `3 min 5 s`."""
    minutes, rest = divmod(int(seconds), _MINUTE)
    if minutes:
        return f"{minutes} min {rest} s"
    return f"{rest} s"


def is_an_error(line: str) -> bool:
    """Tell whether a line of a build's log states an error."""
    return bool(_ERROR.search(line)) and not _ANNOUNCEMENT.match(line)


def first_error(log: Path) -> list[str]:
    """Return a log's lines from just before its first error, or its last lines if none looks like an error."""
    kept: deque[str] = deque(maxlen=QUOTED_LINES)
    lines = log_lines(log)
    for line in lines:
        if is_an_error(line):
            before = list(kept)[-_LINES_BEFORE_AN_ERROR:]
            after = [later for _, later in zip(range(QUOTED_LINES - len(before) - 1), lines, strict=False)]
            return [*before, line, *after]
        kept.append(line)
    return list(kept)


def log_lines(log: Path) -> Iterator[str]:
    """Yield a log's lines that are not blank, each cut to a length that can be quoted."""
    with log.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            if line.strip():
                yield line[:_LINE_CHARACTERS].rstrip()


def compiler_cache_hits(output: str) -> tuple[int, int]:
    """Return the hits and the compilations among ccache's counters, as `uniq -c` lists them."""
    counts = {name: int(count) for count, name in _CACHE_COUNTER.findall(output)}
    total = sum(counts.values())
    return total - counts.get("cache_miss", 0), total
