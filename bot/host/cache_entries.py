"""Cache entries that the size cap can evict: each is touched on use, and has a lock beside it."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


def entry_for(folder: Path, scope: str) -> Path:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", scope).strip("-")[-40:]
    return folder / f"{readable}-{hashlib.sha256(os.fsencode(scope)).hexdigest()[:12]}"


@contextmanager
def holding(entry: Path) -> Iterator[None]:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{entry}.lock"):
        yield
        with suppress(FileNotFoundError):
            os.utime(entry)
