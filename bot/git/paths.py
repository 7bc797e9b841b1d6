"""Matches a path as a trace prints it with the paths of a repository."""

import posixpath
from collections.abc import Iterable

_SOURCE_FOLDERS = frozenset({"src", "lib", "python", "include"})


def parts_of(path: str) -> list[str]:
    """Split a path of any system into its folders and its name."""
    parts = posixpath.normpath(path.replace("\\", "/")).split("/")
    return [part for part in parts if part not in ("", ".", "..")]


def shared_ending(first: list[str], second: list[str]) -> int:
    """Count the parts, from the file's name backwards, that two paths have in common."""
    count = 0
    for one, other in zip(reversed(first), reversed(second), strict=False):
        if one != other:
            break
        count += 1
    return count


def matching_paths(printed: str, paths: Iterable[str]) -> list[str]:
    """Return the paths that share the longest ending with `printed`. The same name in another folder is no match."""
    wanted = parts_of(printed)
    if not wanted:
        return []
    fits = {}
    for path in paths:
        if not path.endswith(wanted[-1]):
            continue
        parts = path.split("/")
        shared = shared_ending(wanted, parts)
        if shared > 1 or (shared == 1 and _name_is_enough(wanted, parts)):
            fits[path] = (shared, shared == len(parts) and len(wanted) > 1)
    best = max(fits.values(), default=None)
    return [path for path, fit in fits.items() if fit == best]


def _name_is_enough(wanted: list[str], parts: list[str]) -> bool:
    if len(wanted) == 1 or len(parts) == 1:
        return True
    # Installing or building moves a file out of `src/` and the like.
    return parts[-2] in _SOURCE_FOLDERS
