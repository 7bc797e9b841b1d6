"""Reads what a run of the repro printed."""

from collections.abc import Collection
from dataclasses import replace

from bot.model.crash import Crash, Frame
from bot.report.crash.occurrences import find_occurrences
from bot.report.identity import Identity
from bot.report.rules import Rules
from bot.report.text.cleaning import clean, log_lines
from bot.report.traces import faulthandler, find_clues, python
from bot.report.traces.clue import Clue, Log, Weight
from config.schema import RepoConfig

RULES = Rules("traces/headers")


def read_output(text: str, config: RepoConfig, own_files: Collection[str] = ()) -> Crash | None:
    """Return the crash in a run's output, or None. Any uncaught exception counts; `internal` tells the tool's own."""
    log = Log(log_lines(clean(text)))
    occurrences = find_occurrences(log, _trusted_clues(log), Identity.of(config))
    deaths = [occurrence for occurrence in occurrences if occurrence.weight > Weight.STACK]
    if not deaths:
        return None
    # An exception that the repro caught and printed must not hide the death that followed it.
    fatal = [death for death in deaths if not _is_plain_exception(death.crash)]
    crash = max(fatal or reversed(deaths), key=lambda death: death.quality).crash
    if _blames_the_repro(crash, own_files):
        return replace(crash, top_frame=None)
    return crash


def is_a_programs_accident(text: str, own_files: Collection[str]) -> bool:
    """Tell whether a program's output shows an exception that nobody meant, in which the repro's code had no part."""
    for clue in python.read(Log(log_lines(clean(text)))):
        runs_the_repro = any(_is_among(frame, own_files) for frame in clue.frames)
        if clue.frames and not (clue.deliberate or runs_the_repro):
            return True
    return False


def _trusted_clues(log: Log) -> list[Clue]:
    clues = [clue for clue in find_clues(log) if not _is_quoted_input(clue, log)]
    if any(clue.ambiguous for clue in clues) and RULES["ordinary_error"].search(log.text):
        return [clue for clue in clues if not clue.ambiguous]
    return clues


def _is_quoted_input(clue: Clue, log: Log) -> bool:
    """Tell whether a clue stands in a line of the input that a diagnostic quotes, as in `3 | die("Aborted")`."""
    number, bar, _ = log.line(clue.start).partition(" | ")
    return bool(bar) and number.strip().isdigit() and clue.weight > Weight.STACK


def _is_plain_exception(crash: Crash) -> bool:
    return crash.kind == "exception" and not crash.internal


def _blames_the_repro(crash: Crash, own_files: Collection[str]) -> bool:
    """Tell whether the blamed frame only shows which line of the repro was running."""
    entered_native_code = crash.format == faulthandler.NAME or (crash.format == python.NAME and crash.internal)
    if not entered_native_code or crash.top_frame is None:
        return False
    return _is_among(crash.top_frame, own_files)


def _is_among(frame: Frame, own_files: Collection[str]) -> bool:
    file = frame.file or ""
    return file == "<string>" or file.removeprefix("/work/").removeprefix("./") in own_files
