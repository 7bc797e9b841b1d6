"""What every way of running Crashbot needs: git, a cache with room, and a sandbox."""

import shutil
import subprocess
from collections.abc import Iterator

from bot.apps.doctor.guards import check_guards
from bot.host.scratch import scratch_folder
from bot.model.checks import Check
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.interface import Sandbox, SandboxError
from bot.sandbox.network import shares_host_network, slirp_namespace
from config.cache import cache_cap, cache_folder
from config.errors import CrashbotError
from config.settings import Settings

_ANOTHER = "Choose another back end with CRASHBOT_SANDBOX."
_ROOMY_GB = 5  # a compiler and a few builds


def check_machine(settings: Settings, sandbox_name: str | None) -> Iterator[Check]:
    """Check git, the disk, the sandbox and each of its guards."""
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
        yield _check_build_network(sandbox)
    except SandboxError as error:
        yield Check("sandbox", "failed", error.cause, error.cure or _ANOTHER)
    except CrashbotError as error:
        yield Check("sandbox", "failed", str(error), _ANOTHER)


def _check_build_network(sandbox: Sandbox) -> Check:
    name = "builds' network"
    if shares_host_network():
        return Check(name, "warning", "builds can reach this host's loopback", "Unset CRASHBOT_BUILD_NETWORK.")
    if sandbox.name == "bubblewrap":
        try:
            with slirp_namespace():
                pass
        except SandboxError as error:
            cure = "Install slirp4netns and let this user open /dev/net/tun, or use Docker."
            return Check(name, "warning", f"builds can reach this host's loopback: {error}", cure)
    return Check(name, "ok", "a namespace of their own")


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
    if free < _ROOMY_GB << 30:
        return Check("disk", "warning", room, cure)
    return Check("disk", "ok", room)
