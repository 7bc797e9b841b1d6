"""Lists and installs conda-forge packages."""

import json
import platform
import subprocess
import sys
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from bot.host.faults import fault_in
from bot.host.scratch import scratch_folder
from bot.model.problems import ProblemKind, UnavailableError

ARCH = {"arm64": "aarch64", "amd64": "x86_64"}.get(platform.machine().lower(), platform.machine())
_LINUX = {"x86_64": "linux-64"}.get(ARCH, f"linux-{ARCH}")
_MACOS = {"x86_64": "osx-64"}.get(ARCH, "osx-arm64")
_HOST = _LINUX if sys.platform == "linux" else _MACOS
_QUOTED_CHARACTERS = 800
_SECONDS = 1800


def list_releases(cache: Path, name: str) -> dict[str, str | None]:
    """Return each version of a package for Linux, with the day it came out."""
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


def install_as_of(
    cache: Path, specs: Sequence[str], folder: Path, prefix: str, day: date | None, constraints: Sequence[str]
) -> None:
    """Install the packages that were out before a day or, where those can't be solved, today's."""
    try:
        install(cache, specs, folder, prefix, before=day, constraints=constraints)
    except UnavailableError as error:
        # Packages are rebuilt, and the first builds are withdrawn.
        if day is None or error.problem.is_ours:
            raise
        install(cache, specs, folder, prefix, constraints=constraints)


def _ask(cache: Path, purpose: str, **request: object) -> Any:
    argv = [sys.executable, "-P", str(Path(__file__).with_name("rattler_child.py"))]
    text = json.dumps({"index": cache / "conda-index", **request}, default=str)
    try:
        done = subprocess.run(
            argv, input=text, capture_output=True, text=True, timeout=_SECONDS, umask=0o022, check=False
        )
    except subprocess.TimeoutExpired:
        message = f"conda-forge could not {purpose} in {_SECONDS // 60} minutes"
        raise UnavailableError(message, ProblemKind.NETWORK) from None
    reply = json.loads(done.stdout or "{}")
    if "result" in reply:
        return reply["result"]
    said = reply.get("error", done.stderr).replace(str(cache), "CACHE").strip()
    # Only the solver's refusal is about the packages. All else is a fault of fetching or unpacking them.
    kind = fault_in(said) or ProblemKind.NETWORK
    if reply.get("is_refusal"):
        kind = ProblemKind.BUILD_FAILED
    raise UnavailableError(f"conda-forge could not {purpose}:\n{said[:_QUOTED_CHARACTERS]}", kind)
