"""Searches candidates, revisions and variants for the reported crash."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain

from bot.builds.locate import Located, further_revisions, locate
from bot.investigate.commands import commands_for
from bot.investigate.gates import MEMORY_KINDS
from bot.investigate.repairs import repairs_for
from bot.investigate.repairs.allocator import under_debug_allocator
from bot.investigate.reproduce import measure
from bot.investigate.search import Budget, Search, Trial, most_telling
from bot.model.outcome import Outcome, Result
from bot.model.problems import ProblemKind, UnavailableError
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.report.crash.wording import names_only_its_kind
from bot.triage import input_readers, language_model, repository_tests, variants
from bot.triage.investigation import Investigation

Candidates = Callable[[], Iterable[Repro]]


@dataclass
class Reproduction:
    """One search, from the repro as posted to the last guess. It stops at the first trial that reproduces the crash."""

    investigation: Investigation
    trials: list[Trial] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)  # by revision: why it stands for the reporter's
    later: set[str] = field(default_factory=set)  # the revisions that came after the report

    @property
    def found(self) -> Trial | None:
        """Return the trial that reproduced the crash, if one has."""
        return next((trial for trial in self.trials if trial.reproduces), None)

    def run(self, *, compile_for_guesses: bool) -> None:
        """Search on the revisions that the report points to. Raise UnavailableError if none is on offer."""
        places = locate(self.investigation.catalog)
        self._note(places[0])
        if self.investigation.case.report.offers_something:
            further = further_revisions(self.investigation.catalog)
            others = (located for located in further if located.revision.id != places[0].revision.id)
            self._search_the_thread(chain(places, others))
        ran = [trial.revision for trial in self.trials if trial.outcome.runs]
        if self.found or (self.trials and not ran):
            return
        revision = replace(ran[0], variant=None) if ran else self._with_python(places[0].revision)
        if ran or compile_for_guesses or not self._would_compile(revision):
            self.search_beyond_the_thread(revision, may_build=compile_for_guesses)

    def search(self, revision: Revision, candidates: Candidates, *, may_build: bool = True) -> None:
        """Search one revision: in the build that is most like the reporter's, and then in the other variants."""
        start = len(self.trials)
        for variant in variants.in_order(self.investigation, revision):
            build = replace(revision, variant=variant)
            if not may_build and self._would_compile(build):
                continue
            so_far = self.trials[start:]
            hopeful = variants.hopeful_trials(self.investigation, most_telling(so_far), variant)
            if any(trial.outcome.runs for trial in so_far) and not hopeful:
                continue
            self._search_build(build, [trial.repro for trial in hopeful[:1]], candidates)
            if self.found or self._met_a_fault() or self._does_not_build(replace(revision, variant=None)):
                return

    def search_beyond_the_thread(self, revision: Revision, *, may_build: bool, head: str | None = None) -> None:
        """Try the project's tests, those that `head` adds first, and then the proposals of a language model."""
        investigation = self.investigation
        if self.found or names_only_its_kind(investigation.probe.judge.reported):
            return  # with no signature, no run could show that one of these is the reported crash
        if tests := repository_tests.candidates(investigation, revision, head):
            self.search(revision, lambda: tests, may_build=may_build)
        for proposals in language_model.rounds_of_proposals(investigation, self.trials):
            if not self.found:
                self.search(revision, partial(iter, proposals), may_build=may_build)

    def _note(self, located: Located) -> None:
        """Keep what the findings will have to say of a revision."""
        if located.note:
            self.notes.setdefault(located.revision.id, located.note)
        if located.is_later:
            self.later.add(located.revision.id)

    def _search_the_thread(self, places: Iterable[Located]) -> None:
        for located in places:
            self._note(located)
            has_passed = any(trial.outcome.result is Result.PASSES for trial in self.trials)
            if located.is_rival or (located.follows_a_pass and has_passed) or self._is_still_needed(located.revision):
                self.search(self._with_python(located.revision), self.threads_candidates(located.revision))
            if self.found or self._met_a_fault():
                return

    def threads_candidates(self, revision: Revision) -> Candidates:
        """Return the thread's own candidates, followed by its inputs with the programs that may read them."""

        @cache  # each variant asks again
        def with_readers() -> list[Repro]:
            return list(input_readers.candidates(self.investigation, revision))

        def candidates() -> Iterator[Repro]:
            yield from self.investigation.case.report.candidates
            yield from input_readers.for_the_program(self.investigation)
            yield from with_readers()

        return candidates

    def _is_still_needed(self, revision: Revision) -> bool:
        """A further revision is tried if none has run, or if it is another package, which may have the program."""
        ran = [trial for trial in self.trials if trial.outcome.runs]
        if any(trial.revision.build == revision.build for trial in ran):
            return False
        problems = [trial.outcome.problem for trial in ran]
        return all(problem and problem.kind is ProblemKind.COMMAND_NOT_STARTED for problem in problems)

    def _search_build(self, build: Revision, best_so_far: Sequence[Repro], candidates: Candidates) -> None:
        investigation = self.investigation
        try:
            installation = investigation.inspector.installation(build)
        except UnavailableError as error:
            unavailable = investigation.probe.unavailable(build, investigation.repro, error)
            self.trials.append(Trial(build, investigation.repro, unavailable))
            return

        def runnable_candidates() -> Iterator[Repro]:
            yield from best_so_far
            for candidate in candidates():
                yield from commands_for(candidate, installation)

        def repairs(repro: Repro, outcome: Outcome) -> Iterator[Repro]:
            yield from repairs_for(repro, outcome, installation)
            yield from input_readers.with_next_input(investigation, repro, outcome)

        limits = investigation.case.project.config.limits
        search = Search(
            investigation.probe,
            investigation.probe.judge.reported,
            repairs,
            Budget(limits.search_runs, limits.search_seconds),
            partial(self._announce, build),
        )
        trials = search.run(build, runnable_candidates())
        self.trials += trials
        if trials and not self.found:
            self._try_harder(search, most_telling(trials)[0])

    def _try_harder(self, search: Search, best: Trial) -> None:
        """Run the best candidate often enough to catch a flaky crash, and then under the debug allocator."""
        if not best.outcome.result.is_clean or best.repro.origin != "thread":
            return
        outcome = measure(search.probe, best.revision, best.repro, so_far=best.outcome)
        self.trials[self.trials.index(best)] = search.judge(best.revision, best.repro, outcome)
        # A sanitizer brings its own allocator.
        if outcome.result.is_clean and search.reported.kind in MEMORY_KINDS and best.revision.variant is None:
            repro = under_debug_allocator(best.repro)
            trial = search.judge(best.revision, repro, measure(search.probe, best.revision, repro))
            if trial.reproduces:
                self.trials.append(trial)

    def _would_compile(self, revision: Revision) -> bool:
        compiles = self.investigation.catalog.builder_of(revision).compiles
        return compiles and not self.investigation.probe.sessions.is_built(revision)

    def _does_not_build(self, build: Revision) -> bool:
        problems = (trial.outcome.problem for trial in self.trials if trial.revision == build)
        return any(problem and problem.kind is ProblemKind.BUILD_FAILED for problem in problems)

    def _met_a_fault(self) -> bool:
        """Tell whether our own machine or network failed. No other revision may then pass for the reporter's."""
        return any(trial.outcome.problem and trial.outcome.problem.is_ours for trial in self.trials)

    def _with_python(self, revision: Revision) -> Revision:
        return self.investigation.catalog.with_python(revision, self.investigation.case.report.python)

    def _announce(self, build: Revision, number: int) -> None:
        if number > 1:
            budget = self.investigation.case.project.config.limits.search_runs + 1
            self.investigation.case.watcher.step(f"Trying candidate {number} of at most {budget} on {build.short}")
