"""The bubblewrap back end: the host's system read-only, in namespaces of its own."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bot.sandbox.interface import NOBODY, SYSTEM_PATH, Mount, Run, SandboxSession, SandboxSpec
from bot.sandbox.interior import LAUNCH, TEMPORARY_FOLDERS, Interior, host_identity, host_system, prepare_interior
from bot.sandbox.network import SLIRP_RESOLVER, own_namespace
from bot.sandbox.seccomp import filter_file
from bot.sandbox.supervise import supervise

_CPU_TOPOLOGY = "/sys/devices/system/cpu"
_STAGE = "/sys/class"  # on every Linux and never a mount's source, so covering it hides nothing that we need
_SECCOMP_DESCRIPTOR = 9
# The sandbox's process 1 is a copy of bwrap, whose variables can be read in /proc: give it none of ours.
_BARE_ENV = {"PATH": f"{SYSTEM_PATH}:/usr/sbin:/sbin"}
_FIRST_TO_BE_KILLED = "echo 1000 > /proc/self/oom_score_adj"


class Bubblewrap:
    """Starts a fresh bubblewrap for each command."""

    name = "bubblewrap"

    def __init__(self, program: Path, cache: Path) -> None:
        self.base = host_identity()
        self._program = program
        self._cache = cache

    @contextmanager
    def open(self, spec: SandboxSpec) -> Iterator[SandboxSession]:
        """Set up a sandbox, which lasts until the block ends."""
        with ExitStack() as stack:
            enter_network = stack.enter_context(own_namespace()) if spec.guards.network else []
            interior = stack.enter_context(prepare_interior(spec, self._cache, own_network=bool(enter_network)))
            if enter_network:
                interior.add_file("/etc/resolv.conf", f"nameserver {SLIRP_RESOLVER}\n")
            if not spec.guards.network:
                interior.add_file("/etc/hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n")
            yield _BubblewrapSession(self._program, spec, interior, enter_network, filter_file(self._cache))


@dataclass
class _BubblewrapSession:
    program: Path
    spec: SandboxSpec
    interior: Interior
    enter_network: list[str]
    seccomp_filter: Path

    def run(self, script: str, files: Mapping[str, bytes] = {}) -> Run:
        """Run a shell script to its end, or to a limit."""
        self.interior.stage(script, files)
        return supervise(self._argv(), self.spec, poll_memory=True, env=_BARE_ENV)

    def interact(self, script: str, files: Mapping[str, bytes]) -> int:
        """Run a shell script on the caller's terminal."""
        self.interior.stage(script, files)
        return subprocess.run(self._argv("--new-session"), env=_BARE_ENV, check=False).returncode

    def _argv(self, *options: str) -> list[str]:
        guards = self.spec.guards
        launcher, mounts = [str(self.program)], self.interior.mounts
        if os.geteuid() == 0:
            launcher, mounts = _as_nobody(self.program, mounts)
        open_filter = f'exec "$@" {_SECCOMP_DESCRIPTOR}< {shlex.quote(str(self.seccomp_filter))}'
        argv = ["sh", "-c", open_filter, "sh", *self.enter_network, *launcher, *options]
        argv += ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent"]
        argv += ["--seccomp", str(_SECCOMP_DESCRIPTOR), "--hostname", "sandbox"]
        if guards.network:
            argv.append("--share-net")
        argv += self._file_system_options(mounts)
        for name, value in self.interior.env.items():
            argv += ["--setenv", name, value]
        # Bubblewrap's own processes stay in the supervisor's process group, and `setsid` takes the command out of it.
        limited = ["/usr/bin/setsid", "/usr/bin/prlimit", f"--nproc={guards.processes}"]
        return [*argv, "--", *limited, "/bin/sh", "-c", f"{_FIRST_TO_BE_KILLED}; {LAUNCH}"]

    def _file_system_options(self, mounts: list[Mount]) -> list[str]:
        system, links = host_system()
        options = ["--proc", "/proc", "--dev", "/dev"]
        for link, target in links.items():
            options += ["--symlink", target, link]
        for folder in TEMPORARY_FOLDERS:
            options += ["--size", str(self.spec.guards.disk_mb << 20), "--tmpfs", folder]
        for mount in (*system, *mounts):
            options += ["--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target]
        optional = {_CPU_TOPOLOGY}
        if self.spec.guards.network:
            optional |= {"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"}
        for path in sorted(optional - {mount.target for mount in mounts}):
            options += ["--ro-bind-try", path, path]
        return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]


def _as_nobody(program: Path, mounts: list[Mount]) -> tuple[list[str], list[Mount]]:
    """Return a command that starts bubblewrap as `nobody`, and the mounts as it can reach them.

    Started by root, bubblewrap only renames the user. Nobody can't enter root's home, where the cache lies, so each
    source is first bound to an open path, in a mount namespace that ends with the command.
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
