"""Names and locks for the entries of the cache. Each entry is touched on use, and has its locks beside it."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

KEY_FORMAT = 1
_DIGEST_LENGTH = 24
_READABLE_LENGTH = 40
_SCOPE_HASH_LENGTH = 12


def digest(*parts: object) -> str:
    """Return a short hash of values that JSON can hold."""
    text = json.dumps([KEY_FORMAT, *parts], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


def entry_for(folder: Path, scope: str) -> Path:
    """Return the path of a scope's entry, with a name that a person can still recognise."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", scope).strip("-")[-_READABLE_LENGTH:]
    return folder / f"{readable}-{hashlib.sha256(os.fsencode(scope)).hexdigest()[:_SCOPE_HASH_LENGTH]}"


@contextmanager
def holding(entry: Path) -> Iterator[None]:
    """Keep other jobs and eviction away from an entry, and mark it as used."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{entry}.lock"):
        yield
        with suppress(FileNotFoundError):
            os.utime(entry)
