"""The probe: makes a revision's environment, runs a repro in it, and judges each run."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from bot.builds.build_context import PREFIX, BuildContext, Environment
from bot.builds.cache import digest
from bot.builds.catalog import Catalog
from bot.builds.pythons import python_of
from bot.investigate.judge import Judge, combine, fatal_signal
from bot.investigate.repairs import explains, spellings
from bot.model.outcome import Outcome, Result
from bot.model.problems import UnavailableError
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.report.output import read_output
from bot.sandbox.interface import Guards, Mount, Sandbox, SandboxSession, SandboxSpec
from bot.triage.debugger import GDB, has_native_backtrace, under_gdb
from bot.triage.needs import compiles, runnable

_OUTCOME = TypeAdapter(Outcome)
_TALKATIVE = {
    "PYTHONFAULTHANDLER": "1",
    "PYTHONUNBUFFERED": "1",
    "RUST_BACKTRACE": "1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
_OFFLINE = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off"}
_GDB_TRIES = 3


class SandboxProbe:
    """The last revision's sandbox stays warm until another is asked for, or the bench is closed."""

    def __init__(self, catalog: Catalog, sandbox: Sandbox, judge: Judge) -> None:
        self.judge = judge
        self.recording = True  # whether results go to the watcher, from which a job that was killed resumes
        self._catalog, self._sandbox, self._case = catalog, sandbox, catalog.case
        config = catalog.project.config
        self.compiles_repros = compiles(runnable(catalog.case.report.repro, config).command or "", config)
        self._holds = ExitStack()
        self._warm: tuple[Revision, SandboxSession] | None = None
        self._broken: dict[Revision, str] = {}
        self._calls: Counter[str] = Counter()
        self._spelling: dict[str, Repro] = {}
        self._good_spelling = 0
        self._traced: dict[str, Outcome] = {}
        self._gdb_helps = True

    def close(self) -> None:
        self._warm = None
        self._holds.close()

    def __call__(self, revision: Revision, repro: Repro, runs: int) -> Outcome:
        case = self._case
        case.watcher.check()
        subject = digest(
            repr((replace(revision, exact=False), repro, case.project.config, case.wheels, self.judge.reported))
        )
        self._calls[subject] += 1
        key = f"{subject}:{self._calls[subject]}:{runs}"
        with suppress(KeyError, ValidationError):
            return _OUTCOME.validate_json(case.watcher.probes[key])
        try:
            outcome = self._series(revision, repro, runs, subject)
        except UnavailableError as error:
            return Outcome(Result.UNAVAILABLE, detail=str(error))
        if self.recording:
            case.watcher.probes[key] = _OUTCOME.dump_json(outcome).decode()
        return outcome

    def box(self, revision: Revision) -> SandboxSession:
        """Raises UnavailableError where there is no working build."""
        revision = replace(revision, exact=False)
        if revision in self._broken:
            raise UnavailableError(self._broken[revision])
        if not self._warm or self._warm[0] != revision:
            self.close()
            try:
                setting = self._setting(revision, self._holds)
            except UnavailableError as error:
                self._broken[revision] = str(error)
                raise
            self._warm = revision, self._holds.enter_context(self._sandbox.open(setting))
            self._case.watcher.step(f"Running on {revision.short}")
        return self._warm[1]

    @contextmanager
    def special_box(
        self, revision: Revision, *, gdb: bool = False, seconds: float | None = None, mounts: tuple[Mount, ...] = ()
    ) -> Iterator[SandboxSession]:
        with ExitStack() as holds:
            setting = self._setting(revision, holds, gdb=gdb)
            guards = replace(setting.guards, seconds=seconds or setting.guards.seconds)
            with self._sandbox.open(replace(setting, guards=guards, mounts=(*setting.mounts, *mounts))) as box:
                yield box

    def _setting(self, revision: Revision, holds: ExitStack, *, gdb: bool = False) -> SandboxSpec:
        case, config = self._case, self._case.project.config
        context = BuildContext(case.project, self._sandbox, case.watcher, holds)
        builder = self._catalog.builder_of(revision)
        # A compiled build needs its compiler's own libraries, such as libstdc++ and the sanitizers'.
        environment = builder.install(revision, context) + context.tools(
            compiler=self.compiles_repros or builder.compiles
        )
        if re.search(r"\bpython\b", case.report.repro.command or "") and not environment.has("python"):
            environment += context.python(case.report.python or python_of(case.day))
        environment += context.conda("/opt/gdb", GDB) if gdb else Environment()
        variables = environment.variables | _TALKATIVE | _OFFLINE | config.variants.get(revision.variant or "", {})
        if builder.takes_commits:
            variables.setdefault("LD_LIBRARY_PATH", f"{PREFIX}/lib:{PREFIX}/lib64")
        limits = config.limits
        guards = Guards(limits.seconds, limits.memory_mb, limits.disk_mb, limits.processes)
        return SandboxSpec(environment.mounts, variables, guards, case.watcher.check)

    def _series(self, revision: Revision, repro: Repro, runs: int, subject: str) -> Outcome:
        if subject in self._spelling:
            total = self._once(revision, self._spelling[subject], subject)
        else:
            self._spelling[subject], total = self._first_run(revision, repro, subject)
        while total.runs < runs and total.result.is_clean:
            total = combine(total, self._once(revision, self._spelling[subject], subject))
        return total

    def _first_run(self, revision: Revision, repro: Repro, subject: str) -> tuple[Repro, Outcome]:
        """Finds the spelling that this revision accepts, starting with the last one that worked."""
        choices = spellings(repro, self._case.project.config.renames)
        refusals = {}
        for index in sorted(range(len(choices)), key=lambda index: index != self._good_spelling):
            outcome = self._once(revision, choices[index], subject)
            if outcome.result not in (Result.FAILS, Result.UNAVAILABLE):
                self._good_spelling = index
                return choices[index], outcome
            refusals[index] = outcome
        index = self._good_spelling  # the error worth quoting is the first that no known rename explains
        while index + 1 in refusals and explains(choices[index + 1], refusals[index].detail):
            index += 1
        return choices[index], refusals[index]

    def _once(self, revision: Revision, repro: Repro, subject: str) -> Outcome:
        run = self.box(revision).run(repro.command or "", repro.contents)
        outcome = self.judge.outcome(repro, run.status, run.output, run.limit)
        if outcome.crash and fatal_signal(run.status) and self._wants_backtrace(outcome):
            if subject not in self._traced:
                self._traced[subject] = self._with_backtrace(revision, repro, outcome)
            outcome = self._traced[subject]
        return replace(outcome, repairs=repro.repairs, command=repro.command)

    def _wants_backtrace(self, outcome: Outcome) -> bool:
        """To tell this crash from another or, once, to show where the thread has none."""
        assert outcome.crash
        to_show = not self.judge.observed and not has_native_backtrace(self.judge.reported)
        return self._gdb_helps and not has_native_backtrace(outcome.crash) and (to_show or not outcome.compared)

    def _with_backtrace(self, revision: Revision, repro: Repro, plain: Outcome) -> Outcome:
        with suppress(UnavailableError), self.special_box(revision, gdb=True) as box:
            for _ in range(_GDB_TRIES):
                run = box.run(under_gdb(repro.command or ""), repro.contents)
                crash = read_output(run.output, self._case.project.config, repro.contents)
                if crash and crash.top_frame and has_native_backtrace(crash):
                    traced = self.judge.held_against(crash)
                    settled = plain.compared and (traced.result is not plain.result or not traced.compared)
                    return replace(plain, crash=crash) if settled else traced
                if crash or run.limit:
                    break
        self._gdb_helps = bool(self.judge.observed and has_native_backtrace(self.judge.observed))
        return plain
