"""Decides what a run proves. Triage, rechecks, the sweep, `/bisect` and `/verify` all judge their runs here.

A clean run that proves nothing gets a `Doubt` as its `Outcome.inconclusive`, and no claim in `Findings` rests on it.
"""

from dataclasses import dataclass
from enum import StrEnum

from bot.investigate.repairs.uncalled import has_uncalled_code
from bot.model.crash import Crash, Kind
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro
from bot.report.crash.symbols import base_name
from bot.report.crash.wording import names_only_its_kind

# The crashes that a misuse of memory can show as, or stop showing as when the heap moves.
MEMORY_KINDS: tuple[Kind, ...] = ("segfault", "abort", "signal", "memory-error", "undefined-behavior")


class Doubt(StrEnum):
    """Why a clean run proves nothing. Each value is the phrase that the comment shows."""

    PART_LEFT_OUT = "only a part of the repro ran"
    PROJECT_NOT_RUN = "the project's code never ran"
    INPUT_NOT_READ = "the repro's input was never read"
    NO_INPUT = "the program got no input"
    FILE_LEFT_OUT = "the program looked for a file that the thread names and does not show"
    NOT_WATCHED = "I could not check that the input reached the project"
    OTHER_PART_CRASHES = "another part of the thread does crash"
    OTHER_PYTHON = "it is not the reporter's Python"
    OTHER_OPTIONS = "it is built without some of the reporter's options"
    FROM_SDIST = "it is compiled from its sdist, and may lack an optional native part"
    NO_ASSERTION = "it lacks the assertion that failed"
    NO_SANITIZER = "it lacks the reporter's sanitizer"
    LOST_ASSERTIONS = "its assertions are compiled out"
    LOST_SANITIZER = "it is built without the sanitizer"
    SANITIZER_DISAGREES = "the sanitizer variant does not pass"
    OTHER_BRANCH = "the crash was not seen on this branch"
    UNRELATED_ERROR = "the change leaves the crashing code alone"


@dataclass(frozen=True)
class Activity:
    """What the processes of one run were seen to do."""

    project_ran: bool
    read_files: frozenset[str]  # of the repro's own folder
    sought_missing_file: bool  # one that the command names
    found_no_input: bool  # a program read its standard input, and there was nothing
    sought_mentioned_file: bool = False  # one that only the thread names, such as the program's settings


@dataclass(frozen=True)
class BuildChecks:
    """The run-time checks that are compiled into a build."""

    assertions: bool = False
    sanitizers: frozenset[str] = frozenset()
    failed_check: bool = False  # the very one that failed in the report


@dataclass(frozen=True)
class SourceChecks:
    """The assertions that are written in a revision's source, where the crash lies."""

    assertions: bool = True  # assumed where there is no source to read
    failed_check: bool = False


def shows_the_reported_crash(repro: Repro, outcome: Outcome, reported: Crash) -> bool:
    """Gate "reproduced". Many guesses will find some crash, so a guess needs the reported signature."""
    if outcome.result is not Result.SAME_CRASH:
        return False
    if outcome.compared:
        return True
    if repro.origin != "thread":
        return False
    return not repro.guessed or (names_only_its_kind(reported) and not _crashed_by_itself(repro, outcome))


def _crashed_by_itself(repro: Repro, outcome: Outcome) -> bool:
    """Tell whether the crash lies in the repro's own code, as when it unwraps an ordinary error."""
    frame = outcome.crash.top_frame if outcome.crash else None
    if frame is None:
        return False
    file = frame.file or ""
    return base_name(file) in repro.contents or "/repro/main" in file  # where a `run` command puts a file of Go


def doubt_about_repro(repro: Repro, activity: Activity | None) -> Doubt | None:
    """Gate "not reproduced", first half: the whole repro ran, and the project read its input."""
    if repro.partial or repro.guessed or has_uncalled_code(repro):
        return Doubt.PART_LEFT_OUT
    if activity is None:
        return Doubt.NOT_WATCHED
    if not activity.project_ran:
        return Doubt.PROJECT_NOT_RUN
    if any(file.name not in activity.read_files for file in repro.files):
        return Doubt.INPUT_NOT_READ
    if activity.sought_missing_file or activity.found_no_input:
        return Doubt.NO_INPUT
    if activity.sought_mentioned_file:
        return Doubt.FILE_LEFT_OUT
    return None


def doubt_about_build(build: BuildChecks, *, sanitizer: str | None, asserted: bool) -> Doubt | None:
    """Gate "not reproduced", second half: the build has the sanitizer or the assertion that fired for the reporter."""
    if sanitizer and sanitizer not in build.sanitizers:
        return Doubt.NO_SANITIZER
    if asserted and not build.failed_check:
        return Doubt.NO_ASSERTION
    return None


def doubt_about_other_build(crashing: BuildChecks, clean: BuildChecks, source: SourceChecks) -> Doubt | None:
    """Gate "fixed": the clean build has the checks that the crashing one had, unless its source no longer does."""
    if crashing.sanitizers - clean.sanitizers:
        return Doubt.LOST_SANITIZER
    if clean.failed_check:
        return None
    if crashing.failed_check and source.failed_check:
        return Doubt.LOST_ASSERTIONS
    if crashing.assertions and source.assertions and not clean.assertions:
        return Doubt.LOST_ASSERTIONS
    return None
