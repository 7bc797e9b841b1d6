"""What every kind of build needs: cached folders, toolchains, and a sandbox with the network."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bot.builds.build_log import BuildError, BuildLog, first_error
from bot.builds.cache import environment, has_environment, shared_folder
from bot.builds.environment import PYTHON, Environment, with_variables
from bot.builds.sources.pypi_index import default_index
from bot.host import conda_forge
from bot.host.cache_entries import digest
from bot.host.conda_forge import ARCH
from bot.host.faults import fault_in, is_nearly_full
from bot.model.case import Project, Watcher
from bot.model.problems import ProblemKind
from bot.sandbox.interface import Guards, Mount, Run, Sandbox, SandboxSession, SandboxSpec, hand_over
from config.schema import Limits, PypiBuild

TOOLS = "/opt/tools"
LIBRARIES = "/opt/libraries"
_COMPILER = "/opt/compiler"
_SYSTEM_PROGRAMS = ("cc", "c++", "make", "git", "ccache")
_BUILD_PROCESSES = 4096
_BUILD_OUTPUT_MB = 1024
_LAST_WORDS = 3000  # characters at the end of a log, in which a fault of ours would show
# Where compilers, CMake and pkg-config look for the config's `libraries`.
LIBRARY_PATHS = {
    "CPATH": "{root}/include",
    "LIBRARY_PATH": "{root}/lib",
    "LD_LIBRARY_PATH": "{root}/lib",
    "CMAKE_PREFIX_PATH": "{root}",
    "PKG_CONFIG_PATH": "{root}/lib/pkgconfig:{root}/share/pkgconfig",
}


@dataclass
class BuildContext:
    """One job's means of building. The folders that it hands out are safe from eviction until `holds` is closed."""

    project: Project
    sandbox: Sandbox
    watcher: Watcher
    holds: ExitStack = field(default_factory=ExitStack)
    is_manual: bool = False  # a person runs it: known failures are built again, and nothing counts as today's
    on_failure: Callable[[BuildError, SandboxSession], None] | None = None  # sees a failed source build's sandbox
    last_log: Path | None = field(default=None, init=False)
    _held: dict[str, Path] = field(default_factory=dict, init=False)
    _step: str = field(default="Building", init=False)

    def key(self, *parts: object) -> str:
        """Return the cache key of something that the project's system and tools shape, beside `parts`."""
        return digest(self.project.scope, self.sandbox.base, ARCH, self.project.config.tools, *parts)

    def cached(self, step: str, key: Sequence[object], make: Callable[[Path], None]) -> Path:
        """Return the project's folder for `key`, which must hold all that shapes it beyond the system and the tools."""
        return self._entry(step, self.key(*key), make)

    def has_cached(self, key: Sequence[object]) -> bool:
        """Tell whether `cached` would find its folder already made."""
        return has_environment(self.project.cache, self.key(*key))

    def shared(self, area: str) -> Path:
        """Return a writable folder that lasts between the project's builds."""
        key = digest(self.project.scope, self.sandbox.base, ARCH)
        return hand_over(self.holds.enter_context(shared_folder(self.project.cache, area, key)))

    def conda(self, target: str, *specs: str) -> Environment:
        """Return conda-forge packages, mounted at `target`. All projects share them."""
        if not specs:
            return Environment()

        def install(folder: Path) -> None:
            conda_forge.install(self.project.cache, specs, folder, target)

        folder = self._entry(f"Installing {', '.join(specs)}", digest(ARCH, target, specs), install)
        return Environment((Mount(folder, target),))

    def python(self, version: str) -> Environment:
        """Return a Python of this version."""
        return self.conda(PYTHON, f"python={version}")

    def program(self, name: str) -> Environment:
        """Return a program from conda-forge, or nothing if the base system has it."""
        if name in _inspect(self.sandbox).programs:
            return Environment()
        return self.conda(f"/opt/{name}", name)

    def tools(self, *, compiler: bool) -> Environment:
        """Return the config's tools and libraries and, on request, a compiler where the base system has none."""
        config = self.project.config
        tools = self.conda(TOOLS, *config.tools)
        if config.libraries:
            paths = {name: value.format(root=LIBRARIES) for name, value in LIBRARY_PATHS.items()}
            tools += self.conda(LIBRARIES, *config.libraries) + with_variables(paths)
        if compiler and not {"cc", "c++", "make"} <= _inspect(self.sandbox).programs:
            # The compilers bring `ar`, `ranlib` and `strip` only under a target's prefix, which no Makefile calls.
            tools += self.conda(_COMPILER, "c-compiler", "cxx-compiler", "binutils", "make")
        return tools

    def toolchain_id(self) -> str:
        """Return a hash of the very compiler, tools and libraries that a source build would use."""
        folders = [mount.source for mount in self.tools(compiler=True).mounts]
        packages = [sorted(path.name for path in folder.glob("conda-meta/*.json")) for folder in folders]
        return digest(_inspect(self.sandbox).compiler, packages)

    def announce(self, step: str) -> None:
        """Tell the watcher that a slow step begins. Its progress is reported under the same name."""
        self._step = step
        self.watcher.step(step)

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
        on_failure: Callable[[BuildError, SandboxSession], None] | None = None,
    ) -> str:
        """Run a build step, and return its output. If it fails, the error is `failure` and the log's first error."""
        all_mounts = (*tools.mounts, *mounts)
        for mount in all_mounts:
            if mount.writable:
                hand_over(mount.source)
        path = self.last_log = self.project.cache / "logs" / f"build-{secrets.token_hex(6)}.log"
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with path.open("wb") as file:
            log = BuildLog(file, self.watcher, self._step)
            guards = _build_guards(self.project.config.limits, network=network)
            spec = SandboxSpec(
                all_mounts, tools.variables | dict(variables), guards, log.check, log.add, self._mirrors()
            )
            with self.sandbox.open(spec) as session:
                run = session.run(script, files)
                if not run.status and not run.limit:
                    return run.output
                file.flush()
                error = self._error(failure, run, path, network=network)
                if on_failure:
                    on_failure(error, session)
                raise error

    def _mirrors(self) -> tuple[str, ...]:
        config = self.project.config
        urls = [default_index(), config.package_index]
        for build in config.builds:
            if isinstance(build, PypiBuild):
                urls += [build.index, build.find_links]
        return tuple(filter(None, urls))

    def _error(self, failure: str, run: Run, log: Path, *, network: bool) -> BuildError:
        if run.limit:
            failure += f" (it went over {_limit_in_words(run, self.project.config.limits)})"
        # A build can print anything, so a fault of ours counts only where there could have been one.
        kind = ProblemKind.BUILD_FAILED
        fault = fault_in(run.output[-_LAST_WORDS:])
        if fault is ProblemKind.DISK_FULL and is_nearly_full(self.project.cache):
            kind = fault
        if fault is ProblemKind.NETWORK and network:
            kind = fault
        return BuildError("\n".join([failure, *first_error(log)]), kind, log, over_limit=bool(run.limit))

    def _entry(self, step: str, key: str, make: Callable[[Path], None]) -> Path:
        def announce_and_make(folder: Path) -> None:
            self.announce(step)
            make(folder)

        if key not in self._held:
            entry = environment(self.project.cache, key, announce_and_make, self.watcher.check)
            self._held[key] = self.holds.enter_context(entry)
            self.holds.callback(self._held.pop, key)
        return self._held[key]


