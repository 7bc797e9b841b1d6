"""From a thread to its findings. The service, the command line and the Action all come here."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Literal

from bot.builds.catalog import Catalog
from bot.builds.locate import UnknownRevisionError, locate
from bot.host.conda_forge import ARCH
from bot.model.case import Case, Project, Watcher
from bot.model.findings import Findings, Row, Verdict
from bot.model.outcome import Outcome, Result
from bot.model.problems import UnavailableError
from bot.model.report import Report, Thread
from bot.model.revision import Revision
from bot.report.reader import read_report, replace_repro
from bot.sandbox.interface import SandboxError
from bot.triage.bisection import Bisection
from bot.triage.history import add_history
from bot.triage.investigation import open_investigation
from bot.triage.needs import check_advice, requirements_advice, runnable, unlisted_modules, wanted_from_reporter

__all__ = ["add_history", "commit_to_compile", "first_look", "needs_compiling", "open_case", "triage"]

Depth = Literal["none", "prebuilt", "all"]
_SYSTEMS = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}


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
    """Read the thread, and what it links to. `replacement` is a comment whose code replaces the repro."""
    watcher, problems = watcher or Watcher(), tuple[str, ...]()
    report = read_report(thread, project.config, project.name, assume_crash=assume_crash)
    if report.links and report.is_crash:
        from bot.attachments import fetch_links

        watcher.step("Fetching the linked files")
        fetched = fetch_links(report.links)
        report = read_report(thread, project.config, project.name, fetched=fetched.files, assume_crash=True)
        problems = tuple("I could not fetch `{}`: {}".format(*problem.split(": ", 1)) for problem in fetched.problems)
    if replacement:
        report = replace_repro(report, replacement, project.config)
    return Case(report, project, day, number, watcher, tuple(wheels), problems, time)


def first_look(case: Case) -> Findings:
    """What can be said without running anything."""
    if not case.report.crash:
        return Findings()
    repro = runnable(case.report.repro, case.project.config)
    wanted = wanted_from_reporter(case.report, repro)
    return add_history(case, Findings(case.report.crash, repro=repro, wanted=wanted, notes=case.notes))


def triage(case: Case, *, bisect: Depth = "prebuilt", newest_first: bool = False) -> Findings:
    """With `newest_first`, an old revision is compiled only if the newest no longer shows the crash."""
    findings = first_look(case)
    if not findings.crash or findings.wanted:
        return findings
    case.watcher.found(findings)
    try:
        findings = _run(case, findings, bisect, newest_first)
    except UnknownRevisionError as error:
        revision = Revision(case.report.commit or case.report.version or "", is_commit=bool(case.report.commit))
        return replace(findings, reported=Row(revision, Outcome(Result.UNAVAILABLE, detail=str(error))))
    except UnavailableError as error:
        advice = requirements_advice(unlisted_modules(case, findings.repro), case.project.config)
        return replace(findings, obstacles=tuple(filter(None, [str(error), advice])))
    except SandboxError as error:
        return replace(findings, obstacles=(str(error),))
    return add_history(case, findings) if findings.verdict is Verdict.REPRODUCED else findings


def needs_compiling(case: Case) -> bool:
    return commit_to_compile(case) is not None


def commit_to_compile(case: Case) -> str | None:
    """The reported revision, if it has to be built from source."""
    catalog = Catalog(case)
    if not any(builder.compiles for builder in catalog.builders):
        return None
    try:
        revision = locate(catalog)[0].revision
    except UnavailableError:
        return None
    return revision.id if catalog.builder_of(revision).compiles else None


def _run(case: Case, findings: Findings, bisect: Depth, newest_first: bool) -> Findings:
    with open_investigation(case, findings) as session:
        if newest_first and session.crashes_on_newest_compiled():
            return session.findings
        row = session.run_reported()
        if row.outcome.runs:
            session.update(notes=(*session.findings.notes, *_differences(case.report, row.revision)))
        if row.outcome.inconclusive:
            advice = check_advice(compiled=session.catalog.builder_of(row.revision).compiles)
            session.update(notes=(*session.findings.notes, advice))
        if module := re.fullmatch(r"the repro needs the module `(\w+)`", row.outcome.detail):
            modules = list(dict.fromkeys([module[1], *unlisted_modules(case, session.repro)]))
            session.update(obstacles=tuple(filter(None, [requirements_advice(modules, case.project.config)])))
        # Where the repro did not even start, an hour's build of the newest would show nothing more.
        if row.outcome.result is not Result.UNAVAILABLE:
            session.run_newest()
        if bisect != "none" and session.findings.verdict is Verdict.REPRODUCED:
            Bisection(session, compile_=bisect == "all").both_ways()
        elif (newest := session.findings.newest) and session.findings.gone and not session.findings.fixed:
            # An error on the newest can hide a true fix, as when the syntax has moved on since.
            Bisection(session, compile_=False).between(row.revision, newest.revision, "fix")
        return session.findings


def _differences(report: Report, revision: Revision) -> list[str]:
    notes = []
    if report.os not in (None, "linux") or report.arch not in (None, ARCH):
        theirs = " ".join(filter(None, [_SYSTEMS.get(report.os or ""), report.arch]))
        notes.append(f"The report is from {theirs}; I ran Linux {ARCH}.")
    if report.python and revision.python not in (None, report.python):
        notes.append(f"{revision.short} has no wheel for Python {report.python} here; I used {revision.python}.")
    return notes
