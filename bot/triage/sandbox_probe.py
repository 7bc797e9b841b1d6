"""The real probe: runs a repro on a revision in the sandbox, and judges each run."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from bot.builds.build_log import BuildError
from bot.investigate.judge import Judge, combine
from bot.investigate.repairs.renames import explains, spellings
from bot.model.case import Case
from bot.model.outcome import Attempt, Outcome, Result
from bot.model.problems import UnavailableError
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.report.output import read_output
from bot.report.traces.signals import FATAL_SIGNALS
from bot.sandbox.interface import Run
from bot.triage.debugger import GDB, has_native_backtrace, under_gdb
from bot.triage.fingerprints import probe_fingerprint, released_probe_fingerprint
from bot.triage.sessions import Sessions
from bot.triage.system_calls import STRACE, saw_a_fatal_signal, under_strace

MAX_ATTEMPTS = 200  # that are kept in the findings

_OUTCOME = TypeAdapter(Outcome)
_WATCHED_TRIES = 3  # a flaky crash may not show in the first run under gdb or strace
_SHELL_SIGNAL_BASE = 128  # a shell gives the status 128+N for signal N
_LAUNCHER_SIGNAL_BASE = 256  # a Python launcher that passes on its child's status gives 256-N


class SandboxProbe:
    """Runs and judges repros for one case. Its results go to the watcher, from which a stopped job resumes."""

    def __init__(self, case: Case, sessions: Sessions, judge: Judge) -> None:
        self.judge = judge
        self.sessions = sessions
        self.recording = True  # a reduction turns this off, since it makes thousands of runs
        self.attempts: dict[str, Attempt] = {}  # by fingerprint
        self._case = case
        self._calls: Counter[str] = Counter()
        self._accepted_spelling: dict[str, Repro] = {}  # by fingerprint
        self._last_good_spelling = 0
        self._with_backtraces: dict[str, Outcome] = {}  # by fingerprint
        self._gdb_helps = True
        self._translated_statuses: set[tuple[Revision, int]] = set()
        self._own_statuses: set[tuple[Revision, int]] = set()
        self._output = ""  # of the last run

    def __call__(self, revision: Revision, repro: Repro, runs: int) -> Outcome:
        """Run the repro up to `runs` more times. It stops at the first run that does not end cleanly."""
        self._case.watcher.check()
        revision = replace(revision, exact=False)
        fingerprint = self._fingerprint(revision, repro)
        self._calls[fingerprint] += 1
        call = f"{self._calls[fingerprint]}:{runs}"
        if outcome := self._recalled(revision, repro, call):
            self._note_attempt(fingerprint, revision, outcome)
            return outcome
        try:
            outcome = self._series(revision, repro, runs, fingerprint)
        except UnavailableError as error:
            return self.unavailable(revision, repro, error)
        if self.recording:
            self._case.watcher.probes[f"{fingerprint}:{call}"] = _OUTCOME.dump_json(outcome).decode()
            if attempt := self._note_attempt(fingerprint, revision, outcome):
                self._write_log(attempt)
            self._case.watcher.between_probes()
        return outcome

    def unavailable(self, revision: Revision, repro: Repro, error: UnavailableError) -> Outcome:
        """Turn the lack of a working build into an outcome, and keep the build's log as that of an attempt."""
        outcome = Outcome(Result.UNAVAILABLE, detail=str(error), problem=error.problem)
        if error.problem.is_ours or not self.recording:
            return outcome
        if attempt := self._note_attempt(self._fingerprint(revision, repro), revision, outcome):
            self._output = str(error)
            if isinstance(error, BuildError):
                with suppress(OSError):  # the log of a failure that is remembered may have been evicted
                    self._output = error.log.read_text("utf-8", "replace")
            self._write_log(attempt)
        return outcome

    def remembered(self, question: str, revision: Revision, repro: Repro, answer: Callable[[], str]) -> str:
        """Answer a question about a build once, even if the job is resumed."""
        key = f"{self._fingerprint(revision, repro)}:{question}"
        known = self._case.watcher.probes.get(key)
        if known is None:
            known = self._case.watcher.probes[key] = answer()
        return known

    def run(self, revision: Revision, repro: Repro, script: str | None = None) -> Run:
        """Run the repro's command, or another script in its place, without judging it."""
        session = self.sessions.warm(self.sessions.needs_of(revision, repro))
        return session.run(script or repro.command or "", repro.contents)

    def watch(self, revision: Revision, repro: Repro, *, only_signals: bool = False) -> str:
        """Run the repro under strace, and return the summary of what it did."""
        with self.sessions.separate(self.sessions.needs_of(revision, repro), tool=STRACE) as session:
            return session.run(under_strace(repro.command or "", only_signals=only_signals), repro.contents).output

    def as_it_ran(self, repro: Repro, outcome: Outcome) -> Repro:
        """Return the repro in the spelling that gave this outcome."""
        choices = spellings(repro, self._case.project.config.renames)
        return next((choice for choice in choices if choice.repairs == outcome.repairs), repro)

    def _fingerprint(self, revision: Revision, repro: Repro) -> str:
        return probe_fingerprint(self._case, revision, repro, self.judge.reported)

    def _recalled(self, revision: Revision, repro: Repro, call: str) -> Outcome | None:
        if not self.recording:
            return None
        for fingerprint_of in (probe_fingerprint, released_probe_fingerprint):
            key = f"{fingerprint_of(self._case, revision, repro, self.judge.reported)}:{call}"
            with suppress(KeyError, ValidationError):
                return _OUTCOME.validate_json(self._case.watcher.probes[key])
        return None

    def _note_attempt(self, fingerprint: str, revision: Revision, outcome: Outcome) -> Attempt | None:
        """Keep the first run of each candidate on each revision. Return None for a later one."""
        if fingerprint in self.attempts or len(self.attempts) == MAX_ATTEMPTS:
            return None
        log = self._case.project.cache / "logs" / f"{fingerprint}.log"
        self.attempts[fingerprint] = Attempt(revision, outcome.command, outcome.result, str(log))
        return self.attempts[fingerprint]

    def _write_log(self, attempt: Attempt) -> None:
        log = Path(attempt.log or "")
        log.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        log.write_text(self._output, "utf-8", "replace")
        self._case.watcher.attempted(attempt, self._output)

    def _series(self, revision: Revision, repro: Repro, runs: int, fingerprint: str) -> Outcome:
        if fingerprint in self._accepted_spelling:
            total = self._once(revision, self._accepted_spelling[fingerprint], fingerprint)
        else:
            self._accepted_spelling[fingerprint], total = self._find_spelling(revision, repro, fingerprint)
        while total.runs < runs and total.result.is_clean:
            total = combine(total, self._once(revision, self._accepted_spelling[fingerprint], fingerprint))
        return total

    def _find_spelling(self, revision: Revision, repro: Repro, fingerprint: str) -> tuple[Repro, Outcome]:
        """Find the spelling that this revision accepts, starting with the last one that worked."""
        choices = spellings(repro, self._case.project.config.renames)
        start = min(self._last_good_spelling, len(choices) - 1)
        refusals = {}
        for index in dict.fromkeys([start, *range(len(choices))]):
            outcome = self._once(revision, choices[index], fingerprint)
            if outcome.result not in (Result.FAILS, Result.UNAVAILABLE):
                self._last_good_spelling = index
                return choices[index], outcome
            refusals[index] = outcome, self._output
        # The error worth quoting is the first that no known rename explains.
        index = start
        while index + 1 in refusals and explains(choices[index + 1], refusals[index][0].detail):
            index += 1
        outcome, self._output = refusals[index]
        return choices[index], outcome

    def _once(self, revision: Revision, repro: Repro, fingerprint: str) -> Outcome:
        run = self.run(revision, repro)
        self._output = run.output
        signal = self._signal_that_ended(run, revision, repro)
        status = _SHELL_SIGNAL_BASE + signal if signal else run.status
        outcome = self.judge.outcome(repro, status, run.output, run.limit, may_be_signal=signal is not None)
        if signal and self._wants_backtrace(outcome):
            if fingerprint not in self._with_backtraces:
                self._with_backtraces[fingerprint] = self._with_backtrace(revision, repro, outcome)
            outcome = self._with_backtraces[fingerprint]
        return replace(outcome, repairs=repro.repairs, command=repro.command)

    def _signal_that_ended(self, run: Run, revision: Revision, repro: Repro) -> int | None:
        """Take a status for a signal only if the shell or strace saw one. A program can return any status itself."""
        signal = run.status - _SHELL_SIGNAL_BASE
        if signal in FATAL_SIGNALS and FATAL_SIGNALS[signal][1] in run.output:
            return signal
        if signal not in FATAL_SIGNALS:
            signal = _LAUNCHER_SIGNAL_BASE - run.status
        if run.limit or signal not in FATAL_SIGNALS or (revision, run.status) in self._own_statuses:
            return None
        if self._launcher_translates(run.status, revision, repro):
            return signal
        self._own_statuses.add((revision, run.status))
        return None

    def _launcher_translates(self, status: int, revision: Revision, repro: Repro) -> bool:
        if (revision, status) not in self._translated_statuses:
            watched = (self.watch(revision, repro, only_signals=True) for _ in range(_WATCHED_TRIES))
            if any(map(saw_a_fatal_signal, watched)):
                self._translated_statuses.add((revision, status))
        return (revision, status) in self._translated_statuses

    def _wants_backtrace(self, outcome: Outcome) -> bool:
        """Tell whether gdb could tell this crash from another or, once, show where it is if the thread does not."""
        if outcome.crash is None or has_native_backtrace(outcome.crash) or not self._gdb_helps:
            return False
        is_first_sight = not self.judge.observed and not has_native_backtrace(self.judge.reported)
        return is_first_sight or not outcome.compared

    def _with_backtrace(self, revision: Revision, repro: Repro, plain: Outcome) -> Outcome:
        needs = self.sessions.needs_of(revision, repro)
        with suppress(UnavailableError), self.sessions.separate(needs, tool=GDB) as session:
            for _ in range(_WATCHED_TRIES):
                run = session.run(under_gdb(repro.command or ""), repro.contents)
                crash = read_output(run.output, self._case.project.config, repro.contents)
                if crash and has_native_backtrace(crash):
                    traced = self.judge.held_against(crash)
                    if plain.compared and not (traced.compared and traced.result is plain.result):
                        return replace(plain, crash=crash)  # the plain run's own message has already settled it
                    return traced
                if crash or run.limit:
                    break
        self._gdb_helps = self.judge.observed is not None and has_native_backtrace(self.judge.observed)
        return plain
