"""Matches a path as a trace prints it with the paths of a repository."""

import posixpath
from collections.abc import Iterable

_SOURCE_FOLDERS = frozenset({"src", "lib", "python", "include"})


def parts_of(path: str) -> list[str]:
    return [part for part in posixpath.normpath(path.replace("\\", "/")).split("/") if part not in ("", ".", "..")]


def shared_ending(first: list[str], second: list[str]) -> int:
    """How many parts, counted from the file's name, two paths have in common."""
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))


def matching_paths(printed: str, paths: Iterable[str]) -> list[str]:
    """The paths that share the longest ending with `printed`; none if the two share a name but lie in other folders."""
    wanted = parts_of(printed)
    if not wanted:
        return []
    fits = {}
    for path in paths:
        if path.endswith(wanted[-1]):
            parts = path.split("/")
            shared = shared_ending(wanted, parts)
            whole = shared == len(parts)
            # Installing or building moves a file out of `src/` and the like.
            if shared > 1 or (shared and (whole or len(wanted) == 1 or parts[-2] in _SOURCE_FOLDERS)):
                fits[path] = (shared, whole and len(wanted) > 1)
    best = max(fits.values(), default=None)
    return [path for path, fit in fits.items() if fit == best]
