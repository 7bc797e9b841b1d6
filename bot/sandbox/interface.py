"""The interface that both back ends share."""

import os
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from config.errors import CrashbotError

NOBODY = 65534
WORK = "/work"
INPUT = "/input"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

Limit = Literal["time", "memory", "disk", "output"]


class SandboxError(CrashbotError):
    """No sandbox works, or one failed. It says nothing of the bug."""


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Guards:
    seconds: float = 60
    memory_mb: int = 2048
    disk_mb: int = 512  # for each writable folder
    processes: int = 512
    output_mb: int = 64
    network: bool = False


@dataclass(frozen=True)
class SandboxSpec:
    """All that a command can see beside the base system."""

    mounts: tuple[Mount, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    guards: Guards = Guards()
    check: Callable[[], None] = lambda: None  # polled while a command runs; raises to stop it


@dataclass(frozen=True)
class Run:
    status: int
    output: str  # both streams; the middle of a long one is dropped
    limit: Limit | None = None  # the one that ended it


class SandboxSession(Protocol):
    """A sandbox that is set up. Each command starts in a fresh, writable /work that holds `files`."""

    def run(self, script: str, files: Mapping[str, bytes] = {}) -> Run: ...

    def interact(self, script: str, files: Mapping[str, bytes]) -> int:
        """Run on the caller's terminal, without a time limit."""


class Sandbox(Hashable, Protocol):
    name: str
    base: str  # identifies the base system, which shapes every build

    def open(self, setting: SandboxSpec) -> AbstractContextManager[SandboxSession]: ...


def sandbox_user() -> tuple[int, int]:
    """The user and group that a command has on the host: ours, unless we are root."""
    return (NOBODY, NOBODY) if os.geteuid() == 0 else (os.geteuid(), os.getegid())


def hand_over(folder: Path) -> Path:
    """Make a folder that sandboxed commands can write in."""
    folder.mkdir(parents=True, exist_ok=True)
    if folder.stat().st_uid != sandbox_user()[0]:
        for parent, children, files in os.walk(folder):
            for name in (".", *children, *files):
                os.lchown(f"{parent}/{name}", *sandbox_user())
    return folder
