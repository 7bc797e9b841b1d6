"""From a thread to its findings. The service, the command line and the Action all come here."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Literal

from bot.builds.catalog import Catalog
from bot.builds.locate import UnknownRevisionError, locate
from bot.investigate.commands import runnable
from bot.model.case import Case, Project, Watcher
from bot.model.findings import Findings, Row, Verdict
from bot.model.outcome import Outcome, Result
from bot.model.problems import UnavailableError
from bot.model.report import Thread
from bot.model.revision import Revision
from bot.report.crash.wording import names_only_its_kind
from bot.report.reader import read_report, replace_repro
from bot.sandbox.interface import SandboxError
from bot.triage import language_model
from bot.triage.advice import wanted_from_reporter
from bot.triage.bisection import Bisection
from bot.triage.investigation import Investigation, open_investigation
from bot.triage.likely_commits import add_history
from bot.triage.newest import run_newest
from bot.triage.proof import prove_fix
from bot.triage.reported import conclude, run_reported
from bot.triage.reproduction import Reproduction

Depth = Literal["none", "prebuilt", "all"]  # which builds a bisection may use
Step = Literal["reported", "newest", "fix", "cause"]


def open_case(
    thread: Thread,
    project: Project,
    *,
    day: date | None = None,
    number: int | None = None,
    watcher: Watcher | None = None,
    assume_crash: bool = False,
    replacement: str | None = None,
    wheels: Sequence[str] = (),
    time: datetime | None = None,
) -> Case:
    """Read a thread, and what it links to. `replacement` is a comment whose code replaces the repro."""
    report = read_report(thread, project.config, project.name, assume_crash=assume_crash)
    if time and not day:
        day = time.date()
    case = Case(report, project, day, number, watcher or Watcher(), tuple(wheels), time=time)
    if report.links and report.is_crash:
        case = _with_linked_files(case, thread)
    if replacement:
        case = replace(case, report=replace_repro(case.report, replacement, project.config))
    return case


def first_look(case: Case) -> Findings:
    """Say what can be said without running anything."""
    report = case.report
    if not report.crash:
        return Findings()
    repro = runnable(report.repro, case.project.config)
    wanted = () if has_something_to_run(case) else wanted_from_reporter(report, repro)
    return add_history(
        case, Findings(report.crash, repro=repro, wanted=wanted, notes=case.notes, problems=case.problems)
    )


def triage(
    case: Case, *, bisect: Depth = "prebuilt", newest_first: bool = False, last_step: Step = "cause"
) -> Findings:
    """Run the reported revision and the newest, and then seek the fix and the cause.

    With `newest_first`, an old revision is compiled only if the newest no longer shows the crash.
    """
    findings = first_look(case)
    if not findings.crash or not (has_something_to_run(case) or _can_look_beyond_the_thread(case)):
        return findings
    case.watcher.found(replace(findings, wanted=()))
    try:
        with open_investigation(case, replace(findings, wanted=())) as investigation:
            if not (newest_first and _reproduces_on_newest_commit(investigation)):
                _investigate(investigation, bisect, last_step)
    except (UnavailableError, SandboxError) as error:
        return _hindered_by(error, case, findings)
    findings = investigation.findings
    return add_history(case, findings) if findings.verdict is Verdict.REPRODUCED else findings


def has_something_to_run(case: Case) -> bool:
    """Tell whether the thread gives a candidate that is worth a run."""
    report = case.report
    if report.missing:
        return any(candidate.files for candidate in report.candidates)
    return report.is_crash and report.offers_something


def needs_compiling(case: Case) -> bool:
    """Tell whether the triage has to build the reported revision from source."""
    return commit_to_compile(case) is not None


def commit_to_compile(case: Case) -> str | None:
    """Return the reported revision, if it has to be built from source."""
    catalog = Catalog(case)
    if not any(builder.compiles for builder in catalog.builders):
        return None
    try:
        revision = locate(catalog)[0].revision
    except UnavailableError:
        return None
    return revision.id if catalog.builder_of(revision).compiles else None


def _with_linked_files(case: Case, thread: Thread) -> Case:
    from bot.attachments import fetch_links  # it loads an HTTP client, which most threads don't need

    case.watcher.step("Fetching the linked files")
    fetched = fetch_links(case.report.links)
    project = case.project
    report = read_report(thread, project.config, project.name, fetched=fetched.files, assume_crash=True)
    notes = tuple(f"I could not fetch `{failure.url}`: {failure.reason}" for failure in fetched.failures)
    return replace(case, report=report, notes=notes, problems=fetched.faults)


def _can_look_beyond_the_thread(case: Case) -> bool:
    """Tell whether the project's tests or a model could supply a repro, and a run could then confirm it."""
    crash, project = case.report.crash, case.project
    if crash is None or names_only_its_kind(crash) or not project.config.builds:
        return False
    return project.git is not None or language_model.is_enabled(project.config)


