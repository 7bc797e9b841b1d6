"""The back end for Docker and Podman: one container for a run of commands, each started with `exec`."""

import csv
import hashlib
import io
import secrets
import signal
import subprocess
import sys
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bot.sandbox.interface import Guards, Mount, Run, SandboxError, SandboxSession, SandboxSpec, sandbox_user
from bot.sandbox.interior import LAUNCH, TEMPORARY_FOLDERS, Interior, host_identity, host_system, prepare_interior
from bot.sandbox.network import shares_host_network
from bot.sandbox.supervise import SIGNAL_STATUS_BASE, supervise

DEFAULT_IMAGE = "debian:12"  # where the host is not Linux
SKELETON = "localhost/crashbot-host"
LABEL = "crashbot.sandbox"
_CALL_SECONDS = 60
_PULL_SECONDS = 1800
_STOP_SECONDS = 10
_QUOTED_CHARACTERS = 300
_KILLED = SIGNAL_STATUS_BASE + signal.SIGKILL

# Process 1 lives as long as our end of its input is open, so the container ends with its worker, however that dies.
# It has a user of its own, which no command can signal.
_KEEPER = "echo ready; cat > /dev/null; exit"
_KEEPER_USER = "65533:65533"
_WIPE = f"chmod -R u+rwX {' '.join(TEMPORARY_FOLDERS)}; find {' '.join(TEMPORARY_FOLDERS)} -mindepth 1 -delete"
_KILLED_FOR_MEMORY = "grep -qs '^oom_kill [1-9]' /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control"
_SESSION = (
    f"exec 2>&1; {{ {_WIPE}; }} 2> /dev/null; {LAUNCH}; status=$?; kill -9 -1 2> /dev/null; "
    f"{_KILLED_FOR_MEMORY} && exit {_KILLED}; exit $status"
)


class Engine:
    """Docker or Podman, with the image that is the base system."""

    def __init__(self, name: str, image: str | None, cache: Path, runtime: str | None = None) -> None:
        self.name = name
        self._cache = cache
        self._options = []
        if runtime:
            self._options.append(f"--runtime={runtime}")
        if name == "podman" and self.call("info", "--format", "{{.Host.Security.Rootless}}") == "true":
            self._options.append("--userns=keep-id")
        self._system: list[Mount] = []
        if image or sys.platform != "linux":
            self.image = self.base = self._pulled(image or DEFAULT_IMAGE)
        else:
            self._system, links = host_system()
            self.image, self.base = self._skeleton(links), host_identity()

    @contextmanager
    def open(self, spec: SandboxSpec) -> Iterator[SandboxSession]:
        """Set up a sandbox, which lasts until the block ends."""
        with prepare_interior(spec, self._cache, own_network=not shares_host_network()) as interior:
            options = [*self._options, *_guard_options(spec.guards), *self._cpu_options(spec.guards.cpus)]
            options += map(_mount_option, [*self._system, *interior.mounts])
            options += [f"--env={name}={value}" for name, value in interior.env.items()]
            container = _Container(self, options, spec, interior)
            try:
                yield container
            finally:
                container.stop()

    def call(self, *args: str, data: bytes = b"", seconds: int = _CALL_SECONDS) -> str:
        """Run the engine's client, and return its output."""
        try:
            done = subprocess.run([self.name, *args], input=data, capture_output=True, timeout=seconds, check=False)
        except FileNotFoundError:
            raise SandboxError(f"`{self.name}` is not installed") from None
        except subprocess.TimeoutExpired:
            raise SandboxError(f"`{self.name} {args[0]}` gave no answer in {seconds} seconds") from None
        if done.returncode:
            raise SandboxError(f"`{self.name} {args[0]}` failed: {_last_words(done.stderr)}")
        return done.stdout.decode(errors="replace").strip()

    def _cpu_options(self, cpus: int | None) -> list[str]:
        if cpus is None or cpus >= self._cappable_cpus:
            return []
        return [f"--cpus={cpus}"]

    @cached_property
    def _cappable_cpus(self) -> int:
        """Return the engine's number of CPUs, or 0 if it has no cgroup controller with which to cap them."""
        template = "{{if .CPUCfsQuota}}{{.NCPU}}{{end}}"
        if self.name == "podman":
            template = '{{range .Host.CgroupControllers}}{{if eq . "cpu"}}{{$.Host.CPUs}}{{end}}{{end}}'
        return int(self.call("info", "--format", template) or 0)

    def _image_id(self, image: str) -> str:
        return self.call("image", "inspect", "--format", "{{.Id}}", image)

    def _pulled(self, image: str) -> str:
        with suppress(SandboxError):
            return self._image_id(image)
        self.call("pull", image, seconds=_PULL_SECONDS)
        return self._image_id(image)

    def _skeleton(self, links: dict[str, str]) -> str:
        """Make an image of nothing but links, into which the host's system is mounted. It needs no registry."""
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for link, target in links.items():
                entry = tarfile.TarInfo(link.lstrip("/"))
                entry.type, entry.linkname = tarfile.SYMTYPE, target
                tar.addfile(entry)
        image = f"{SKELETON}:{hashlib.sha256(archive.getvalue()).hexdigest()[:12]}"
        try:
            self._image_id(image)
        except SandboxError:
            self.call("import", "-", image, data=archive.getvalue())
        return image


