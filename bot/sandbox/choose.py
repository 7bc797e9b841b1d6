"""Picks a sandbox that is shown to work."""

import os
import sys
from functools import cache
from pathlib import Path

from bot.host.programs import tool
from bot.host.scratch import reap_scratch
from bot.sandbox.bubblewrap import Bubblewrap
from bot.sandbox.interface import Guards, Sandbox, SandboxError, SandboxSpec
from bot.sandbox.oci import Engine
from config.cache import cache_folder
from config.errors import CrashbotError, InputError

_ENGINES = ("docker", "podman")
BACK_ENDS = ("bubblewrap", *_ENGINES)
_CANARY_SECONDS = 30
_QUOTED_CHARACTERS = 300
_CANARIES = {"sh -c 'kill -SEGV $$'": 139, "sh -c 'kill -ABRT $$'": 134, "exit 1": 1}
# The kernel switch that keeps bubblewrap from its user namespace, its blocking value, and the value that cures it.
_SWITCHES = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
)


@cache
def choose_sandbox(name: str | None = None, image: str | None = None) -> Sandbox:
    """Return the named back end, or the first that passes the canary."""
    name = name or os.environ.get("CRASHBOT_SANDBOX")
    if name == "bubblewrap" and image:
        raise InputError("the config's `image` needs Docker or Podman; bubblewrap runs on the host's system")
    image = image or os.environ.get("CRASHBOT_IMAGE")
    candidates = _candidates(name, image)
    reap()
    problems = []
    for candidate in candidates:
        try:
            sandbox = _set_up(candidate, image)
            check_canaries(sandbox)
        except CrashbotError as error:
            problems.append(f"{candidate}: {error}")
        else:
            return sandbox
    cure = namespace_cure() if "bubblewrap" in candidates else None
    raise SandboxError(f"No sandbox works here ({'; '.join(problems)})", cure or "Install and start Docker or Podman.")


def check_canaries(sandbox: Sandbox) -> None:
    """Check that known statuses come back right. Some engines report 0 for a command that segfaulted."""
    with sandbox.open(SandboxSpec(guards=Guards(seconds=_CANARY_SECONDS))) as session:
        for script, status in _CANARIES.items():
            run = session.run(script)
            if run.status != status:
                said = run.output.strip()[-_QUOTED_CHARACTERS:]
                raise SandboxError(f"`{script}` ended with {run.status}, not {status}: {said}")


def namespace_cure(switches: Path = Path("/proc/sys")) -> str | None:
    """Say how to allow bubblewrap its user namespace, if a kernel switch denies it one."""
    for switch, blocking, cure in _SWITCHES:
        file = switches / switch.replace(".", "/")
        if file.exists() and file.read_text().strip() == blocking:
            return f"This system denies bubblewrap a user namespace. To allow it: sudo sysctl -w {switch}={cure}"
    return None


def reap() -> None:
    """Remove the folders of jobs that were killed. Their sandboxes ended with them."""
    reap_scratch(cache_folder())


def _candidates(name: str | None, image: str | None) -> tuple[str, ...]:
    if name and name not in BACK_ENDS:
        raise InputError(f"CRASHBOT_SANDBOX is `{name}`; it must be one of {', '.join(BACK_ENDS)}")
    if name:
        return (name,)
    if image:
        return _ENGINES
    return BACK_ENDS


def _set_up(name: str, image: str | None) -> Sandbox:
    if name != "bubblewrap":
        return Engine(name, image, cache_folder(), os.environ.get("CRASHBOT_OCI_RUNTIME"))
    if sys.platform != "linux":
        raise SandboxError("it runs only on Linux")
    return Bubblewrap(tool("bwrap", "bubblewrap>=0.8", knows="--disable-userns"), cache_folder())
