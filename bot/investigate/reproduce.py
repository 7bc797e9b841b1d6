"""Runs a repro often enough to catch a flaky crash, and to believe a clean result."""

import time

from bot.investigate.flakiness import runs_needed
from bot.investigate.judge import combine
from bot.investigate.probe import Probe
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro
from bot.model.revision import Revision

STEADY_RUNS = 3  # crashes in a row after which a crash counts as steady
FLAKY_RUNS = 20  # misses a crash of one run in five about once in a hundred
FLAKY_SECONDS = 300  # a slow repro gets fewer runs, and the comment gives their number


def measure(probe: Probe, revision: Revision, repro: Repro, so_far: Outcome | None = None) -> Outcome:
    """Run the repro one run at a time, so that the count of crashes is a rate."""
    total = so_far or probe(revision, repro, 1)
    deadline = time.monotonic() + FLAKY_SECONDS
    while total.result.is_clean or total.crashes:
        is_steady = total.crashes == total.runs or total.result is Result.FAILS
        enough = STEADY_RUNS if is_steady or time.monotonic() > deadline else FLAKY_RUNS
        if total.runs >= enough:
            break
        total = combine(total, probe(revision, repro, 1))
    return total


def runs_to_settle(rate: Outcome) -> int:
    """Count the clean runs after which luck is unlikely, at the rate seen on the revision that crashes."""
    if rate.result is Result.SAME_CRASH:
        return runs_needed(rate.crashes, rate.runs)
    return STEADY_RUNS
