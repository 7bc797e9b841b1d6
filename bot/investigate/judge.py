"""What one run showed, by its output and not only its status."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from bot.model.crash import Crash, Kind
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro
from bot.report.output import read_output
from bot.signature.signatures import Match, compare
from config.schema import RepoConfig

_FATAL_SIGNALS: dict[int, tuple[Kind, str]] = {  # Linux's numbers, whatever the host is
    4: ("signal", "Illegal instruction"),
    5: ("signal", "Trace/breakpoint trap"),
    6: ("abort", "Aborted"),
    7: ("signal", "Bus error"),
    8: ("signal", "Floating point exception"),
    11: ("segfault", "Segmentation fault"),
}
# The shell's notice of a signal repeats the command, whose words are no output of the program.
_SHELL_NOTICE = re.compile(r"^/input/script: line \d+: +\d+ .*\n?|^/input/script: (?:line )?\d+: ", re.MULTILINE)
_USAGE = re.compile(r"^ ?(?:usage|Usage|USAGE|OVERVIEW): ", re.MULTILINE)
_ASKS_FOR_USAGE = re.compile(r"(?<!\S)(?:--?help\S*|-h)(?!\S)|print_(?:help|usage)")
_NO_MODULE = re.compile(
    r"^ModuleNotFoundError: No module named '(\w+)'|^\S*python\S*: No module named (\w+)$", re.MULTILINE
)
_RAISE = re.compile(r"^ +raise \w[^\n]*(?:\n +[^\n]*)*\n\w[^\n]*\s*\Z", re.MULTILINE)
_ERROR_STARTS = (re.compile(r"^\S+:\d+:\d+: (?!warning|note)"), re.compile(r"(?i)\berror\b|\bunknown\b"))
_NOT_STARTED = (125, 126, 127)
_ERROR_LINES = 6


@dataclass(frozen=True)
class Judge:
    reported: Crash
    config: RepoConfig
    observed: Crash | None = None  # the reported crash as we saw it; it decides where the report is too thin to

    def outcome(self, repro: Repro, status: int, output: str, limit: str | None) -> Outcome:
        output = _SHELL_NOTICE.sub("", output)
        if limit:
            result = Result.OUT_OF_MEMORY if limit == "memory" else Result.TIMEOUT
            crash = read_output(output, self.config, [file.name for file in repro.files])
            if crash and compare(self.reported, crash) is Match.SAME:  # as when a crash's handler hangs
                return self.held_against(crash)
            return Outcome(result, 1, detail=f"It went over the {limit} limit.")
        if crash := self._crash(repro, status, output):
            return self.held_against(crash)
        if status and (module := _NO_MODULE.search(output)):
            return Outcome(Result.UNAVAILABLE, 1, detail=f"the repro needs the module `{module[1] or module[2]}`")
        if status in _NOT_STARTED:
            return Outcome(Result.UNAVAILABLE, 1, detail=f"the command could not start\n{_error(output, status)}")
        if status:
            return Outcome(Result.FAILS, 1, detail=_error(output, status))
        texts = [repro.command or "", *(file.content for file in repro.files)]
        if (usage := _USAGE.search(output)) and not any(map(_ASKS_FOR_USAGE.search, texts)):
            return Outcome(Result.FAILS, 1, detail="\n".join(output[usage.start() :].splitlines()[:3])[:300])
        return Outcome(Result.PASSES, 1)

    def held_against(self, crash: Crash) -> Outcome:
        match = compare(self.reported, crash)
        unlike_ours = match is Match.FITS and self.observed and compare(self.observed, crash) is Match.DIFFERENT
        if match is Match.DIFFERENT or unlike_ours:
            return Outcome(Result.DIFFERENT_CRASH, 1, 1, crash)
        return Outcome(Result.SAME_CRASH, 1, 1, crash, compared=match is Match.SAME)

    def _crash(self, repro: Repro, status: int, output: str) -> Crash | None:
        own_files = [file.name for file in repro.files]
        crash = read_output(output, self.config, own_files)
        if crash and self._counts(crash, status, output, own_files):
            return crash
        if fatal := fatal_signal(status):
            return Crash(*fatal)
        return None

    def _counts(self, crash: Crash, status: int, output: str, own_files: list[str]) -> bool:
        same = compare(self.reported, crash) is Match.SAME
        if crash.kind != "exception" or crash.internal:
            # With status 0 it takes a trace, as a sanitizer that carries on prints, and not a mere word.
            return bool(status or crash.frames or crash.top_frame)
        if self.reported.kind != "exception" or not status or fatal_signal(status):
            return False
        innermost = PurePosixPath(crash.frames[0].file or "") if crash.frames else None
        in_repro = innermost and any(
            innermost in (PurePosixPath(name), PurePosixPath("/work", name)) for name in own_files
        )
        return same or not (in_repro or _RAISE.search(output[-4000:]))


def fatal_signal(status: int) -> tuple[Kind, str] | None:
    """A shell reports signal N as 128+N; a Python launcher that passes its child's status on, as 256-N."""
    return _FATAL_SIGNALS.get(status - 128) or _FATAL_SIGNALS.get(256 - status)


def combine(earlier: Outcome | None, later: Outcome) -> Outcome:
    """Two series of runs in one environment as one. Of their results, the one that shows more stands."""
    if earlier is None:
        return later
    order = [Result.SAME_CRASH, Result.DIFFERENT_CRASH, Result.UNAVAILABLE, Result.OUT_OF_MEMORY, Result.TIMEOUT]
    lead = min(earlier, later, key=lambda outcome: [*order, Result.FAILS, Result.PASSES].index(outcome.result))
    crashes = sum(outcome.crashes for outcome in (earlier, later) if outcome.result is lead.result)
    return replace(lead, runs=earlier.runs + later.runs, crashes=crashes)


def _error(output: str, status: int) -> str:
    """A compiler's first error, or else the end, where a traceback has its message."""
    lines = [line[:200] for line in output.splitlines() if line.strip()]
    if "Traceback (most recent call last)" in output:
        last_frame = max((index for index, line in enumerate(lines) if line.startswith("  ")), default=-1)
        return "\n".join(lines[last_frame + 1 :][:_ERROR_LINES] or lines[-1:])
    hits = (index for pattern in _ERROR_STARTS for index, line in enumerate(lines) if pattern.search(line))
    first = next(hits, -_ERROR_LINES)
    return "\n".join(lines[first:][:_ERROR_LINES]) or f"exit status {status}, with no output"
