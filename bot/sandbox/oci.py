"""The back end for Docker and Podman: one container for a run of commands, each started with `exec`."""

import csv
import hashlib
import io
import secrets
import subprocess
import sys
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from bot.host.scratch import scratch_folder
from bot.sandbox.interface import Mount, Run, SandboxError, SandboxSession, SandboxSpec, sandbox_user
from bot.sandbox.interior import LAUNCH, TEMPORARY_FOLDERS, furnish, host_identity, host_system, stage
from bot.sandbox.supervise import supervise

DEFAULT_IMAGE = "debian:12"  # where the host is not Linux
SKELETON = "localhost/crashbot-host"
LABEL = "crashbot.sandbox"

# Process 1 lives as long as our end of its input is open, so the container ends with its worker, however that dies.
# It has a user of its own, which no command can signal.
_KEEPER = "echo ready; cat > /dev/null; exit"
_KEEPER_USER = "65533:65533"
_WIPE = f"chmod -R u+rwX {' '.join(TEMPORARY_FOLDERS)}; find {' '.join(TEMPORARY_FOLDERS)} -mindepth 1 -delete"
_KILLED_FOR_MEMORY = "grep -qs '^oom_kill [1-9]' /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control"
_SESSION = (
    f"exec 2>&1; {{ {_WIPE}; }} 2> /dev/null; {LAUNCH}; status=$?; kill -9 -1 2> /dev/null; "
    f"{_KILLED_FOR_MEMORY} && exit 137; exit $status"
)


class Engine:
    def __init__(self, name: str, image: str | None, cache: Path, runtime: str | None = None) -> None:
        self.name = name
        self._cache = cache
        self._options = [f"--runtime={runtime}"] if runtime else []
        if name == "podman" and self.call("info", "--format", "{{.Host.Security.Rootless}}") == "true":
            self._options.append("--userns=keep-id")
        self._system: list[Mount] = []
        if image or sys.platform != "linux":
            self.image = self.base = self._pulled(image or DEFAULT_IMAGE)
        else:
            self._system, links = host_system()
            self.image, self.base = self._skeleton(links), host_identity()

    @contextmanager
    def open(self, setting: SandboxSpec) -> Iterator[SandboxSession]:
        with scratch_folder(self._cache) as scratch:
            mounts, env = furnish(setting, scratch)
            box = _Container(
                self, [*self._options, *_options(setting, [*self._system, *mounts], env)], setting, scratch
            )
            try:
                yield box
            finally:
                box.stop()

    def call(self, *args: str, data: bytes = b"", seconds: int = 60) -> str:
        try:
            done = subprocess.run([self.name, *args], input=data, capture_output=True, timeout=seconds, check=False)
        except FileNotFoundError:
            raise SandboxError(f"`{self.name}` is not installed") from None
        except subprocess.TimeoutExpired:
            raise SandboxError(f"`{self.name} {args[0]}` gave no answer in {seconds} seconds") from None
        if done.returncode:
            raise SandboxError(f"`{self.name} {args[0]}` failed: {done.stderr.decode(errors='replace').strip()[-300:]}")
        return done.stdout.decode(errors="replace").strip()

    def _image_id(self, image: str) -> str:
        return self.call("image", "inspect", "--format", "{{.Id}}", image)

    def _pulled(self, image: str) -> str:
        with suppress(SandboxError):
            return self._image_id(image)
        self.call("pull", image, seconds=1800)
        return self._image_id(image)

    def _skeleton(self, links: dict[str, str]) -> str:
        """An image of nothing but links, into which the host's system is mounted. It needs no registry."""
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


def _options(setting: SandboxSpec, mounts: list[Mount], env: dict[str, str]) -> list[str]:
    guards = setting.guards
    options = ["--read-only", "--cap-drop=all", "--security-opt=no-new-privileges", f"--user={_KEEPER_USER}"]
    options += [f"--network={'host' if guards.network else 'none'}", f"--pids-limit={guards.processes}"]
    options += [f"--memory={guards.memory_mb}m", f"--memory-swap={guards.memory_mb}m", "--log-driver=none"]
    options += [f"--tmpfs={folder}:exec,size={guards.disk_mb}m,mode=1777" for folder in TEMPORARY_FOLDERS]
    for mount in mounts:
        fields = [
            "type=bind",
            f"source={mount.source}",
            f"target={mount.target}",
            f"readonly={not mount.writable}".lower(),
        ]
        line = io.StringIO()  # `--mount` is a line of CSV, and a path may hold a comma
        csv.writer(line, lineterminator="").writerow(fields)
        options.append(f"--mount={line.getvalue()}")
    return options + [f"--env={name}={value}" for name, value in env.items()]


class _Container:
    def __init__(self, engine: Engine, options: list[str], setting: SandboxSpec, scratch: Path) -> None:
        self._engine, self._options, self._setting, self._scratch = engine, options, setting, scratch
        self._name = ""
        self._keeper: subprocess.Popen[bytes] | None = None

    def run(self, script: str, files: Mapping[str, bytes] = {}) -> Run:
        stage(self._scratch, script, files)
        run = supervise(self._exec(), self._setting, poll_memory=False)
        if run.limit:
            self.stop()  # killing the client leaves its command running
        elif self._keeper and self._keeper.poll() is not None:
            self.stop()
            raise SandboxError(f"the {self._engine.name} container ended while its command ran")
        return run

    def interact(self, script: str, files: Mapping[str, bytes]) -> int:
        stage(self._scratch, script, files)
        return subprocess.run(self._exec("-it" if sys.stdin.isatty() else "-i"), check=False).returncode

    def stop(self) -> None:
        if keeper := self._keeper:
            self._keeper = None
            try:
                keeper.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                keeper.kill()
                keeper.communicate()
                self._engine.call("rm", "--force", self._name)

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
            problem = self._keeper.communicate()[1].decode(errors="replace").strip()
            self._keeper = None
            raise SandboxError(f"{self._engine.name} could not start a container: {problem[-300:]}")
