"""What the service keeps outside GitHub. Losing all of it loses no posted finding."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

from bot.service.job import LaterError

HOUR = 3600
DAY = 24 * HOUR

SERVED = "repositories"  # the hash of repository id -> installation id


class StoreOutageError(Exception):
    """The store can't be reached for now."""


class Store(Protocol):
    """Named hashes of strings, rate windows and leases."""

    def get(self, name: str, field: str) -> str | None:
        """Return one field of a hash."""

    def fields(self, name: str) -> dict[str, str]:
        """Return all fields of a hash."""

    def put(self, name: str, field: str, value: str, seconds: float | None = None) -> None:
        """Set one field. With `seconds`, the whole hash expires that long after this call."""

    def delete(self, name: str, field: str) -> None:
        """Remove one field, if it is there."""

    def drop(self, name: str) -> None:
        """Remove a whole hash."""

    def increase(self, name: str, field: str, amount: float = 1) -> float:
        """Add to a number, and return the sum."""

    def admit(self, name: str, member: str, limit: int, seconds: float) -> bool:
        """Tell whether `member` is, or can become, one of at most `limit` in the last `seconds`."""

    def withdraw(self, name: str, member: str) -> None:
        """Take back what `admit` counted."""

    def lease(self, name: str) -> AbstractContextManager[Callable[[], bool]]:
        """Hold a lease that lapses with its holder, or raise LaterError. The function tells if it is still held."""


@dataclass
class Bucket(MutableMapping[str, str]):
    """One hash of a store, as a dictionary."""

    store: Store
    name: str
    seconds: float | None = None

    def __getitem__(self, field: str) -> str:
        value = self.store.get(self.name, field)
        if value is None:
            raise KeyError(field)
        return value

    def __setitem__(self, field: str, value: str) -> None:
        self.store.put(self.name, field, value, self.seconds)

    def __delitem__(self, field: str) -> None:
        self.store.delete(self.name, field)

    def __iter__(self) -> Iterator[str]:
        return iter(self.snapshot())

    def __len__(self) -> int:
        return len(self.snapshot())

    def snapshot(self) -> dict[str, str]:
        """Read all fields at once."""
        return self.store.fields(self.name)

    def clear(self) -> None:
        """Remove the whole hash."""
        self.store.drop(self.name)


class MemoryStore:
    """A store for one short-lived process."""

    def __init__(self) -> None:
        self._hashes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._windows: dict[str, dict[str, float]] = {}
        self._leases: set[str] = set()

    def get(self, name: str, field: str) -> str | None:
        """Return one field of a hash."""
        return self._hashes[name].get(field)

    def fields(self, name: str) -> dict[str, str]:
        """Return all fields of a hash."""
        return dict(self._hashes[name])

    def put(self, name: str, field: str, value: str, seconds: float | None = None) -> None:
        """Set one field. Nothing expires."""
        self._hashes[name][field] = value

    def delete(self, name: str, field: str) -> None:
        """Remove one field, if it is there."""
        self._hashes[name].pop(field, None)

    def drop(self, name: str) -> None:
        """Remove a whole hash."""
        self._hashes.pop(name, None)

    def increase(self, name: str, field: str, amount: float = 1) -> float:
        """Add to a number, and return the sum."""
        total = float(self.get(name, field) or 0) + amount
        self.put(name, field, str(total))
        return total

    def admit(self, name: str, member: str, limit: int, seconds: float) -> bool:
        """Tell whether `member` is, or can become, one of at most `limit` in the last `seconds`."""
        now = time.time()
        window = {old: since for old, since in self._windows.get(name, {}).items() if since > now - seconds}
        if len(window) < limit:
            window.setdefault(member, now)
        self._windows[name] = window
        return member in window

    def withdraw(self, name: str, member: str) -> None:
        """Take back what `admit` counted."""
        self._windows.get(name, {}).pop(member, None)

    @contextmanager
    def lease(self, name: str) -> Iterator[Callable[[], bool]]:
        """Hold a lease that lapses with its holder, or raise LaterError. The function tells if it is still held."""
        if name in self._leases:
            raise LaterError(f"{name} is taken", 1)
        self._leases.add(name)
        try:
            yield lambda: True
        finally:
            self._leases.remove(name)
