"""How many clean runs it takes to believe that a flaky crash is gone."""

LUCK = 0.01
MAX_RUNS = 200


def chance_of_luck(clean_runs: int, crashes: int, runs: int) -> float:
    """Compute the chance that a revision which has the crash ends cleanly this often in a row.

    The rate is itself only measured, so this averages over all rates that fit `crashes` in `runs` (Jeffreys' prior).
    """
    chance = 1.0
    for done in range(clean_runs):
        chance *= (runs - crashes + 0.5 + done) / (runs + 1 + done)
    return chance


def runs_needed(crashes: int, runs: int, luck: float = LUCK) -> int:
    """Count the clean runs after which luck is less likely than `luck`, up to MAX_RUNS."""
    return next((count for count in range(1, MAX_RUNS) if chance_of_luck(count, crashes, runs) < luck), MAX_RUNS)
