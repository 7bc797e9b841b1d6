"""Tells what one run showed, by its output and not only its status."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from bot.investigate.repairs.prompt import RanAtThePrompt
from bot.model.crash import Crash
from bot.model.outcome import Outcome, Result
from bot.model.problems import Problem, ProblemKind
from bot.model.repro import Repro
from bot.report.crash.wording import PROSE
from bot.report.output import is_a_programs_accident, read_output
from bot.report.text.cleaning import without_colours
from bot.report.traces.signals import fault_of_status
from bot.signature.matching import Match, compare
from config.schema import RepoConfig

# /input/script: line 1:     5 Segmentation fault      tally numbers.txt
# The notice repeats the command, whose words are no output of the program.
_SHELL_NOTICE = re.compile(r"^/input/script: line \d+: +\d+ .*\n?|^/input/script: (?:line )?\d+: ", re.MULTILINE)
# usage: tally FILE
_USAGE = re.compile(r"^ ?(?:usage|Usage|USAGE|OVERVIEW): ", re.MULTILINE)
# tally --help
_ASKS_FOR_USAGE = re.compile(r"(?<!\S)(?:--?help\S*|-h)(?!\S)|print_(?:help|usage)")
# ModuleNotFoundError: No module named 'numpy'
# /opt/env/bin/python: No module named pytest
_NO_MODULE = re.compile(r"^(?:ModuleNotFoundError|/[^\s:]{1,200}): No module named '?(\w+)'?$", re.MULTILINE)
# tally: command not found
_NO_PROGRAM = re.compile(r"(?<!\S)([^\s:]{1,200}): (?:(?:command )?not found|No such file or directory)$", re.MULTILINE)
# repro.c:3:5: error: expected ';'
_DIAGNOSTIC = re.compile(r"^[^\s:]+:\d+:\d+: (?!warning|note)")
# Uncaught TypeError: cart.total is not a function
_NAMED_ERROR = re.compile(r"^(?:> ){0,20}(?:Uncaught|\w{1,40}Error\b)", re.MULTILINE)
# tally: unknown option
_ERROR_WORD = re.compile(r"\b(?:error|unknown|unrecognized|undefined reference)\b", re.IGNORECASE)
# help: consider importing this struct
#   |
# 1 + use ring::buffer::Ring;
_SUGGESTED_IMPORT = re.compile(
    r"^help: .{0,200}import.{0,200}\n {1,9}\|\n {0,9}\d{1,6} [+|] {1,80}(use [\w:]{1,200};)$", re.MULTILINE
)

_CHAINED_EXCEPTION = ("another exception occurred:", "the following exception:")
_NOT_STARTED_STATUSES = (125, 126, 127)
_QUOTED_LINES = 6
_QUOTED_LINE_LENGTH = 200
_QUOTED_USAGE_LINES = 3
# Of two results in one environment, the earlier in this list shows more.
_MOST_TELLING_FIRST = (
    Result.SAME_CRASH,
    Result.DIFFERENT_CRASH,
    Result.UNAVAILABLE,
    Result.OUT_OF_MEMORY,
    Result.TIMEOUT,
    Result.FAILS,
    Result.PASSES,
)


@dataclass(frozen=True)
class Judge:
    """Holds runs against one reported crash."""

    reported: Crash
    config: RepoConfig
    observed: Crash | None = None  # the reported crash as we saw it; it decides where the report is too thin to

    def outcome(
        self, repro: Repro, status: int, output: str, limit: str | None, *, may_be_signal: bool = True
    ) -> Outcome:
        """Judge one run. Pass `may_be_signal=False` if the program is known to have returned its status itself."""
        output = _SHELL_NOTICE.sub("", without_colours(output))
        own_files = [file.name for file in repro.files]
        printed = read_output(output, self.config, own_files)
        if printed and self._is_only_called_a_crash and is_a_programs_accident(output, own_files):
            printed = replace(printed, internal=True)
        if limit:
            return self._outcome_at_limit(printed, limit)
        fault = fault_of_status(status) if may_be_signal else None
        if printed and self._is_a_crash(printed, repro, status, output, by_signal=fault is not None):
            return self.held_against(printed)
        if fault:
            return self.held_against(Crash(*fault))
        if status or _prompt_survived_an_error(repro, output):
            return _failure(status, output)
        return _pass_unless_usage(repro, output)

    def held_against(self, crash: Crash) -> Outcome:
        """Tell whether a crash of our own run is the reported one."""
        match = compare(self.reported, crash)
        if match is Match.FITS and self.observed and compare(self.observed, crash) is Match.DIFFERENT:
            match = Match.DIFFERENT
        if match is Match.DIFFERENT:
            return Outcome(Result.DIFFERENT_CRASH, runs=1, crashes=1, crash=crash)
        return Outcome(Result.SAME_CRASH, runs=1, crashes=1, crash=crash, compared=match is Match.SAME)

    @property
    def _is_only_called_a_crash(self) -> bool:
        """Tell whether the report says just "crashes" or "internal error", as people do of a tool's traceback too."""
        is_vague = self.reported.kind == "fatal-error" or (self.reported.kind == "signal" and not self.reported.message)
        return self.reported.format == PROSE and is_vague

    def _outcome_at_limit(self, printed: Crash | None, limit: str) -> Outcome:
        if printed and compare(self.reported, printed) is Match.SAME:  # as when a crash's handler hangs
            return self.held_against(printed)
        result = Result.OUT_OF_MEMORY if limit == "memory" else Result.TIMEOUT
        return Outcome(result, runs=1, detail=f"It went over the {limit} limit.")

    def _is_a_crash(self, printed: Crash, repro: Repro, status: int, output: str, *, by_signal: bool) -> bool:
        """Tell a crash from an ordinary error, and from mere words in the output."""
        if printed.kind != "exception" or printed.internal:
            # With status 0 it takes a trace, as a sanitizer that carries on prints.
            return status != 0 or bool(printed.frames) or printed.top_frame is not None
        if self.reported.kind != "exception" or status == 0 or by_signal:
            return False
        if compare(self.reported, printed) is Match.SAME:
            return True
        if _NO_MODULE.search(output):
            return False
        return not _was_raised_in_repro(printed, repro) and not _was_raised_on_purpose(output)


