"""Tells whether a change is aimed at a crash. An ordinary error after it counts as a fix only if it is."""

import re
from contextlib import suppress

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.model.crash import Crash, Frame
from bot.model.revision import Boundary
from bot.report.crash.symbols import name_parts

_CALLERS_COUNTED = 2
_LINES_AROUND = 1  # of a call in `main`, which holds too much else to count as a whole
_MAX_COMMITS_READ = 100


def addresses_crash(repository: Repository, change: Boundary, crash: Crash | None, number: int | None) -> bool:
    """Tell whether a change names the issue, or changes the code of the crash as it is at `change.before`."""
    before, after = change.before.id, change.after.id
    if number is not None:
        messages = repository.run("log", f"-{_MAX_COMMITS_READ}", "--format=%B", after, f"^{before}", "--")
        if re.search(rf"(?:#|/issues/|\b[Gg][Hh]-){number}\b", messages):
            return True
    return any(_changes_frame(repository, before, after, frame) for frame in _crashing_frames(crash))


def _crashing_frames(crash: Crash | None) -> list[Frame]:
    if crash is None or crash.top_frame is None:
        return []
    functions = [frame.function for frame in crash.frames]
    start = functions.index(crash.top_frame.function) + 1 if crash.top_frame.function in functions else 0
    return [crash.top_frame, *crash.frames[start : start + _CALLERS_COUNTED]]


def _changes_frame(repository: Repository, before: str, after: str, frame: Frame) -> bool:
    path = repository.find_path(before, frame.file) if frame.file else None
    if path is None:
        return False
    context = f"-U{_LINES_AROUND}" if frame.function == "main" else "--function-context"
    with suppress(GitError, UnidiffParseError):
        diff = repository.run("diff-tree", "-p", "--no-ext-diff", "-U0", context, before, after, "--", path)
        hunks = [hunk for file in PatchSet(diff + "\n") for hunk in file]
        if frame.line:
            return any(0 <= frame.line - hunk.source_start < hunk.source_length for hunk in hunks)
        name = name_parts(frame.function or "")[-1:]
        return any(f"{part}(" in str(hunk) for part in name for hunk in hunks)
    return False
