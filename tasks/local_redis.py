"""A Redis of our own, on a Unix socket that only this user can reach."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import redis

from bot.host.programs import tool
from config.errors import CrashbotError

START_SECONDS = 60
MAX_SOCKET_PATH_BYTES = 100


@contextmanager
def local_redis(folder: Path) -> Iterator[tuple[str, "subprocess.Popen[bytes]"]]:
    """Run Redis with its data in `folder`, and yield its URL and process. A kill loses no accepted job."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    socket, log = folder / "redis.sock", folder / "redis.log"
    if len(os.fsencode(socket)) > MAX_SOCKET_PATH_BYTES:
        raise CrashbotError(f"{folder}: too long a path for Redis's socket")
    if _answers(socket):
        raise CrashbotError(f"a Redis already runs in {folder}: stop the other `crashbot serve`, or the Redis it left")
    options = {
        "port": 0,
        "unixsocket": socket,
        "unixsocketperm": 700,
        "dir": folder,
        "logfile": log,
        "appendonly": "yes",
        "save": "",
        "maxmemory-policy": "noeviction",
    }
    arguments = [part for name, value in options.items() for part in (f"--{name}", str(value))]
    # In a process group of its own, it outlasts a Ctrl-C until the workers have handed back their jobs.
    process = subprocess.Popen([tool("redis-server"), *arguments], process_group=0)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(socket):
            if process.poll() is not None or time.monotonic() > deadline:
                raise CrashbotError(f"Redis did not start; see {log}")
            time.sleep(0.05)
        yield f"unix://{socket}", process
    finally:
        process.terminate()
        process.wait()


def watch_redis(url: str) -> None:
    """Return when that Redis has ended."""
    while _answers(Path(url.removeprefix("unix://"))):
        time.sleep(1)


def _answers(socket: Path) -> bool:
    try:
        with redis.Redis.from_url(f"unix://{socket}") as client:
            return bool(client.ping())
    except redis.ConnectionError:
        return False
