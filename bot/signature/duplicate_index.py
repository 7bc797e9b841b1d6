"""An index from signatures to the issues that have them. A look-up reads a few buckets, never all issues."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Protocol

from bot.signature.signatures import VERSION, Signature


class Buckets(Protocol):
    """Named hashes of strings, as Redis has them."""

    def get(self, name: str) -> Mapping[str, str]:
        """Return all fields of a hash, or none if there is no such hash."""

    def put(self, name: str, field: str, value: str) -> None:
        """Set a field of a hash."""

    def delete(self, name: str, field: str) -> None:
        """Remove a field of a hash, if it has it."""


class MemoryBuckets:
    """Buckets that last as long as the process."""

    def __init__(self) -> None:
        self._hashes: dict[str, dict[str, str]] = defaultdict(dict)

    def get(self, name: str) -> Mapping[str, str]:
        """Return a copy of a hash."""
        return dict(self._hashes.get(name, {}))

    def put(self, name: str, field: str, value: str) -> None:
        """Set a field of a hash."""
        self._hashes[name][field] = value

    def delete(self, name: str, field: str) -> None:
        """Remove a field of a hash, if it has it."""
        self._hashes.get(name, {}).pop(field, None)


class DuplicateIndex:
    """Files issues under their signatures' keys. A new version of the signature starts from an empty index."""

    def __init__(self, buckets: Buckets) -> None:
        self._buckets = buckets

    def add(self, key: str, signature: Signature) -> None:
        """File an issue under a signature, in the place of the one that it had."""
        self.remove(key)
        # The list of its buckets comes first: whatever an interrupted `add` leaves can then be removed.
        for bucket in _buckets_of(signature):
            self._buckets.put(_entry(key), bucket, "")
            self._buckets.put(bucket, key, signature.dumps())

    def remove(self, key: str) -> None:
        """Take an issue out of the index."""
        for bucket in self._buckets.get(_entry(key)):
            self._buckets.delete(bucket, key)
            self._buckets.delete(_entry(key), bucket)

    def matches(self, signature: Signature) -> list[str]:
        """List the issues whose signatures match. Their numbers come in rising order."""
        stored = {key: text for bucket in _buckets_of(signature) for key, text in self._buckets.get(bucket).items()}
        alike = {text for text in set(stored.values()) if signature.matches(Signature.loads(text))}
        keys = [key for key, text in stored.items() if text in alike]
        return sorted(keys, key=lambda key: (len(key), key))


def group_duplicates(signatures: Mapping[str, Signature]) -> list[list[str]]:
    """List groups of two or more in which every pair matches, so that a vague report can't join two crashes."""
    index = DuplicateIndex(MemoryBuckets())
    group_of: dict[str, list[str]] = {}
    for key in sorted(signatures, key=lambda key: -len(signatures[key].places)):
        alike = index.matches(signatures[key])
        groups = {id(group_of[other]): group_of[other] for other in alike}.values()
        group_of[key] = next((group for group in groups if set(group) <= set(alike)), [])
        group_of[key].append(key)
        index.add(key, signatures[key])
    ordered: dict[int, list[str]] = defaultdict(list)
    for key in signatures:
        ordered[id(group_of[key])].append(key)
    return [group for group in ordered.values() if len(group) > 1]


def _entry(key: str) -> str:
    return f"v{VERSION}:issue:{key}"


def _buckets_of(signature: Signature) -> list[str]:
    return [f"v{signature.version}:{key}" for key in signature.keys]
