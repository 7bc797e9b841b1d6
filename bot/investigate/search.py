"""Runs candidates, and repairs them by their errors, until one shows the reported crash."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from bot.investigate.gates import shows_the_reported_crash
from bot.investigate.probe import Probe
from bot.investigate.reproduce import measure
from bot.model.crash import Crash
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro
from bot.model.revision import Revision

MAX_RUNS_OF_ONE_CANDIDATE = 14  # with its repairs, so that one that leads nowhere leaves runs for the others

Repairer = Callable[[Repro, Outcome], Iterable[Repro]]


@dataclass(frozen=True)
class Budget:
    """How much a search may spend on one build, after its first candidate."""

    runs: int
    seconds: float


@dataclass(frozen=True)
class Trial:
    """One candidate, and what it did on one build."""

    revision: Revision
    repro: Repro
    outcome: Outcome

    @property
    def reproduces(self) -> bool:
        """Tell whether it showed the reported crash."""
        return self.outcome.result is Result.SAME_CRASH


@dataclass(frozen=True)
class Search:
    """A search for a candidate that shows one reported crash. It does not know where candidates come from."""

    probe: Probe
    reported: Crash
    repairs_for: Repairer
    budget: Budget
    on_trial: Callable[[int], None] = lambda _: None  # hears the number of each candidate before it runs

    def run(self, revision: Revision, candidates: Iterable[Repro]) -> list[Trial]:
        """Try the candidates in order, each followed by its repairs. If one reproduces the crash, it is the last."""
        trials: list[Trial] = []
        deadline = float("inf")
        for repro in self._with_repairs(candidates, trials):
            self.on_trial(len(trials) + 1)
            trial = self._try(revision, _as_guess_after(trials, repro), is_first=not trials)
            trials.append(trial)
            # The clock starts only now, because the first run also builds the revision.
            deadline = min(deadline, time.monotonic() + self.budget.seconds)
            if trial.reproduces or len(trials) > self.budget.runs or time.monotonic() > deadline:
                break
        return trials

    def judge(self, revision: Revision, repro: Repro, outcome: Outcome) -> Trial:
        """Make a trial in which a crash counts as the reported one only if it passes the gate."""
        if outcome.result is Result.SAME_CRASH and not shows_the_reported_crash(repro, outcome, self.reported):
            outcome = replace(outcome, result=Result.DIFFERENT_CRASH)
        return Trial(revision, repro, outcome)

    def _try(self, revision: Revision, repro: Repro, *, is_first: bool) -> Trial:
        """Run a candidate once. The repro as posted, and one that crashes, run often enough to give a rate."""
        outcome = self.probe(revision, repro, 1)
        is_as_posted = is_first and not repro.guessed
        if is_as_posted or shows_the_reported_crash(repro, outcome, self.reported):
            outcome = measure(self.probe, revision, repro, so_far=outcome)
        return self.judge(revision, repro, outcome)

    def _with_repairs(self, candidates: Iterable[Repro], trials: list[Trial]) -> Iterator[Repro]:
        """Yield each new candidate, and then, depth first, the repairs that the last of `trials` suggests."""
        seen = set()
        for candidate in candidates:
            waiting = [candidate]
            runs = 0
            while waiting and runs < MAX_RUNS_OF_ONE_CANDIDATE:
                repro = waiting.pop(0)
                identity = (repro.files, repro.command, repro.packages)
                if identity in seen:
                    continue
                seen.add(identity)
                yield repro
                runs += 1
                waiting = [*self.repairs_for(repro, trials[-1].outcome), *waiting]


def _as_guess_after(trials: Sequence[Trial], repro: Repro) -> Repro:
    """Once the whole repro has passed, a run of only a part of it can't count as the repro as posted."""
    passed = [trial.repro for trial in trials if trial.outcome.result is Result.PASSES]
    whole_has_passed = any(not (each.partial or each.guessed) for each in passed)
    return replace(repro, guessed=True) if repro.partial and whole_has_passed else repro


def most_telling(trials: Sequence[Trial]) -> list[Trial]:
    """Sort trials by how well each stands for the thread: the one to judge the report by comes first."""
    return sorted(trials, key=_rank)


def _rank(trial: Trial) -> tuple[bool, bool, bool, int, int]:
    result = trial.outcome.result
    got_furthest_first = (Result.DIFFERENT_CRASH, Result.PASSES, Result.TIMEOUT, Result.OUT_OF_MEMORY, Result.FAILS)
    progress = got_furthest_first.index(result) if result in got_furthest_first else len(got_furthest_first)
    # Each repair that was not a gamble got the repro past one error, so the last error is the one to quote.
    return not trial.reproduces, trial.repro.guessed, trial.repro.partial, progress, -len(trial.repro.repairs)
