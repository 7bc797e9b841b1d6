"""Remembers source builds that failed, so that the next issue neither waits for one nor is charged for it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bot.builds.build_log import BuildError
from bot.model.problems import ProblemKind

FORMAT = 1
_REMEMBERED_SECONDS = 24 * 3600  # what a recipe downloads may be mended upstream


@contextmanager
def remembering_failure(cache: Path, key: str, *, retry: bool) -> Iterator[None]:
    """Raise the block's earlier failure again unless told to `retry`, and record a new one that is not ours."""
    record = cache / "failures" / f"{key}.json"
    if not retry and (known := _read(record)):
        raise known
    try:
        yield
    except BuildError as error:
        if not error.problem.is_ours:
            record.parent.mkdir(exist_ok=True, mode=0o700)
            record.write_text(json.dumps({"format": FORMAT, "message": str(error), "log": str(error.log)}))
        raise
    record.unlink(missing_ok=True)


def _read(record: Path) -> BuildError | None:
    with suppress(OSError, ValueError):
        saved = json.loads(record.read_bytes())
        if saved["format"] == FORMAT and time.time() - record.stat().st_mtime < _REMEMBERED_SECONDS:
            return BuildError(saved["message"], ProblemKind.BUILD_FAILED, Path(saved["log"]))
    return None