def combine(earlier: Outcome | None, later: Outcome) -> Outcome:
    """Join two series of runs in one environment. Of their results, the one that shows more stands."""
    if earlier is None:
        return later
    lead = min(earlier, later, key=lambda outcome: _MOST_TELLING_FIRST.index(outcome.result))
    crashes = sum(outcome.crashes for outcome in (earlier, later) if outcome.result is lead.result)
    return replace(lead, runs=earlier.runs + later.runs, crashes=crashes)


def _was_raised_in_repro(crash: Crash, repro: Repro) -> bool:
    if not crash.frames:
        return False
    innermost = PurePosixPath("/work", crash.frames[0].file or "")
    return any(innermost == PurePosixPath("/work", file.name) for file in repro.files)


def _was_raised_on_purpose(output: str) -> bool:
    """Tell whether the last frame of a Python traceback stands at a `raise`."""
    _, found, last_frame = output.rpartition('\n  File "')
    source_lines = last_frame.split("\n", 2)[1:2]
    return bool(found) and any(line.lstrip().startswith("raise ") for line in source_lines)


def _prompt_survived_an_error(repro: Repro, output: str) -> bool:
    """Tell whether a session met an error. A prompt ends with status 0 all the same."""
    is_at_a_prompt = RanAtThePrompt() in repro.repairs
    return is_at_a_prompt and bool(_NAMED_ERROR.search(output) or _ERROR_WORD.search(output))


def _failure(status: int, output: str) -> Outcome:
    if module := _NO_MODULE.search(output):
        problem = Problem(ProblemKind.MISSING_MODULE, module[1])
        return Outcome(Result.UNAVAILABLE, runs=1, detail=f"the repro needs the module `{module[1]}`", problem=problem)
    error = _error_lines(output) or f"exit status {status}, with no output"
    if status in _NOT_STARTED_STATUSES:
        program = _NO_PROGRAM.search(output)
        problem = Problem(ProblemKind.COMMAND_NOT_STARTED, program[1] if program else "")
        return Outcome(Result.UNAVAILABLE, runs=1, detail=f"the command could not start\n{error}", problem=problem)
    suggested = list(dict.fromkeys(_SUGGESTED_IMPORT.findall(output)))[:_QUOTED_LINES]
    return Outcome(Result.FAILS, runs=1, detail="\n".join([error, *(f"help: {line}" for line in suggested)]))


def _pass_unless_usage(repro: Repro, output: str) -> Outcome:
    """Some programs answer a flag that they don't know with their usage text and status 0."""
    texts = [repro.command or "", *(file.content for file in repro.files)]
    usage = _USAGE.search(output)
    if usage and not any(_ASKS_FOR_USAGE.search(text) for text in texts):
        return Outcome(Result.FAILS, runs=1, detail="\n".join(_lines(output[usage.start() :])[:_QUOTED_USAGE_LINES]))
    return Outcome(Result.PASSES, runs=1)


def _error_lines(output: str) -> str:
    """Pick the lines to quote: a traceback's message, a compiler's first error, or else the end."""
    lines = _lines(output)
    if "Traceback (most recent call last)" in output:
        lines = _through_first_traceback(lines)
        frame_lines = [index for index, line in enumerate(lines) if line.startswith("  ")]
        start = min(max(frame_lines, default=-1) + 1, len(lines) - 1)
        return "\n".join(lines[start : start + _QUOTED_LINES])
    for pattern in (_DIAGNOSTIC, _NAMED_ERROR, _ERROR_WORD):
        for index, line in enumerate(lines):
            if pattern.search(line):
                return "\n".join(lines[index : index + _QUOTED_LINES])
    return "\n".join(lines[-_QUOTED_LINES:])


def _through_first_traceback(lines: list[str]) -> list[str]:
    """Cut off later tracebacks: a prompt goes on after an error, and those that follow are its consequences."""
    starts = [index for index, line in enumerate(lines) if line.startswith("Traceback (most recent call last)")]
    for start in starts[1:]:
        is_chained = lines[start - 1].endswith(_CHAINED_EXCEPTION)
        if not is_chained:
            return lines[:start]
    return lines


def _lines(output: str) -> list[str]:
    return [line[:_QUOTED_LINE_LENGTH] for line in output.splitlines() if line.strip()]
