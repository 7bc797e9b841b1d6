"""Temporary folders that don't outlive their job, even one that was killed."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import lock_descriptor

_BLOCK_BYTES = 512
_GRACE_SECONDS = 5  # a folder this young may not be locked yet


@contextmanager
def scratch_folder(cache: Path) -> Iterator[Path]:
    """Make a folder that is removed when the block ends.

    The kernel drops the folder's lock when its owner dies, which is how `reap_scratch` tells.
    """
    parent = cache / "tmp"
    parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    folder = Path(tempfile.mkdtemp(dir=parent))
    handle = os.open(folder, os.O_RDONLY)
    try:
        lock_descriptor(handle)
        folder.chmod(0o755)
        yield folder
    finally:
        remove_tree(folder)
        os.close(handle)


def reap_scratch(cache: Path) -> None:
    """Remove the temporary folders whose jobs have died."""
    for folder in (cache / "tmp").glob("*"):
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            try:
                is_old = time.time() - folder.stat().st_mtime > _GRACE_SECONDS
                if is_old and lock_descriptor(handle, blocking=False):
                    remove_tree(folder)
            finally:
                os.close(handle)


def remove_tree(folder: Path) -> None:
    """Remove a folder, even one that a build left read-only, as Go does."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for parent, children, _ in os.walk(folder):
            for child in (Path(parent, name) for name in children):
                if not child.is_symlink():
                    with suppress(OSError):
                        child.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)


def empty_folder(folder: Path) -> None:
    """Leave an empty folder in the place of this one."""
    remove_tree(folder)
    folder.mkdir()
    folder.chmod(0o755)


def tree_size(folder: Path) -> int:
    """Return the bytes that a folder's files take on disk. Links are not followed."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(f"{parent}/{name}").st_blocks * _BLOCK_BYTES
    return total
