"""Opens the sandbox with one revision's environment in place, and keeps it warm between runs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from bot.builds.build_context import BuildContext
from bot.builds.catalog import Catalog
from bot.builds.environment import Environment
from bot.investigate.commands import calls_a_compiler
from bot.investigate.repairs.python_syntax import is_run_by_python
from bot.model.problems import UnavailableError
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.sandbox.interface import Guards, Mount, Sandbox, SandboxSession, SandboxSpec

# With these, a crash prints its trace.
_TRACE_VARIABLES = {
    "PYTHONFAULTHANDLER": "1",
    "PYTHONUNBUFFERED": "1",
    "RUST_BACKTRACE": "1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
# AddressSanitizer stops at these, though they crash no program. Each has its option, and the words of its report.
_PEDANTIC_CHECKS = {
    "detect_odr_violation": "odr-violation",
    "alloc_dealloc_mismatch": "alloc-dealloc-mismatch",
    "new_delete_type_mismatch": "new-delete-type-mismatch",
}
_SHELL_SCRIPT_ENDINGS = (".sh", ".bash")


@dataclass(frozen=True)
class Needs:
    """All that shapes the environment in which a repro runs."""

    revision: Revision
    packages: tuple[str, ...] = ()
    compiler: bool = False
    python: bool = False


class Sessions:
    """The last session stays open until another is asked for, or until `close`."""

    def __init__(self, catalog: Catalog, sandbox: Sandbox, *, detect_leaks: bool) -> None:
        self._catalog = catalog
        self._case = catalog.case
        self._sandbox = sandbox
        # Most programs leak a little, and that would turn each of their passes into another crash.
        options = [f"detect_leaks={int(detect_leaks)}"]
        options += [f"{check}=0" for check, words in _PEDANTIC_CHECKS.items() if words not in self._case.report.text]
        self._variables = _TRACE_VARIABLES | {"ASAN_OPTIONS": ":".join(options)}
        self._holds = ExitStack()
        self._needs: Needs | None = None
        self._environment = Environment()
        self._session: SandboxSession | None = None
        self._broken: dict[Needs, UnavailableError] = {}

    def close(self) -> None:
        """End the warm session, and let the cache evict its environment."""
        self._needs = self._session = None
        self._holds.close()

    def needs_of(self, revision: Revision, repro: Repro) -> Needs:
        """Work out what a repro needs, from its command and its shell scripts."""
        scripts = [file.content for file in repro.files if file.name.endswith(_SHELL_SCRIPT_ENDINGS)]
        shell_text = "\n".join([repro.command or "", *scripts, ""])
        return Needs(
            replace(revision, exact=False),
            repro.packages,
            compiler=calls_a_compiler(shell_text, self._case.project.config),
            python=is_run_by_python(Repro(command=shell_text)),
        )

    def is_built(self, revision: Revision) -> bool:
        """Tell whether the revision's environment is already in the cache."""
        with ExitStack() as holds:
            return self._catalog.is_built(revision, self._context(holds))

    def environment(self, needs: Needs) -> Environment:
        """Build or install what is needed. Raise UnavailableError where there is no working build."""
        if needs in self._broken:
            raise self._broken[needs]
        if needs != self._needs:
            self.close()
            context = self._context(self._holds)
            try:
                self._environment = self._catalog.environment(
                    needs.revision, context, needs.packages, compiler=needs.compiler, python=needs.python
                )
            except UnavailableError as error:
                self._broken[needs] = error
                raise
            self._needs = needs
        return self._environment

    def warm(self, needs: Needs) -> SandboxSession:
        """Return an open session for these needs."""
        environment = self.environment(needs)
        if self._session is None:
            self._session = self._holds.enter_context(self._sandbox.open(self._spec(environment)))
            self._case.watcher.step(f"Running on {needs.revision.short}")
        return self._session

    @contextmanager
    def separate(
        self, needs: Needs, *, tool: str | None = None, seconds: float | None = None, mounts: tuple[Mount, ...] = ()
    ) -> Iterator[SandboxSession]:
        """Open a second session, with a tool from conda-forge, another time limit or further mounts."""
        environment = self.environment(needs)
        with ExitStack() as holds:
            if tool:
                name = tool.partition(">")[0]
                environment += self._context(holds).conda(f"/opt/{name}", tool)
            spec = self._spec(environment)
            guards = replace(spec.guards, seconds=seconds or spec.guards.seconds)
            with self._sandbox.open(replace(spec, guards=guards, mounts=(*spec.mounts, *mounts))) as session:
                yield session

    def _context(self, holds: ExitStack) -> BuildContext:
        return BuildContext(self._case.project, self._sandbox, self._case.watcher, holds)

    def _spec(self, environment: Environment) -> SandboxSpec:
        limits = self._case.project.config.limits
        guards = Guards(limits.seconds, limits.memory_mb, limits.disk_mb, limits.processes, cpus=limits.cpus)
        return SandboxSpec(
            environment.mounts, self._variables | environment.variables, guards, self._case.watcher.check
        )
