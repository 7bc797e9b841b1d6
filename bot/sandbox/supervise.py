"""Watches a sandbox's process from outside, and ends it at a limit."""

import os
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from bot.host.scratch import tree_size
from bot.sandbox.interface import Limit, Run, SandboxSpec

KEPT_BYTES = 512 * 1024  # of the output's start, and again of its end
_POLL_SECONDS = 0.05
_MB = 1024 * 1024


def supervise(
    argv: Sequence[str], setting: SandboxSpec, *, poll_memory: bool, env: dict[str, str] | None = None
) -> Run:
    guards, output = setting.guards, _Output()
    deadline = time.monotonic() + guards.seconds
    disk_is_full = _disk_watch([mount.source for mount in setting.mounts if mount.writable], guards.disk_mb * _MB)

    def broken_limit() -> Limit | None:
        setting.check()
        if time.monotonic() > deadline:
            return "time"
        if output.size > guards.output_mb * _MB:
            return "output"
        if poll_memory and _resident_bytes(process.pid) > guards.memory_mb * _MB:
            return "memory"
        return "disk" if disk_is_full() else None

    with subprocess.Popen(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env, process_group=0
    ) as process:
        try:
            limit = _drain(process, output, broken_limit)
        finally:
            process.kill()
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode
    # Short of our own limits, only the kernel sends SIGKILL, and only for memory.
    return Run(status, output.text(), limit or ("memory" if status == 128 + signal.SIGKILL else None))


class _Output:
    def __init__(self) -> None:
        self.size = 0
        self._kept = bytearray()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._kept += chunk
        del self._kept[KEPT_BYTES:-KEPT_BYTES]

    def text(self) -> str:
        gap = b"\n[...]\n" if self.size > len(self._kept) else b""
        return (self._kept[:KEPT_BYTES] + gap + self._kept[KEPT_BYTES:]).decode(errors="replace")


def _drain(process: subprocess.Popen[bytes], output: _Output, broken_limit: Callable[[], Limit | None]) -> Limit | None:
    assert process.stdout
    next_look = time.monotonic() + _POLL_SECONDS
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while selector.get_map() or process.poll() is None:
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            elif selector.select(_POLL_SECONDS):
                if chunk := os.read(process.stdout.fileno(), 1 << 16):
                    output.add(chunk)
                else:
                    selector.unregister(process.stdout)
            if time.monotonic() >= next_look:
                if limit := broken_limit():
                    return limit
                next_look = time.monotonic() + _POLL_SECONDS
    return None


def _resident_bytes(pid: int) -> int:
    """Without mapped files: a compiler's gigabyte of code is the page cache's, and can be dropped."""
    total = 0
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(OSError):
                lines = Path(f"/proc/{process.pid}/status").read_bytes().splitlines()
                total += sum(int(line.split()[1]) for line in lines if line.startswith((b"RssAnon:", b"RssShmem:")))
    return total * 1024


def _disk_watch(folders: list[Path], cap: int) -> Callable[[], bool]:
    """Walking a build tree is slow, so it is done only when the disk has lost enough room for a cap to be passed."""
    if not folders:
        return lambda: False
    free_at_last_walk = shutil.disk_usage(folders[0]).free
    room = cap

    def is_full() -> bool:
        nonlocal free_at_last_walk, room
        free = shutil.disk_usage(folders[0]).free
        free_at_last_walk = max(free, free_at_last_walk)
        if free_at_last_walk - free > room:
            free_at_last_walk, room = free, cap - max(map(tree_size, folders))
        return room < 0

    return is_full
