"""Lists and installs conda-forge packages."""

import json
import platform
import subprocess
import sys
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from bot.host.scratch import scratch_folder
from bot.model.problems import UnavailableError

ARCH = {"arm64": "aarch64", "amd64": "x86_64"}.get(platform.machine().lower(), platform.machine())
_LINUX = "linux-64" if ARCH == "x86_64" else f"linux-{ARCH}"
_HOST = _LINUX if sys.platform == "linux" else "osx-64" if ARCH == "x86_64" else "osx-arm64"
_SECONDS = 1800


def list_releases(cache: Path, name: str) -> dict[str, str | None]:
    """Each version for Linux, with the day it came out."""
    days: dict[str, str | None] = _ask(cache, f"list `{name}`", name=name, platform=_LINUX)
    return days


def install(
    cache: Path,
    specs: Sequence[str],
    folder: Path,
    prefix: str,
    *,
    native: bool = False,
    before: date | None = None,
    constraints: Sequence[str] = (),
) -> None:
    """Install into `folder` for use at the path `prefix`: in a sandbox or, if `native`, on the host."""
    # Files are hard links into the package cache, so each environment gets one of its own.
    with scratch_folder(cache) as packages:
        _ask(
            cache,
            f"install {', '.join(specs)}",
            specs=specs,
            folder=folder,
            prefix=prefix,
            packages=packages,
            platform=_HOST if native else _LINUX,
            native=native,
            before=before and datetime.combine(before, time(), UTC).isoformat(),
            constraints=constraints,
        )


def _ask(cache: Path, purpose: str, **request: object) -> Any:
    argv = [sys.executable, "-P", str(Path(__file__).with_name("rattler_child.py"))]
    text = json.dumps({"index": cache / "conda-index", **request}, default=str)
    try:
        done = subprocess.run(
            argv, input=text, capture_output=True, text=True, timeout=_SECONDS, umask=0o022, check=False
        )
        reply = json.loads(done.stdout) if done.stdout else {"error": done.stderr[-500:]}
    except subprocess.TimeoutExpired:
        reply = {"error": f"no answer in {_SECONDS // 60} minutes"}
    if "error" in reply:
        raise UnavailableError(f"conda-forge could not {purpose}:\n{reply['error'].strip()[:800]}")
    return reply["result"]
