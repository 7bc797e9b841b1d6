"""Programs that Crashbot itself needs on the host, from conda-forge where the host lacks them."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from bot.host import conda_forge
from bot.host.cache_entries import digest
from bot.host.scratch import scratch_folder
from config.cache import cache_folder

_HASH_LENGTH = 8


def tool(name: str, package: str | None = None, *, knows: str = "") -> Path:
    """Return the path of a program. The host's own is passed over if its help doesn't mention `knows`."""
    found = shutil.which(name)
    if not found or not _mentions(found, knows):
        return conda_program(name, package)
    # Debian's `redis-server` is a link to a program that goes by the name it was called by.
    target = Path(found).resolve()
    if target.name != name:
        return Path(found).absolute()
    return target


def conda_program(name: str, package: str | None = None) -> Path:
    """Return the path of a program from conda-forge, which is installed on first use."""
    cache = cache_folder()
    folder = cache / "programs" / f"{name}-{digest(package)[:_HASH_LENGTH]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with scratch_folder(cache) as scratch:
                conda_forge.install(cache, [package or name], scratch / name, str(folder), native=True)
                (scratch / name).rename(folder)
    return folder / "bin" / name


def _mentions(program: str, word: str) -> bool:
    return not word or word.encode() in subprocess.run([program, "--help"], capture_output=True).stdout
