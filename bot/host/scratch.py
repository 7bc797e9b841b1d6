"""Temporary folders that don't outlive their job, even one that was killed."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_GRACE_SECONDS = 5  # a folder this young may not be locked yet


@contextmanager
def scratch_folder(cache: Path) -> Iterator[Path]:
    """The kernel drops the folder's lock when its owner dies, which is how `reap_scratch` tells."""
    parent = cache / "tmp"
    parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    folder = Path(tempfile.mkdtemp(dir=parent))
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        folder.chmod(0o755)
        yield folder
    finally:
        remove_tree(folder)
        os.close(handle)


def reap_scratch(cache: Path) -> None:
    for folder in (cache / "tmp").glob("*"):
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if time.time() - folder.stat().st_mtime > _GRACE_SECONDS:
                    remove_tree(folder)
            finally:
                os.close(handle)


def remove_tree(folder: Path) -> None:
    """Also removes folders that a build left read-only, as Go does."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for parent, children, _ in os.walk(folder):
            for child in (Path(parent, name) for name in children):
                if not child.is_symlink():
                    with suppress(OSError):
                        child.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)


def tree_size(folder: Path) -> int:
    """Bytes on disk; links are not followed."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(f"{parent}/{name}").st_blocks * 512
    return total
