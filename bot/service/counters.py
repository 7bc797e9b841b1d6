"""Counts kept in the store, so that the receiver can report those of every worker."""

from bot.service.store import Store

FIRST_ANSWER_BOUNDS = (5, 15, 30, 60, 120, 180, 300, 900, 3600, float("inf"))


def count(store: Store, metric: str, label: str, amount: float = 1) -> None:
    """Add to a counter."""
    store.increase(f"metrics:{metric}", label, amount)


def note(store: Store, metric: str, label: str, value: float) -> None:
    """Set a gauge."""
    store.put(f"metrics:{metric}", label, str(value))


def read(store: Store, metric: str) -> dict[str, float]:
    """Return the value of each label of a metric."""
    return {label: float(value) for label, value in store.fields(f"metrics:{metric}").items()}


def note_first_answer(store: Store, seconds: float) -> None:
    """Add the time from an event to its first comment to the histogram."""
    count(store, "first_answer", str(next(bound for bound in FIRST_ANSWER_BOUNDS if seconds <= bound)))
    count(store, "first_answer", "sum", seconds)