def _investigate(investigation: Investigation, bisect: Depth, last_step: Step) -> None:
    may_compile = bisect == "all"
    run_reported(investigation, compile_for_guesses=may_compile)
    if last_step == "reported" or not _newest_could_tell_more(investigation):
        return
    run_newest(investigation)
    if last_step == "newest" or investigation.findings.verdict is not Verdict.REPRODUCED:
        return
    has_sought_the_fix = prove_fix(investigation, may_compile=may_compile)
    bisection = Bisection(investigation, may_compile=may_compile)
    # An error on the newest can hide a true fix, as when the syntax has moved on since.
    if not has_sought_the_fix and (bisect != "none" or investigation.findings.no_longer_crashes):
        bisection.find_fix()
    if bisect != "none" and last_step == "cause":
        bisection.find_cause()


def _newest_could_tell_more(investigation: Investigation) -> bool:
    """Where the repro did not get as far as the bug, an hour's build of the newest would show nothing."""
    reported = investigation.findings.reported
    if reported is None or reported.outcome.result is Result.UNAVAILABLE:
        return False
    got_nowhere = reported.outcome.result is Result.FAILS or investigation.repro_doubt is not None
    return not (got_nowhere and investigation.catalog.builder_of(reported.revision).compiles)


def _reproduces_on_newest_commit(investigation: Investigation) -> bool:
    """Search the newest commit. If the crash shows, it stands in for the reported one, which need not be built."""
    catalog = investigation.catalog
    reported = locate(catalog)[0].revision
    if not catalog.builder_of(reported).compiles or not has_something_to_run(investigation.case):
        return False
    newest = next(catalog.newest(reported))
    if newest.id == reported.id:
        return False
    reproduction = Reproduction(investigation)
    reproduction.search(newest, lambda: investigation.case.report.candidates)
    if not reproduction.found:
        return False
    conclude(reproduction)
    investigation.add_note(f"It crashes on the newest commit, so I did not build {reported.short}.", first=True)
    investigation.publish(replace(investigation.findings, newest=investigation.reported))
    return True


def _hindered_by(error: UnavailableError | SandboxError, case: Case, findings: Findings) -> Findings:
    """Record why nothing could run. If the thread lacks something as well, that is what its reporter is told."""
    findings = replace(findings, problems=(*findings.problems, error.problem))
    if not any(not candidate.guessed for candidate in case.report.candidates) or case.report.missing:
        return replace(findings, wanted=wanted_from_reporter(case.report, findings.repro))
    if isinstance(error, UnknownRevisionError):
        revision = Revision(case.report.commit or case.report.version or "", is_commit=bool(case.report.commit))
        outcome = Outcome(Result.UNAVAILABLE, detail=str(error), problem=error.problem)
        return replace(findings, reported=Row(revision, outcome))
    return replace(findings, obstacles=(str(error),))
