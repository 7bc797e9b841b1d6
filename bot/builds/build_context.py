"""What every kind of build needs: cached folders, toolchains, and a sandbox with the network."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bot.builds.cache import digest, environment, shared_folder
from bot.host import conda_forge
from bot.host.conda_forge import ARCH
from bot.model.case import Project, Watcher
from bot.model.problems import UnavailableError
from bot.sandbox.interface import SYSTEM_PATH, Guards, Mount, Sandbox, SandboxSpec, hand_over

PREFIX = "/opt/env"
PYTHON = "/opt/python"
LOG_LINES = 25
_SYSTEM_PROGRAMS = ("cc", "c++", "make", "git", "ccache")


@dataclass(frozen=True)
class Environment:
    """Read-only folders, each with a `bin`; the first leads the PATH."""

    mounts: tuple[Mount, ...] = ()

    def __add__(self, other: "Environment") -> "Environment":
        taken = {mount.target for mount in self.mounts}
        return Environment((*self.mounts, *(mount for mount in other.mounts if mount.target not in taken)))

    @property
    def variables(self) -> dict[str, str]:
        return {"PREFIX": PREFIX, "PATH": ":".join([*(f"{mount.target}/bin" for mount in self.mounts), SYSTEM_PATH])}

    def has(self, program: str) -> bool:
        paths = [mount.source / "bin" / program for mount in self.mounts]
        return any(path.is_symlink() or path.exists() for path in paths)


@dataclass
class BuildContext:
    """The folders that it hands out are safe from eviction until `holds` is closed."""

    project: Project
    sandbox: Sandbox
    watcher: Watcher
    holds: ExitStack = field(default_factory=ExitStack)

    def cached(self, step: str, key: Sequence[object], make: Callable[[Path], None]) -> Path:
        """The project's folder for `key`, which must hold all that shapes it beyond the system and the tools."""
        shape = digest(self.project.scope, self.sandbox.base, ARCH, self.project.config.tools, *key)
        return self._entry(step, shape, make)

    def shared(self, area: str) -> Path:
        key = digest(self.project.scope, self.sandbox.base, ARCH)
        return hand_over(self.holds.enter_context(shared_folder(self.project.cache, area, key)))

    def conda(self, target: str, *specs: str) -> Environment:
        """Public packages, which all projects share."""

        def install(folder: Path) -> None:
            conda_forge.install(self.project.cache, specs, folder, target)

        folder = self._entry(f"Installing {', '.join(specs)}", digest(ARCH, target, specs), install)
        return Environment((Mount(folder, target),))

    def python(self, version: str) -> Environment:
        return self.conda(PYTHON, f"python={version}")

    def program(self, name: str) -> Environment:
        """Nothing if the base system has it."""
        return Environment() if name in _system_programs(self.sandbox) else self.conda(f"/opt/{name}", name)

    def tools(self, *, compiler: bool) -> Environment:
        """The config's tools and, on request, a C and C++ compiler where the base system has none."""
        tools = self.conda("/opt/tools", *self.project.config.tools) if self.project.config.tools else Environment()
        if compiler and not {"cc", "c++", "make"} <= _system_programs(self.sandbox):
            tools += self.conda("/opt/compiler", "c-compiler", "cxx-compiler", "make")
        return tools

    def build(
        self,
        script: str,
        tools: Environment,
        *,
        failure: str,
        mounts: Sequence[Mount] = (),
        variables: Mapping[str, str] = {},
        files: Mapping[str, bytes] = {},
        network: bool = True,
    ) -> None:
        """Run a build step. If it fails, the error is `failure` and the end of the log."""
        limits = self.project.config.limits
        guards = Guards(limits.build_minutes * 60, limits.build_memory_mb, limits.build_disk_mb, 4096, 1024, network)
        for mount in (*tools.mounts, *mounts):
            if mount.writable:
                hand_over(mount.source)
        setting = SandboxSpec((*tools.mounts, *mounts), tools.variables | dict(variables), guards, self.watcher.check)
        with self.sandbox.open(setting) as box:
            run = box.run(script, files)
        if run.status or run.limit:
            ending = f" (it went over the {run.limit} limit)" if run.limit else ""
            log = [line[:300] for line in run.output.strip().splitlines()[-LOG_LINES:]]
            raise UnavailableError("\n".join([f"{failure}{ending}", *log]))

    def _entry(self, step: str, key: str, make: Callable[[Path], None]) -> Path:
        def announce_and_make(folder: Path) -> None:
            self.watcher.step(step)
            make(folder)

        return self.holds.enter_context(environment(self.project.cache, key, announce_and_make, self.watcher.check))


def prefix(folder: Path, *, writable: bool = False) -> Environment:
    return Environment((Mount(folder, PREFIX, writable),))


@cache
def _system_programs(sandbox: Sandbox) -> set[str]:
    with sandbox.open(SandboxSpec()) as box:
        found = box.run(f"for name in {' '.join(_SYSTEM_PROGRAMS)}; do command -v $name; done").output
    return {Path(path).name for path in found.split()}
