"""Gathers the evidence that the gates ask for, and marks the clean runs that prove nothing."""

from dataclasses import replace

from bot.builds.catalog import Catalog
from bot.investigate import gates
from bot.investigate.gates import Doubt
from bot.investigate.reproduce import runs_to_settle
from bot.investigate.search import Trial
from bot.model.findings import Row
from bot.model.outcome import Outcome, Result
from bot.model.problems import Problem, ProblemKind
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.triage.inspection import Inspector, asserted_text, sanitizer_of
from bot.triage.sandbox_probe import SandboxProbe
from bot.triage.system_calls import activity_in

_PROBLEMS: dict[str, Problem] = {
    Doubt.NO_ASSERTION: Problem(ProblemKind.MISSING_CHECK, "assertions"),
    Doubt.NO_SANITIZER: Problem(ProblemKind.MISSING_CHECK, "a sanitizer"),
}


class Doubts:
    """Answers, for each clean run of one case, why it might prove nothing. None means that it stands."""

    def __init__(self, catalog: Catalog, probe: SandboxProbe, inspector: Inspector) -> None:
        self._catalog = catalog
        self._probe = probe
        self._inspector = inspector
        self._crashes_under_python: dict[str | None, bool] = {}

    def about_the_repro(self, trial: Trial) -> Doubt | None:
        """Check that a pass is a pass of the whole repro, through the project."""
        repro = self._probe.as_it_ran(trial.repro, trial.outcome)
        summary = self._probe.remembered(
            "activity", trial.revision, repro, lambda: self._probe.watch(trial.revision, repro)
        )
        installation = self._inspector.installation(trial.revision)
        activity = activity_in(summary, repro, installation, self._catalog.case.report.text)
        return gates.doubt_about_repro(repro, activity)

    def about_the_build(self, revision: Revision, repro: Repro) -> Doubt | None:
        """Check that a build has the check that fired for the reporter."""
        if self._is_from_an_sdist(revision):
            return Doubt.FROM_SDIST
        reported = self._probe.judge.reported
        sanitizer = sanitizer_of(reported)
        asserted = reported.kind == "assertion" and asserted_text(reported) is not None
        if not sanitizer and not asserted:
            return None
        checks = self._inspector.build_checks(revision, repro, reported)
        return gates.doubt_about_build(checks, sanitizer=sanitizer, asserted=asserted)

    def about_another_build(self, crashing: Row, revision: Revision, repro: Repro) -> str | None:
        """Check that a build is as able to show the crash as the one on which we saw it."""
        if self._is_from_an_sdist(revision):
            return Doubt.FROM_SDIST
        return self._about_its_checks(crashing, revision, repro) or self._about_its_python(crashing, revision, repro)

    def note_crash(self, revision: Revision) -> None:
        """Note that the crash shows under this revision's Python."""
        self._crashes_under_python[revision.python] = True

    def _is_from_an_sdist(self, revision: Revision) -> bool:
        """Many a setup script falls back on pure Python, without a word, where its extension does not compile."""
        return not self._catalog.builder_of(revision).installable(revision)

    def _about_its_checks(self, crashing: Row, revision: Revision, repro: Repro) -> Doubt | None:
        crash = crashing.outcome.crash
        if crash is None:
            return None
        # Published packages gain and lose stray assertions of the libraries that they bundle.
        both_compiled = all(self._catalog.builder_of(each).compiles for each in (crashing.revision, revision))
        if not both_compiled and not asserted_text(crash) and not sanitizer_of(crash):
            return None
        clean_checks = self._inspector.build_checks(revision, repro, crash)
        crashing_checks = self._inspector.build_checks(crashing.revision, repro, crash)
        return gates.doubt_about_other_build(
            crashing_checks, clean_checks, self._inspector.source_checks(revision, crash)
        )

    def _about_its_python(self, crashing: Row, revision: Revision, repro: Repro) -> str | None:
        """The Python can be the bug, so another one is trusted only once the crash was seen under it."""
        python = revision.python
        if python is None or crashing.revision.python in (python, None):
            return None
        if python not in self._crashes_under_python:
            self._crashes_under_python[python] = self._nearest_release_crashes_under(python, crashing, repro)
        if self._crashes_under_python[python]:
            return None
        return f"the crash was not seen on Python {python}"

    def _nearest_release_crashes_under(self, python: str, crashing: Row, repro: Repro) -> bool:
        builder = self._catalog.builder_of(crashing.revision)
        timeline = self._catalog.timeline(builder, crashing.revision)
        here = [release.id for release in timeline].index(crashing.revision.id)
        fitting = [
            index
            for index, release in enumerate(timeline)
            if builder.installable(release) and python in builder.pythons(release)
        ]
        if not fitting:
            return False
        nearest = min(fitting, key=lambda index: abs(index - here))
        control = replace(timeline[nearest], python=python)
        return self._probe(control, repro, runs_to_settle(crashing.outcome)).result is Result.SAME_CRASH


def doubted(outcome: Outcome, doubt: str | None) -> Outcome:
    """Return the outcome with the reason why it proves nothing, if there is one."""
    if doubt is None:
        return outcome
    return replace(outcome, inconclusive=str(doubt), problem=_PROBLEMS.get(doubt))
