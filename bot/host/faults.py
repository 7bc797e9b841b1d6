"""Recognises, in other programs' output, the faults of this machine and its network."""

import re
import shutil
from pathlib import Path

from bot.model.problems import ProblemKind

_NEARLY_FULL_BYTES = 256 << 20
_NETWORK_ERRORS = (
    r"could not resolve (?:host|proxy)",  # curl and git
    r"temporary failure in name resolution",  # glibc
    r"dns error|dial tcp.{0,200}(?:timeout|no such host)",  # Rust and Go
    r"connection (?:refused|reset|timed out)",
    r"(?:failed|unable|couldn't) (?:to )?connect",
    r"network is unreachable",
    r"operation (?:timed out|too slow)",
    r"error sending request",  # uv and rattler
    r"early eof|empty reply from server|unexpected disconnect",  # git
    r"(?:returned error:|http|status(?: code)?:?|error \() ?(?:429|50[0234])\b",
)
_NETWORK_ERROR = re.compile("|".join(_NETWORK_ERRORS), re.IGNORECASE)
_DISK_ERROR = re.compile(r"no space left on device|disk quota exceeded", re.IGNORECASE)


def fault_in(output: str) -> ProblemKind | None:
    """Name the fault of ours that a failed program's last words show, if they show one."""
    if _DISK_ERROR.search(output):
        return ProblemKind.DISK_FULL
    if _NETWORK_ERROR.search(output):
        return ProblemKind.NETWORK
    return None


def is_nearly_full(folder: Path) -> bool:
    """Tell whether the disk that holds a folder has no room to speak of."""
    return shutil.disk_usage(folder).free < _NEARLY_FULL_BYTES
