"""The cache of environments: each is made once, appears whole or not at all, and goes when long unused.

Beside an entry lies `NAME.lock`, held while it is made or removed. Each job that uses it holds a file in `NAME.users`.
"""

import errno
import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout, lock_descriptor

from bot.host.scratch import reap_scratch, remove_tree, scratch_folder, tree_size
from bot.model.problems import ProblemKind, UnavailableError
from config.cache import cache_cap, least_free_bytes

USES: Counter[str] = Counter()  # "hit" and "miss", for the metrics

_ENVIRONMENTS = "environments"
_HOUR = 3600
# The folders whose entries can be evicted, each with the seconds for which an entry must have been idle.
# Those with a wait are read without a lock. All other folders count towards the cap, and stay.
_EVICTABLE = {
    _ENVIRONMENTS: 0,
    "downloads": 0,
    "compiler": 0,
    "work-trees": 0,
    "failures": 0,
    "listings": 0,
    "logs": _HOUR,
    "conda-index": _HOUR,
    "mirrors": 6 * _HOUR,
    "history": 6 * _HOUR,
}
_LOCK_SUFFIXES = (".lock", ".users", ".making")
_LOCK_POLL_SECONDS = 0.1
_HEADROOM = 2  # eviction leaves this many times the room below which jobs wait


def _never_cancelled() -> None:
    pass


@contextmanager
def environment(
    cache: Path, key: str, make: Callable[[Path], None], check: Callable[[], None] = _never_cancelled
) -> Iterator[Path]:
    """Yield the folder for `key`, safe from eviction until the block ends. `make` fills an empty one."""
    entry = cache / _ENVIRONMENTS / key
    with ExitStack() as stack:
        with _full_disk_as_problem(), _locked(entry, check):
            is_new = not entry.exists()
            USES["miss" if is_new else "hit"] += 1
            if is_new:
                make_room(cache, _HEADROOM * least_free_bytes())
                _make_entry(cache, entry, make)
            stack.enter_context(_in_use(entry))
        if is_new:
            evict(cache)
        yield entry / "root"


def has_environment(cache: Path, key: str) -> bool:
    """Tell whether `environment` would find the folder for `key` already made."""
    return (cache / _ENVIRONMENTS / key).exists()


@contextmanager
def shared_folder(cache: Path, area: str, key: str) -> Iterator[Path]:
    """Yield a folder that builds add to side by side, such as a compiler cache."""
    entry = cache / area / key
    with ExitStack() as stack:
        with _full_disk_as_problem(), _locked(entry, _never_cancelled):
            entry.mkdir(exist_ok=True)
            stack.enter_context(_in_use(entry))
        yield entry


@contextmanager
def exclusive_folder(cache: Path, area: str, key: str) -> Iterator[Path]:
    """Yield a lasting folder for one job alone or, while another job has it, a temporary one."""
    entry = cache / area / key
    entry.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(f"{entry}.lock", timeout=0))
        except Timeout:
            entry = stack.enter_context(scratch_folder(cache))
        entry.mkdir(exist_ok=True)
        os.utime(entry)
        yield entry


def evict(cache: Path) -> None:
    """Remove the longest-unused entries until the cache fits its cap and its disk has room."""
    entries = _entries(cache)
    others = [folder for folder in cache.glob("*") if folder.name not in _EVICTABLE]
    excess = sum(entry.size for entry in entries) + sum(map(tree_size, others)) - cache_cap()
    for entry in entries:
        if excess <= 0:
            break
        if _remove(entry):
            excess -= entry.size
    make_room(cache, _HEADROOM * least_free_bytes())


def make_room(cache: Path, free_bytes: int) -> bool:
    """Remove the longest-unused entries until the cache's disk has this much free. Tell whether it now has."""
    cache.mkdir(parents=True, exist_ok=True)

    def has_room() -> bool:
        return shutil.disk_usage(cache).free >= free_bytes

    if has_room():
        return True
    if free_bytes > shutil.disk_usage(cache).total:
        return False
    reap_scratch(cache)
    for entry in _entries(cache):
        if has_room():
            break
        _remove(entry)
    return has_room()


@dataclass(frozen=True)
class _Entry:
    path: Path
    last_used: float
    size: int


def _make_entry(cache: Path, entry: Path, make: Callable[[Path], None]) -> None:
    with scratch_folder(cache) as scratch:
        folder = scratch / "entry/root"
        folder.mkdir(parents=True)
        folder.chmod(0o755)
        make(folder)
        (folder.parent / "size").write_text(str(tree_size(folder)))
        folder.parent.rename(entry)


def _entries(cache: Path) -> list[_Entry]:
    """List what can be evicted, the longest-unused first."""
    entries = []
    for area in _EVICTABLE:
        for path in (cache / area).glob("*"):
            if path.suffix not in _LOCK_SUFFIXES:
                with suppress(FileNotFoundError):
                    entries.append(_Entry(path, path.stat().st_mtime, _size(path)))
    return sorted(entries, key=lambda entry: entry.last_used)


def _size(path: Path) -> int:
    if not path.is_dir():
        return path.stat().st_size
    if path.parent.name == _ENVIRONMENTS:
        with suppress(OSError, ValueError):
            return int((path / "size").read_text())  # it never changes, so it was measured once
    return tree_size(path)


def _remove(entry: _Entry) -> bool:
    """Remove an entry unless it is in use, and tell whether it was removed."""
    path = entry.path
    if time.time() - entry.last_used < _EVICTABLE[path.parent.name]:
        return False
    if not path.is_dir():
        path.unlink(missing_ok=True)
        return True
    with suppress(Timeout, FileNotFoundError), FileLock(f"{path}.lock", timeout=0):
        if _has_users(path):
            return False
        # It is moved first, so that no half of it is ever left in place. A move needs no room on a full disk.
        waste = path.parents[1] / "tmp" / f"evicted-{path.name}"
        waste.parent.mkdir(exist_ok=True, mode=0o700)
        remove_tree(waste)
        path.rename(waste)
        remove_tree(waste)
        remove_tree(Path(f"{path}.users"))
        return True
    return False


def _has_users(entry: Path) -> bool:
    for user in Path(f"{entry}.users").glob("*"):
        with suppress(FileNotFoundError), user.open("rb") as file:
            if not lock_descriptor(file.fileno(), blocking=False):
                return True
    return False


@contextmanager
def _in_use(entry: Path) -> Iterator[None]:
    """Keep an entry from eviction. The caller holds the entry's lock while it enters."""
    users = Path(f"{entry}.users")
    users.mkdir(exist_ok=True)
    os.utime(entry)
    with tempfile.NamedTemporaryFile(dir=users) as file:
        lock_descriptor(file.fileno())
        yield


@contextmanager
def _locked(entry: Path, check: Callable[[], None]) -> Iterator[None]:
    entry.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = FileLock(f"{entry}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_LOCK_POLL_SECONDS)
        except Timeout:
            check()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _full_disk_as_problem() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UnavailableError("the disk is full", ProblemKind.DISK_FULL) from error
