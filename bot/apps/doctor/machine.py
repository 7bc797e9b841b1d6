"""What every way of running Crashbot needs: git, a cache with room, and a sandbox."""

import shutil
import subprocess
from collections.abc import Iterator

from bot.apps.doctor.guards import check_guards
from bot.apps.doctor.model import Check
from bot.host.scratch import scratch_folder
from bot.sandbox.choose import choose_sandbox
from config.cache import cache_cap, cache_folder
from config.errors import CrashbotError
from config.settings import Settings

_ROOMY_GB = 5  # a compiler and a few builds


def check_machine(settings: Settings, sandbox_name: str | None) -> Iterator[Check]:
    yield _check_git()
    disk = _check_disk(settings)
    yield disk
    if disk.status == "failed":
        yield Check("sandbox", "skipped", "it needs the cache")
        return
    try:
        sandbox = choose_sandbox(sandbox_name or settings.sandbox)
        yield Check("sandbox", "ok", f"{sandbox.name} reports a segfault, an abort and an error rightly")
        yield from check_guards(sandbox)
    except CrashbotError as error:
        problem, _, cure = str(error).rpartition("). ")
        yield Check("sandbox", "failed", f"{problem})" if problem else cure, cure if problem else _ANOTHER)


_ANOTHER = "Choose another back end with CRASHBOT_SANDBOX."


def _check_git() -> Check:
    if not shutil.which("git"):
        return Check("git", "failed", "it is not on the PATH", "Install git.")
    return Check("git", "ok", subprocess.run(["git", "--version"], capture_output=True, text=True).stdout.strip())


def _check_disk(settings: Settings) -> Check:
    cache = cache_folder()
    try:
        cap = cache_cap()
        with scratch_folder(cache):
            free = shutil.disk_usage(cache).free
    except OSError as error:
        return Check(
            "disk", "failed", f"can't write in {cache}: {error.strerror}", "Set CRASHBOT_CACHE to a folder of yours."
        )
    except CrashbotError as error:
        return Check("disk", "failed", str(error), "Correct it, or unset it.")
    room = f"{free / 2**30:.1f} GB are free in {cache}, which may grow to {cap / 2**30:g} GB"
    cure = "Free some room, lower CRASHBOT_CACHE_GB, or set CRASHBOT_CACHE to a folder on a larger disk."
    if free < settings.min_free_mb << 20:
        return Check("disk", "failed", f"{room}; nothing runs with less than {settings.min_free_mb} MB", cure)
    return Check("disk", "warning", room, cure) if free < _ROOMY_GB << 30 else Check("disk", "ok", room)
