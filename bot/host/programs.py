"""Programs that Crashbot itself needs on the host, from conda-forge where the host lacks them."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from bot.builds.cache import digest
from bot.host import conda_forge
from bot.host.scratch import scratch_folder
from config.cache import cache_folder


def tool(name: str, package: str | None = None, *, knows: str = "") -> Path:
    """The program `name`. The host's own is passed over if its help doesn't mention `knows`."""
    found = shutil.which(name)
    if found and (not knows or knows.encode() in subprocess.run([found, "--help"], capture_output=True).stdout):
        return Path(found).resolve()
    cache = cache_folder()
    folder = cache / "programs" / f"{name}-{digest(package)[:8]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with scratch_folder(cache) as scratch:
                conda_forge.install(cache, [package or name], scratch / name, str(folder), native=True)
                (scratch / name).rename(folder)
    return folder / "bin" / name
