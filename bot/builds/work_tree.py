"""Keeps $BUILD between a repository's builds, so that Ninja and Cargo redo only what changed.

The checkout itself is fresh each time: the host's git never works in a folder that a build could write in. Files that
did not change get their old times back, which is all that those tools go by.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

FORMAT = 1


def restore_times(checkout: Path, record: Path) -> None:
    """Give each file the time at which its content last changed between builds, and bring `record` up to date."""
    known = _read(record)
    now = time.time_ns()
    current = {}
    for path in _files(checkout):
        name = str(path.relative_to(checkout))
        content = hashlib.sha256(path.read_bytes()).hexdigest()
        known_content, changed = known.get(name, ("", now))
        if content != known_content:
            changed = now
        os.utime(path, ns=(changed, changed))
        current[name] = (content, changed)
    record.write_text(json.dumps({"format": FORMAT, "files": current}))


def _read(record: Path) -> dict[str, tuple[str, int]]:
    with suppress(OSError, ValueError):
        saved = json.loads(record.read_bytes())
        if saved["format"] == FORMAT:
            return dict(saved["files"])
    return {}


def _files(checkout: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(checkout):
        if ".git" in folders:
            folders.remove(".git")
        for name in names:
            path = Path(parent, name)
            if not path.is_symlink():
                yield path
