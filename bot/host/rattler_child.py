"""Talks to conda-forge, as a process of its own: py-rattler hangs after a fork and can segfault at exit.

It reads one JSON request on standard input. No package's code runs, since link scripts stay off.
"""

import asyncio
import json
import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from rattler import (
    BuildString,
    Gateway,
    GenericVirtualPackage,
    PackageName,
    Subdir,
    Version,
    VirtualPackage,
    install,
    solve,
)

CHANNELS = ["conda-forge"]


async def list_releases(request: dict[str, Any], gateway: Gateway) -> dict[str, str | None]:
    """Return each version with the day of its first upload."""
    days: dict[str, str | None] = {}
    for records in await gateway.query(CHANNELS, [request["platform"], "noarch"], [request["name"]], recursive=False):
        for record in records:
            known = [days.get(str(record.version)), record.timestamp.date().isoformat() if record.timestamp else None]
            days[str(record.version)] = min(filter(None, known), default=None)
    return days


async def create(request: dict[str, Any], gateway: Gateway) -> None:
    """Solve the request's specs, and install the result."""
    system = {"__linux": "5.10", "__unix": "0", "__glibc": "2.36"}  # of the default image, where the host is not Linux
    assumed = [
        GenericVirtualPackage(PackageName(name), Version(version), BuildString("0")) for name, version in system.items()
    ]
    records = await solve(
        CHANNELS,
        request["specs"],
        gateway=gateway,
        platforms=[request["platform"], "noarch"],
        virtual_packages=VirtualPackage.detect() if sys.platform == "linux" or request["native"] else assumed,
        constraints=request["constraints"],
        exclude_newer=datetime.fromisoformat(request["before"]) if request["before"] else None,
    )
    await install(
        records,
        request["folder"],
        cache_dir=Path(request["packages"]),
        platform=Subdir(request["platform"]),
        execute_link_scripts=False,
        show_progress=False,
        alternative_target_prefix=request["prefix"],
    )


def _is_refusal(error: Exception) -> bool:
    """Tell whether asking again can't help: the specs are wrong, can't be solved, or name a file that is gone."""
    return type(error).__name__.startswith(("Solver", "Invalid")) or "404 Not Found" in str(error)


def main() -> None:
    """Answer one request."""
    request = json.load(sys.stdin)
    action = list_releases if "name" in request else create
    reply: dict[str, object]
    try:
        reply = {"result": asyncio.run(action(request, Gateway(cache_dir=Path(request["index"]))))}
    except Exception as error:  # rattler's errors share no base class
        reply = {"error": str(error), "is_refusal": _is_refusal(error)}
    print(json.dumps(reply), flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
