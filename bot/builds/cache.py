"""The cache of environments: each is made once, appears whole or not at all, and goes when long unused."""

import fcntl
import hashlib
import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from bot.host.scratch import scratch_folder, tree_size
from config.cache import cache_cap

FORMAT = 1
USES: Counter[str] = Counter()  # "hit" and "miss", for the metrics
_GROWING = ("downloads", "compiler", "mirrors", "history")  # measured anew; an environment's size never changes
_IDLE_SECONDS = 6 * 3600  # mirrors and indexes are read without a lock, so only idle ones are evicted


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps([FORMAT, *parts], sort_keys=True, default=str).encode()).hexdigest()[:24]


@contextmanager
def environment(
    cache: Path, key: str, make: Callable[[Path], None], check: Callable[[], None] = lambda: None
) -> Iterator[Path]:
    """The folder for `key`, safe from eviction until the block ends. `make` fills an empty one."""
    entry = cache / "environments" / key
    with _in_use(entry, check):
        with _locked(entry.with_suffix(".making"), fcntl.LOCK_EX, check):
            made = not entry.exists()
            USES["miss" if made else "hit"] += 1
            if made:
                with scratch_folder(cache) as scratch:
                    folder = scratch / "entry/root"
                    folder.mkdir(parents=True)
                    folder.chmod(0o755)
                    make(folder)
                    (folder.parent / "size").write_text(str(tree_size(folder)))
                    folder.parent.rename(entry)
        os.utime(entry)
        if made:
            evict(cache)
        yield entry / "root"


@contextmanager
def shared_folder(cache: Path, area: str, key: str) -> Iterator[Path]:
    """A folder that builds add to, such as a compiler cache."""
    entry = cache / area / key
    with _in_use(entry, lambda: None):
        entry.mkdir(exist_ok=True)
        os.utime(entry)
        yield entry


def evict(cache: Path) -> None:
    """Remove the longest-unused entries until the cache fits its cap."""
    entries = {}
    for area in ("environments", *_GROWING):
        for entry in (cache / area).glob("*"):
            with suppress(OSError, ValueError):
                if entry.suffix not in (".lock", ".making"):
                    entries[entry] = (entry.stat().st_mtime, _size(entry))
    excess = sum(size for _, size in entries.values()) - cache_cap()
    for entry, (used, size) in sorted(entries.items(), key=lambda item: item[1]):
        if excess <= 0:
            return
        if entry.parent.name in ("mirrors", "history") and time.time() - used < _IDLE_SECONDS:
            continue
        with Path(f"{entry}.lock").open("a") as lock, suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with scratch_folder(cache) as waste:  # moved first, so that no half of it is ever left in place
                entry.rename(waste / "evicted")
            excess -= size


def _size(entry: Path) -> int:
    if entry.parent.name == "environments":
        return int((entry / "size").read_text())
    return tree_size(entry) if entry.is_dir() else entry.stat().st_size


@contextmanager
def _in_use(entry: Path, check: Callable[[], None]) -> Iterator[None]:
    entry.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with _locked(Path(f"{entry}.lock"), fcntl.LOCK_SH, check):
        yield


@contextmanager
def _locked(path: Path, mode: int, check: Callable[[], None]) -> Iterator[None]:
    with path.open("a") as lock:
        while not _try_lock(lock, mode):
            check()
            time.sleep(0.1)
        yield


def _try_lock(lock: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(lock, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
