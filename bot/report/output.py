"""Reads what a run of the repro printed."""

from collections.abc import Collection
from dataclasses import replace

from bot.model.crash import Crash
from bot.report.crash.occurrences import sightings
from bot.report.identity import Identity
from bot.report.text.cleaning import clean, log_lines
from bot.report.traces import find_clues
from bot.report.traces.clue import Log, Weight
from config.schema import RepoConfig


def read_output(text: str, config: RepoConfig, own_files: Collection[str] = ()) -> Crash | None:
    """The crash in a run's output, or None. Any uncaught exception counts; `internal` tells the tool's own."""
    log = Log(log_lines(clean(text)))
    # A compiler's diagnostics quote the input, which may hold any words.
    clues = [clue for clue in find_clues(log) if not _is_quoted_input(log.line(clue.start), clue.weight)]
    found = [sighting for sighting in sightings(log, clues, Identity.of(config)) if sighting.weight > Weight.STACK]
    if not found:
        return None
    # An exception that the repro caught and printed must not hide the death that followed it.
    fatal = [sighting for sighting in found if sighting.crash.kind != "exception" or sighting.crash.internal]
    crash = max(fatal or reversed(found), key=lambda sighting: sighting.quality).crash
    top = crash.top_frame
    if (
        top
        and top.file
        and top.file.removeprefix("/work/").removeprefix("./") in own_files
        and crash.format == "faulthandler"
    ):
        return replace(crash, top_frame=None)  # it only tells which line of the repro was running
    return crash


def _is_quoted_input(line: str, weight: Weight) -> bool:
    number, bar, _ = line.partition(" | ")
    return bool(bar) and number.strip().isdigit() and weight > Weight.STACK
