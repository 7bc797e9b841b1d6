"""The interface that both back ends share."""

import os
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from bot.model.problems import Problem, ProblemKind
from config.errors import CrashbotError

NOBODY = 65534
WORK = "/work"
INPUT = "/input"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

Limit = Literal["time", "memory", "disk", "output"]


class SandboxError(CrashbotError):
    """No sandbox works, or one failed. It says nothing of the bug, and its words are for the operator alone."""

    problem = Problem(ProblemKind.NO_SANDBOX)

    def __init__(self, cause: str, cure: str | None = None) -> None:
        super().__init__(". ".join(filter(None, (cause, cure))))
        self.cause = cause
        self.cure = cure


@dataclass(frozen=True)
class Mount:
    """A file or folder of the host, and the path at which a command sees it."""

    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Guards:
    """What one command may use."""

    seconds: float = 60
    memory_mb: int = 2048
    disk_mb: int = 512  # for each writable folder
    processes: int = 512
    output_mb: int = 64
    network: bool = False  # a way out, but none to the host's loopback
    cpus: int | None = None  # only Docker and Podman can cap this


@dataclass(frozen=True)
class SandboxSpec:
    """All that a command can see beside the base system."""

    mounts: tuple[Mount, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    guards: Guards = Guards()
    check: Callable[[], None] = lambda: None  # polled while a command runs; raises to stop it
    on_output: Callable[[bytes], None] = lambda _: None  # gets all output, as it comes
    mirrors: tuple[str, ...] = ()  # URLs that a command with the network can reach even on the host's loopback


@dataclass(frozen=True)
class Run:
    """How a command ended."""

    status: int
    output: str  # both streams; the middle of a long one is dropped
    limit: Limit | None = None  # the one that ended it


class SandboxSession(Protocol):
    """A sandbox that is set up. Each command starts in a fresh, writable /work that holds `files`."""

    def run(self, script: str, files: Mapping[str, bytes] = {}) -> Run:
        """Run a shell script to its end, or to a limit."""

    def interact(self, script: str, files: Mapping[str, bytes]) -> int:
        """Run a shell script on the caller's terminal, without a time limit, and return its status."""


class Sandbox(Hashable, Protocol):
    """A back end that is known to work on this machine."""

    name: str
    base: str  # identifies the base system, which shapes every build

    def open(self, spec: SandboxSpec) -> AbstractContextManager[SandboxSession]:
        """Set up a sandbox, which lasts until the block ends."""


def sandbox_user() -> tuple[int, int]:
    """Return the user and group that a command has on the host: ours, unless we are root."""
    if os.geteuid() == 0:
        return NOBODY, NOBODY
    return os.geteuid(), os.getegid()


def hand_over(folder: Path) -> Path:
    """Make a folder that sandboxed commands can write in."""
    folder.mkdir(parents=True, exist_ok=True)
    if folder.stat().st_uid != sandbox_user()[0]:
        for parent, children, files in os.walk(folder):
            for name in (".", *children, *files):
                os.lchown(f"{parent}/{name}", *sandbox_user())
    return folder
