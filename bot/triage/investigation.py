"""The state of one investigation: its findings, and every revision that is run on the way."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, cmp_to_key

from bot.builds.catalog import Catalog
from bot.investigate.commands import runnable
from bot.investigate.gates import MEMORY_KINDS, Doubt
from bot.investigate.judge import Judge, combine
from bot.investigate.repairs.python_imports import with_package
from bot.investigate.reproduce import runs_to_settle
from bot.model.case import Case
from bot.model.findings import Findings, Row
from bot.model.outcome import Outcome, Result
from bot.model.problems import ProblemKind
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.sandbox.choose import choose_sandbox
from bot.triage.doubts import Doubts, doubted
from bot.triage.inspection import Inspector, variant_with_sanitizer
from bot.triage.sandbox_probe import SandboxProbe
from bot.triage.sessions import Sessions
from config.errors import InputError

_RUNS_IN_ONE_PROBE = 4  # long work can make way for others only between two probes


@contextmanager
def open_investigation(case: Case, findings: Findings, *, detect_leaks: bool = False) -> Iterator["Investigation"]:
    """Set up the sandbox and the probe for a case, going on from what is already known."""
    crash = case.report.crash
    if crash is None:
        raise InputError("the thread reports no crash")
    sandbox = choose_sandbox(case.project.sandbox, case.project.config.image)
    catalog = Catalog(case)
    with closing(Sessions(catalog, sandbox, detect_leaks=detect_leaks or crash.kind == "leak")) as sessions:
        yield Investigation(catalog, SandboxProbe(case, sessions, Judge(crash, case.project.config)), findings)


class Investigation:
    """Runs the chosen repro on further revisions, holds each clean run to the gates, and keeps the findings current."""

    def __init__(self, catalog: Catalog, probe: SandboxProbe, findings: Findings) -> None:
        self.catalog = catalog
        self.case = catalog.case
        self.probe = probe
        self.inspector = Inspector(catalog, probe)
        self.doubts = Doubts(catalog, probe, self.inspector)
        self.findings = findings
        self.repro = runnable(self.case.report.repro, self.case.project.config)
        self.repro_doubt: Doubt | None = None  # why no pass of this repro proves anything, on any revision
        self.variant: str | None = None  # in which further revisions are compiled
        self._outcomes: dict[Revision, Outcome] = {}
        self._earlier_outcomes = {row.revision: row.outcome for row in findings.probed}
        self._depth = cache(self._count_ancestors)

    @property
    def reported(self) -> Row:
        """Return the run on the reported revision, which must have been made."""
        assert self.findings.reported
        return self.findings.reported

    def publish(self, findings: Findings) -> None:
        """Take these as the findings, add the runs so far, and tell the watcher."""
        outcomes = self._earlier_outcomes | self._outcomes
        rows = [Row(revision, outcomes[revision]) for revision in sorted(outcomes, key=cmp_to_key(self._by_age))]
        newest = findings.newest
        if newest and newest.revision in self._outcomes:  # later runs may have caught a flaky crash there
            newest = Row(newest.revision, self._outcomes[newest.revision])
        self.findings = replace(
            findings,
            newest=newest,
            probed=tuple(rows),
            builds=len({(row.revision.id, row.revision.build) for row in rows}),
            attempts=tuple(self.probe.attempts.values()),
        )
        self.case.watcher.found(self.findings)

    def add_note(self, note: str, *, first: bool = False) -> None:
        """Add a caveat. The first one is the one that the comment shows unfolded."""
        notes = (note, *self.findings.notes) if first else (*self.findings.notes, note)
        self.publish(replace(self.findings, notes=tuple(dict.fromkeys(notes))))

    def record(self, row: Row) -> Row:
        """Put a row into the table, in place of any other of its revision."""
        self._outcomes[row.revision] = row.outcome
        return row

    def alike(self, revision: Revision) -> Revision:
        """Return the revision built as the reported one was, as far as it can be."""
        reported = self.reported.revision
        variant = self.variant if self.catalog.builder_of(revision).compiles else None
        if (revision.id, revision.build, variant) == (reported.id, reported.build, reported.variant):
            return reported
        with_python = self.catalog.with_python(revision, reported.python or self.case.report.python)
        return replace(with_python, variant=variant)

    def settle(self, revision: Revision) -> Row:
        """Run a revision, unless it has been, until it crashes or a clean result is unlikely to be luck."""
        if revision not in self._outcomes:
            self.run(revision, runs_to_settle(self.reported.outcome))
        return Row(revision, self._outcomes[revision])

    def run(self, revision: Revision, runs: int) -> Outcome:
        """Run the repro up to `runs` more times on a revision."""
        repro, outcome = self._first_runs(revision, min(runs, _RUNS_IN_ONE_PROBE))
        while outcome.result.is_clean and outcome.runs < runs:
            outcome = combine(outcome, self.probe(revision, repro, min(runs - outcome.runs, _RUNS_IN_ONE_PROBE)))
        if outcome.result is Result.SAME_CRASH:
            self.doubts.note_crash(revision)
        elif outcome.result.is_clean:
            outcome = doubted(outcome, self._doubt_about(revision))
        self._outcomes[revision] = combine(self._outcomes.get(revision), outcome)
        self.publish(self.findings)
        return outcome

    def under_sanitizer(self, row: Row) -> Row:
        """Gate "fixed" for memory errors, which any change to the heap can hide.

        Return the row itself if it stands, and otherwise the sanitizer variant's row, which overrules it.
        """
        variant = variant_with_sanitizer(self.case.project.config.variants)
        observed = self.findings.observed
        is_memory_error = observed is not None and observed.kind in MEMORY_KINDS
        can_be_checked = variant not in (None, row.revision.variant) and self.catalog.builder_of(row.revision).compiles
        if not (row.outcome.shows_no_crash and is_memory_error and can_be_checked):
            return row
        checked = self.settle(replace(row.revision, variant=variant))
        if checked.outcome.result.is_clean:
            return row
        overruled = self.record(Row(row.revision, doubted(row.outcome, Doubt.SANITIZER_DISAGREES)))
        return checked if checked.outcome.crashes else overruled

    def _first_runs(self, revision: Revision, runs: int) -> tuple[Repro, Outcome]:
        """Run the repro, with the packages that the reported revision brought along and this one does not."""
        repro = self.repro
        outcome = self.probe(revision, repro, runs)
        while outcome.problem and outcome.problem.kind is ProblemKind.MISSING_MODULE:
            installation = self.inspector.installation(revision)
            supplied = next(with_package(repro, [outcome.problem.subject], installation), None)
            if supplied is None:
                break
            repro, outcome = supplied, self.probe(revision, supplied, runs)
        return repro, outcome

    def _doubt_about(self, revision: Revision) -> str | None:
        if self.findings.observed:
            return self.doubts.about_another_build(self.reported, revision, self.repro)
        return self.repro_doubt or self.doubts.about_the_build(revision, self.repro)

    def _by_age(self, first: Revision, second: Revision) -> int:
        """Compare two revisions by the order of releases, else by their place in history, else by their days."""
        are_releases = not first.is_commit and not second.is_commit
        if are_releases and first.build == second.build < len(self.catalog.builders):
            order = [release.id for release in self.catalog.builder_of(first).releases]
            if first.id in order and second.id in order:
                return order.index(first.id) - order.index(second.id)
        if self._depth(first) and self._depth(second):
            return self._depth(first) - self._depth(second)
        if first.day and second.day:
            return (first.day - second.day).days
        return 0

    def _count_ancestors(self, revision: Revision) -> int:
        repository = self.catalog.repository
        if repository is None:
            return 0
        commit = repository.resolve(self.catalog.commit_of(revision) or "")
        return int(repository.run("rev-list", "--count", commit, "--")) if commit else 0