def _last_words(errors: bytes) -> str:
    return errors.decode(errors="replace").strip()[-_QUOTED_CHARACTERS:]


def _guard_options(guards: Guards) -> list[str]:
    options = ["--read-only", "--cap-drop=all", "--security-opt=no-new-privileges", f"--user={_KEEPER_USER}"]
    options += [f"--network={_network(guards)}", f"--pids-limit={guards.processes}"]
    options += [f"--memory={guards.memory_mb}m", f"--memory-swap={guards.memory_mb}m", "--log-driver=none"]
    options += [f"--tmpfs={folder}:exec,size={guards.disk_mb}m,mode=1777" for folder in TEMPORARY_FOLDERS]
    return options


def _network(guards: Guards) -> str:
    if not guards.network:
        return "none"
    if shares_host_network():
        return "host"
    return "bridge"


def _mount_option(mount: Mount) -> str:
    read_only = str(not mount.writable).lower()
    line = io.StringIO()  # `--mount` is a line of CSV, and a path may hold a comma
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}", f"readonly={read_only}"]
    csv.writer(line, lineterminator="").writerow(fields)
    return f"--mount={line.getvalue()}"


class _Container:
    """One container, started at the first command and again after a command that broke a limit."""

    def __init__(self, engine: Engine, options: list[str], spec: SandboxSpec, interior: Interior) -> None:
        self._engine = engine
        self._options = options
        self._spec = spec
        self._interior = interior
        self._name = ""
        self._keeper: subprocess.Popen[bytes] | None = None

    def run(self, script: str, files: Mapping[str, bytes] = {}) -> Run:
        """Run a shell script to its end, or to a limit."""
        self._interior.stage(script, files)
        run = supervise(self._exec(), self._spec, poll_memory=False)
        if not run.limit and self._keeper and self._keeper.poll() is not None:
            self.stop()
            raise SandboxError(f"the {self._engine.name} container ended while its command ran")
        if not run.limit and run.status == _KILLED and self._was_out_of_memory():
            run = replace(run, limit="memory")
        if run.limit:
            self.stop()  # killing the client leaves its command running
        return run

    def interact(self, script: str, files: Mapping[str, bytes]) -> int:
        """Run a shell script on the caller's terminal."""
        self._interior.stage(script, files)
        return subprocess.run(self._exec("-it" if sys.stdin.isatty() else "-i"), check=False).returncode

    def stop(self) -> None:
        """End the container, if it runs."""
        if keeper := self._keeper:
            self._keeper = None
            try:
                keeper.communicate(timeout=_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                keeper.kill()
                keeper.communicate()
                self._engine.call("rm", "--force", self._name)

    def _was_out_of_memory(self) -> bool:
        """Ask the container's cgroup, since a repro can also send SIGKILL itself."""
        try:
            return not self._engine.call("exec", self._name, "/bin/sh", "-c", f"{_KILLED_FOR_MEMORY} || echo no")
        except SandboxError:
            return True  # files in its tmpfs still take all the memory

    def _exec(self, *flags: str) -> list[str]:
        if not self._keeper:
            self._start()
        user = "--user={}:{}".format(*sandbox_user())
        return [self._engine.name, "exec", *flags, user, self._name, "/bin/sh", "-c", _SESSION]

    def _start(self) -> None:
        self._name = f"crashbot-{secrets.token_hex(8)}"
        argv = [self._engine.name, "run", "--rm", "--interactive", f"--name={self._name}", f"--label={LABEL}"]
        argv += [*self._options, "--entrypoint=/bin/sh", self._engine.image, "-c", _KEEPER]
        pipe = subprocess.PIPE
        self._keeper = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0)
        assert self._keeper.stdout
        if self._keeper.stdout.readline() != b"ready\n":
            problem = _last_words(self._keeper.communicate()[1])
            self._keeper = None
            raise SandboxError(f"{self._engine.name} could not start a container: {problem}")
