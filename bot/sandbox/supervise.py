"""Watches a sandbox's process from outside, and ends it at a limit."""

import os
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from bot.host.scratch import tree_size
from bot.sandbox.interface import Limit, Run, SandboxSpec

KEPT_BYTES = 512 * 1024  # of the output's start, and again of its end
SIGNAL_STATUS_BASE = 128
_MB = 1024 * 1024
_READ_BYTES = 1 << 16
_SHORTEST_POLL_SECONDS = 0.05
_LONGEST_POLL_SECONDS = 0.25
_FASTEST_ALLOCATION = 8192 * _MB  # bytes a second; memory is next measured when the cap could have been reached
# Kills the process group once our end of the input closes, as it does if we are killed. Bubblewrap's own
# `--die-with-parent` takes hold only after its start-up, and leaves a process behind if that is interrupted.
_ENDS_WITH_US = 'exec 3<&0 < /dev/null; (read _ <&3; kill -KILL 0) > /dev/null 2>&1 & exec "$@" 3<&-'


def supervise(argv: Sequence[str], spec: SandboxSpec, *, poll_memory: bool, env: dict[str, str] | None = None) -> Run:
    """Run a command under the limits of `spec`. None of its processes is left when this returns."""
    output = _Output()
    with subprocess.Popen(
        ["/bin/sh", "-c", _ENDS_WITH_US, "sh", *argv],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=env,
        start_new_session=True,
    ) as process:
        try:
            limit = _drain(process, output, _LimitWatch(process.pid, spec, poll_memory=poll_memory), spec)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    status = process.returncode
    if status < 0:
        status = SIGNAL_STATUS_BASE - status
    return Run(status, output.text(), limit)


class _Output:
    """The start and the end of what a command printed."""

    def __init__(self) -> None:
        self.size = 0
        self._kept = bytearray()

    def add(self, chunk: bytes) -> None:
        """Take the next bytes."""
        self.size += len(chunk)
        self._kept += chunk
        del self._kept[KEPT_BYTES:-KEPT_BYTES]

    def text(self) -> str:
        """Return what was kept, with a mark where the middle was dropped."""
        gap = b"\n[...]\n" if self.size > len(self._kept) else b""
        return (self._kept[:KEPT_BYTES] + gap + self._kept[KEPT_BYTES:]).decode(errors="replace")


class _LimitWatch:
    """Measures a command against its limits, no more often than it must."""

    def __init__(self, pid: int, spec: SandboxSpec, *, poll_memory: bool) -> None:
        self._pid = pid
        self._guards = spec.guards
        self._deadline = time.monotonic() + spec.guards.seconds
        self._memory_is_due = 0.0 if poll_memory else float("inf")
        self._folders = [mount.source for mount in spec.mounts if mount.writable]
        self._room = spec.guards.disk_mb * _MB
        self._free_at_last_walk = self._free_bytes()

    def broken_limit(self, output_size: int) -> Limit | None:
        """Name the limit that the command has gone over, if there is one."""
        if time.monotonic() > self._deadline:
            return "time"
        if output_size > self._guards.output_mb * _MB:
            return "output"
        if self._is_over_memory():
            return "memory"
        if self._is_over_disk():
            return "disk"
        return None

    def pause(self) -> float:
        """Return the seconds until the next look."""
        wanted = min(self._memory_is_due, self._deadline) - time.monotonic()
        return min(max(wanted, _SHORTEST_POLL_SECONDS), _LONGEST_POLL_SECONDS)

    def _is_over_memory(self) -> bool:
        if time.monotonic() < self._memory_is_due:
            return False
        cap = self._guards.memory_mb * _MB
        resident = {pid: _resident_bytes(pid) for pid in _descendants(self._pid)}
        used = sum(resident.values())
        if used > cap:
            # The quick figure counts a page once for each fork that shares it. The exact one is slow to read.
            used = sum(_proportional_bytes(pid, whole) for pid, whole in resident.items())
        self._memory_is_due = time.monotonic() + (cap - used) / _FASTEST_ALLOCATION
        return used > cap

    def _is_over_disk(self) -> bool:
        """Walking a build tree is slow, so it is done only when the disk has lost enough room to pass the cap."""
        free = self._free_bytes()
        self._free_at_last_walk = max(free, self._free_at_last_walk)
        if self._free_at_last_walk - free > self._room:
            self._free_at_last_walk = free
            self._room = self._guards.disk_mb * _MB - max(map(tree_size, self._folders))
        return self._room < 0

    def _free_bytes(self) -> int:
        if not self._folders:
            return 0
        return shutil.disk_usage(self._folders[0]).free


def _drain(process: subprocess.Popen[bytes], output: _Output, watch: _LimitWatch, spec: SandboxSpec) -> Limit | None:
    """Read the command's output until it ends, or until it breaks a limit, which is returned."""
    assert process.stdout
    next_look = time.monotonic() + _SHORTEST_POLL_SECONDS
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while selector.get_map() or process.poll() is None:
            seconds = max(0.0, next_look - time.monotonic())
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(seconds)
            elif selector.select(seconds):
                if chunk := os.read(process.stdout.fileno(), _READ_BYTES):
                    output.add(chunk)
                    spec.on_output(chunk)
                else:
                    selector.unregister(process.stdout)
            if time.monotonic() >= next_look or output.size > spec.guards.output_mb * _MB:
                spec.check()
                if limit := watch.broken_limit(output.size):
                    return limit
                next_look = time.monotonic() + watch.pause()
    return None


def _descendants(pid: int) -> list[int]:
    try:
        return [child.pid for child in psutil.Process(pid).children(recursive=True)]
    except psutil.Error:
        return []


def _resident_bytes(pid: int) -> int:
    """Return a process's memory without mapped files: a compiler's code is the page cache's, and can be dropped."""
    return sum(_read_sizes(pid, "status", (b"RssAnon:", b"RssShmem:")))


def _proportional_bytes(pid: int, resident: int) -> int:
    """Return a process's share of its pages. One that hides this counts in full."""
    shares = _read_sizes(pid, "smaps_rollup", (b"Pss_Anon:", b"Pss_Shmem:"))
    if not shares:
        return min(resident, _resident_bytes(pid))
    return sum(shares)


def _read_sizes(pid: int, file: str, labels: tuple[bytes, ...]) -> list[int]:
    try:
        lines = Path(f"/proc/{pid}/{file}").read_bytes().splitlines()
    except OSError:
        return []
    return [int(line.split()[1]) * 1024 for line in lines if line.startswith(labels)]
