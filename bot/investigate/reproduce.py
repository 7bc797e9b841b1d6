"""Runs a repro often enough to catch a flaky crash, and to believe a clean result."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot.investigate.flakiness import runs_needed
from bot.investigate.judge import combine
from bot.investigate.probe import Probe
from bot.investigate.repairs import under_debug_allocator
from bot.model.crash import Kind
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro
from bot.model.revision import Revision

STEADY_RUNS = 3  # crashes in a row after which a crash counts as steady
FLAKY_RUNS = 20  # misses a crash of one run in five about once in a hundred
FLAKY_SECONDS = 300  # a slow repro gets fewer runs, and the comment gives their number
_MEMORY_KINDS = ("segfault", "abort", "signal", "memory-error")


def reproduce(
    probe: Probe, revision: Revision, repro: Repro, kind: Kind, variants: Sequence[str] = ()
) -> tuple[Revision, Repro, Outcome]:
    """Where a plain run is clean, tries the debug allocator and then each variant. Returns what showed the crash."""
    outcome = measure(probe, revision, repro)
    if outcome.result.is_clean:
        allocator = [(revision, under_debug_allocator(repro))] if kind in _MEMORY_KINDS else []
        for attempt in (*allocator, *((replace(revision, variant=variant), repro) for variant in variants)):
            harder = measure(probe, *attempt)
            if harder.result is Result.SAME_CRASH:
                return *attempt, harder
    return revision, repro, outcome


def measure(probe: Probe, revision: Revision, repro: Repro) -> Outcome:
    """Run by run, so that the count of crashes is a rate."""
    total = probe(revision, repro, 1)
    deadline = time.monotonic() + FLAKY_SECONDS
    while total.result.is_clean or total.crashes:
        steady = total.crashes == total.runs or total.result is Result.FAILS
        if total.runs >= (STEADY_RUNS if steady or time.monotonic() > deadline else FLAKY_RUNS):
            break
        total = combine(total, probe(revision, repro, 1))
    return total


def settle(probe: Probe, revision: Revision, repro: Repro, rate: Outcome) -> Outcome:
    """Runs until it crashes, or a clean result is unlikely to be luck at the rate seen."""
    shown = rate.result is Result.SAME_CRASH
    return probe(revision, repro, runs_needed(rate.crashes, rate.runs) if shown else STEADY_RUNS)
