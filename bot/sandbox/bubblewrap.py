"""The bubblewrap back end: the host's system read-only, in namespaces of its own."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bot.host.scratch import scratch_folder
from bot.sandbox.interface import NOBODY, SYSTEM_PATH, Mount, Run, SandboxSession, SandboxSpec
from bot.sandbox.interior import LAUNCH, TEMPORARY_FOLDERS, furnish, host_identity, host_system, stage
from bot.sandbox.supervise import supervise

_RESOLVER_FILES = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf")
_CPU_TOPOLOGY = "/sys/devices/system/cpu"
_STAGE = "/sys/class"  # on every Linux and never a mount's source, so covering it hides nothing that we need
# The sandbox's process 1 is a copy of bwrap, whose variables can be read in /proc: give it none of ours.
_BARE_ENV = {"PATH": f"{SYSTEM_PATH}:/usr/sbin:/sbin"}


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, program: Path, cache: Path) -> None:
        self.base = host_identity()
        self._program = program
        self._cache = cache

    @contextmanager
    def open(self, setting: SandboxSpec) -> Iterator[SandboxSession]:
        with scratch_folder(self._cache) as scratch:
            yield _Session(self._program, setting, scratch, *furnish(setting, scratch))


@dataclass
class _Session:
    program: Path
    setting: SandboxSpec
    scratch: Path
    mounts: list[Mount]
    env: dict[str, str]

    def run(self, script: str, files: Mapping[str, bytes] = {}) -> Run:
        stage(self.scratch, script, files)
        return supervise(self._argv(), self.setting, poll_memory=True, env=_BARE_ENV)

    def interact(self, script: str, files: Mapping[str, bytes]) -> int:
        stage(self.scratch, script, files)
        return subprocess.run(self._argv(), env=_BARE_ENV, check=False).returncode

    def _argv(self) -> list[str]:
        guards = self.setting.guards
        launcher, mounts = _as_nobody(self.program, self.mounts) if os.geteuid() == 0 else ([self.program], self.mounts)
        system, links = host_system()
        argv = [*map(str, launcher), "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
        argv += ["--die-with-parent", "--new-session", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
        for link, target in links.items():
            argv += ["--symlink", target, link]
        for folder in TEMPORARY_FOLDERS:
            argv += ["--size", str(guards.disk_mb << 20), "--tmpfs", folder]
        for mount in (*system, *mounts):
            argv += ["--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target]
        for path in (_CPU_TOPOLOGY, *(_RESOLVER_FILES if guards.network else ())):
            argv += ["--ro-bind-try", path, path]
        argv += ["--share-net"] if guards.network else ["--ro-bind", str(mounts[0].source / "hosts"), "/etc/hosts"]
        for name, value in self.env.items():
            argv += ["--setenv", name, value]
        argv += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]
        first_to_be_killed = "echo 1000 > /proc/self/oom_score_adj"
        return [
            *argv,
            "--",
            "/usr/bin/prlimit",
            f"--nproc={guards.processes}",
            "/bin/sh",
            "-c",
            f"{first_to_be_killed}; {LAUNCH}",
        ]


def _as_nobody(program: Path, mounts: list[Mount]) -> tuple[list[str], list[Mount]]:
    """Started by root, bubblewrap only renames the user, so we become nobody first.

    Nobody can't enter root's home, where the cache lies. So each source is first bound to an open path, in a mount
    namespace that ends with the command.
    """
    steps = [f"mount -n -t tmpfs -o mode=755 stage {_STAGE}"]
    prefix = program.parents[1]  # a conda-forge build finds its libraries beside it
    for index, source in enumerate([*(mount.source for mount in mounts), prefix]):
        target = f"{_STAGE}/{index}"
        steps.append(f"mkdir {target}" if source.is_dir() else f": > {target}")
        steps.append(f"mount -n --bind {shlex.quote(str(source))} {target}")
    steps.append(f'exec setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups "$@"')
    staged_program = f"{_STAGE}/{len(mounts)}/{program.relative_to(prefix)}"
    launcher = ["unshare", "--mount", "--propagation", "private", "sh", "-c", " && ".join(steps), "sh", staged_program]
    return launcher, [replace(mount, source=Path(f"{_STAGE}/{index}")) for index, mount in enumerate(mounts)]