def _build_guards(limits: Limits, *, network: bool) -> Guards:
    return Guards(
        seconds=limits.build_minutes * 60,
        memory_mb=limits.build_memory_mb,
        disk_mb=limits.build_disk_mb,
        processes=_BUILD_PROCESSES,
        output_mb=_BUILD_OUTPUT_MB,
        network=network,
    )


def _limit_in_words(run: Run, limits: Limits) -> str:
    wordings = {
        "time": f"the time limit, `build_minutes: {limits.build_minutes}`",
        "memory": f"the memory limit, `build_memory_mb: {limits.build_memory_mb}`",
        "disk": f"the disk limit, `build_disk_mb: {limits.build_disk_mb}`",
        "output": f"the output limit of {_BUILD_OUTPUT_MB} MB",
    }
    return wordings[str(run.limit)]


@dataclass(frozen=True)
class _BaseSystem:
    programs: frozenset[str]
    compiler: str  # as it names itself


@cache
def _inspect(sandbox: Sandbox) -> _BaseSystem:
    script = f"for name in {' '.join(_SYSTEM_PROGRAMS)}; do command -v $name; done; echo ---; cc --version 2> /dev/null"
    with sandbox.open(SandboxSpec()) as session:
        paths, _, compiler = session.run(script).output.partition("---\n")
    return _BaseSystem(frozenset(Path(path).name for path in paths.split()), compiler)
