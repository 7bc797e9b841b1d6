"""One investigation: the reported revision, the newest, and every other revision that is run on the way."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, cmp_to_key

from bot.builds.catalog import Catalog
from bot.builds.locate import Located, locate
from bot.investigate.judge import Judge, combine
from bot.investigate.reproduce import measure, reproduce, settle
from bot.model.case import Case
from bot.model.findings import Findings, Row
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.sandbox.choose import choose_sandbox
from bot.triage.build_checks import PythonControl, missing_check
from bot.triage.needs import runnable
from bot.triage.sandbox_probe import SandboxProbe
from config.errors import InputError

_NEWEST_TRIED = 25  # an index can list releases that don't install


@contextmanager
def open_investigation(case: Case, findings: Findings) -> Iterator["Investigation"]:
    if not case.report.crash:
        raise InputError("the thread reports no crash")
    sandbox = choose_sandbox(case.project.sandbox, case.project.config.image)
    catalog = Catalog(case)
    with closing(SandboxProbe(catalog, sandbox, Judge(case.report.crash, case.project.config))) as bench:
        yield Investigation(catalog, bench, findings)


class Investigation:
    def __init__(self, catalog: Catalog, bench: SandboxProbe, findings: Findings) -> None:
        self.catalog, self.bench, self.case = catalog, bench, catalog.case
        self.repro = runnable(self.case.report.repro, self.case.project.config)
        self.findings = findings
        self._outcomes: dict[Revision, Outcome] = {}
        self._earlier = {row.revision: row.outcome for row in findings.probed}
        self._control: PythonControl | None = None
        self._depth = cache(self._count_ancestors)

    @property
    def reported(self) -> Row:
        assert self.findings.reported
        return self.findings.reported

    def update(self, **changes: object) -> None:
        self.findings = replace(self.findings, **changes)  # type: ignore[arg-type]
        self.case.watcher.found(self.findings)

    def run_reported(self) -> Row:
        """Raises UnavailableError where no revision is on offer."""
        crash, config = self.bench.judge.reported, self.case.project.config
        attempts: list[tuple[Located, Revision, Repro, Outcome]] = []
        for located in locate(self.catalog):
            revision = self.catalog.with_python(located.revision, self.case.report.python)
            variants = list(config.variants) if self.catalog.builder_of(revision).compiles else []
            attempts.append((located, *reproduce(self.bench, revision, self.repro, crash.kind, variants)))
            if attempts[-1][-1].runs:
                break
        located, revision, self.repro, outcome = attempts[-1 if attempts[-1][-1].runs else 0]
        if outcome.result.is_clean:
            outcome = replace(outcome, inconclusive=missing_check(self.bench, revision, crash))
        if outcome.result is Result.SAME_CRASH:
            self.bench.judge = replace(self.bench.judge, observed=outcome.crash)
            self._control = PythonControl(self.catalog, self.bench, revision, outcome)
        self._outcomes[revision] = outcome
        install = self.catalog.builder_of(revision).manual_commands(revision)
        notes = tuple(dict.fromkeys((*filter(None, [located.note]), *self.findings.notes)))
        self._publish(reported=Row(revision, outcome), repro=self.repro, install=install, notes=notes)
        return self.reported

    def crashes_on_newest_compiled(self) -> bool:
        """If so, that stands in for the reported revision, which then need not be compiled."""
        reported = locate(self.catalog)[0].revision
        if not self.catalog.builder_of(reported).compiles:
            return False
        newest = next(self.catalog.newest(reported))
        if newest.id == reported.id:
            return False
        row = Row(newest, measure(self.bench, newest, self.repro))
        if row.outcome.result is Result.SAME_CRASH:
            self._outcomes[newest] = row.outcome
            note = f"It crashes on the newest commit, so I did not build {reported.short}."
            install = self.catalog.builder_of(newest).manual_commands(newest)
            self._publish(reported=row, newest=row, install=install, notes=(note, *self.findings.notes))
        return newest in self._outcomes

    def run_newest(self, *, shared: bool = True) -> None:
        """The newest that installs. If its result rests on another Python, the newest for the reporter's stands."""
        reported, newest = self.reported.revision, None
        candidates = self.catalog.newest(reported, shared=shared)
        revisions = [
            self.alike(candidate)
            for candidate in candidates
            if self.catalog.builder_of(reported).installable(candidate)
        ]
        for revision in revisions[:_NEWEST_TRIED]:
            row = self.settle(revision)
            newest = row if row.outcome.runs else newest or row
            if row.outcome.runs:
                break
        if (
            newest
            and newest.revision.python != reported.python
            and (newest.outcome.inconclusive or not newest.outcome.runs)
        ):
            same_python = next((revision for revision in revisions if revision.python == reported.python), reported)
            row = self.settle(same_python)
            newest = row if row.outcome.result.is_clean else newest
        if newest and newest.outcome.result.is_clean and not self._ever_had_the_crash(newest.revision):
            outcome = replace(newest.outcome, inconclusive="the crash was not seen on this branch")
            newest, self._outcomes[newest.revision] = Row(newest.revision, outcome), outcome
        self._publish(newest=newest)

    def alike(self, revision: Revision) -> Revision:
        """Built as the reported revision was, as far as it can be."""
        reported = self.reported.revision
        if (revision.id, revision.build) == (reported.id, reported.build):
            return reported
        variant = reported.variant if self.catalog.builder_of(revision).compiles else None
        return replace(self.catalog.with_python(revision, reported.python or self.case.report.python), variant=variant)

    def settle(self, revision: Revision) -> Row:
        if revision not in self._outcomes:
            settle(
                lambda revision, repro, runs: self.probe(revision, runs), revision, self.repro, self.reported.outcome
            )
        return Row(revision, self._outcomes[revision])

    def probe(self, revision: Revision, runs: int) -> Outcome:
        outcome = self.bench(revision, self.repro, runs)
        if self._control:
            outcome = self._control.checked(revision, self.repro, outcome)
        elif outcome.result.is_clean:
            outcome = replace(outcome, inconclusive=missing_check(self.bench, revision, self.bench.judge.reported))
        self._outcomes[revision] = combine(self._outcomes.get(revision), outcome)
        self._publish()
        return outcome

    def _ever_had_the_crash(self, newest: Revision) -> bool:
        """A bug that was made on another branch is not fixed just because the default branch passes."""
        reported, repository = self.reported.revision, self.catalog.repository
        if not (self._control and repository and reported.is_commit) or repository.is_ancestor(reported.id, newest.id):
            return True
        fork = repository.merge_base(reported.id, newest.id)
        row = self.settle(self.alike(self.catalog.commit(self.catalog.builder_of(reported), fork))) if fork else None
        return row is not None and row.outcome.result is Result.SAME_CRASH

    def _publish(self, **changes: object) -> None:
        outcomes = self._earlier | self._outcomes
        rows = tuple(Row(revision, outcomes[revision]) for revision in sorted(outcomes, key=cmp_to_key(self._by_age)))
        newest = self.findings.newest
        if newest and newest.revision in self._outcomes:  # later runs may have caught a flaky crash there
            changes = {"newest": Row(newest.revision, self._outcomes[newest.revision])} | changes
        self.update(probed=rows, builds=len({(row.revision.id, row.revision.build) for row in rows}), **changes)

    def _by_age(self, first: Revision, second: Revision) -> int:
        if not first.is_commit and not second.is_commit and first.build == second.build < len(self.catalog.builders):
            order = [release.id for release in self.catalog.builder_of(first).releases]
            if first.id in order and second.id in order:
                return order.index(first.id) - order.index(second.id)
        depths = self._depth(first), self._depth(second)
        if all(depths):
            return depths[0] - depths[1]
        return (first.day - second.day).days if first.day and second.day else 0

    def _count_ancestors(self, revision: Revision) -> int:
        repository = self.catalog.repository
        commit = repository and repository.resolve(self.catalog.commit_of(revision) or "")
        return int(repository.run("rev-list", "--count", commit, "--")) if repository and commit else 0
