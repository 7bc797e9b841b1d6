"""Runs the reported revision, and turns the search's trials into findings."""

from collections.abc import Sequence
from dataclasses import replace

from bot.host.conda_forge import ARCH
from bot.investigate.gates import Doubt
from bot.investigate.search import Trial, most_telling
from bot.model.case import Case
from bot.model.findings import Row
from bot.model.outcome import Result
from bot.model.problems import ProblemKind
from bot.model.report import Report
from bot.model.repro import Repro
from bot.model.revision import SHORT_HASH_LENGTH, Revision
from bot.triage import advice
from bot.triage.doubts import doubted
from bot.triage.investigation import Investigation
from bot.triage.reproduction import Reproduction
from config.schema import SourceBuild

MAX_TRIED_SHOWN = 8

_SYSTEMS = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}
_RESULT_WORDS = {
    Result.DIFFERENT_CRASH: "a crash that I can't match to the report",
    Result.PASSES: "no crash",
    Result.FAILS: "an ordinary error",
    Result.TIMEOUT: "stopped at a limit",
    Result.OUT_OF_MEMORY: "stopped at the memory limit",
    Result.UNAVAILABLE: "could not run",
}


def run_reported(investigation: Investigation, *, compile_for_guesses: bool = True) -> None:
    """Search for the crash at the reporter's revision. Raise UnavailableError where no revision is on offer."""
    reproduction = Reproduction(investigation)
    reproduction.run(compile_for_guesses=compile_for_guesses)
    conclude(reproduction)


def conclude(reproduction: Reproduction) -> None:
    """Publish what a search has shown. If nothing that the thread calls its repro ran, ask for what is missing."""
    investigation = reproduction.investigation
    if found := reproduction.found:
        _adopt_crash(investigation, found)
    elif judged := _trial_to_judge(reproduction):
        _adopt_failure(investigation, judged, reproduction.trials)
    else:
        wanted = advice.wanted_from_reporter(investigation.case.report, investigation.repro)
        faults = [trial.outcome.problem for trial in reproduction.trials if trial.outcome.problem]
        problems = (*investigation.findings.problems, *(problem for problem in faults if problem.is_ours))
        tried = _describe(reproduction.trials)
        investigation.publish(replace(investigation.findings, wanted=wanted, tried=tried, problems=problems))
        return
    row = investigation.reported
    if note := reproduction.notes.get(row.revision.id):
        investigation.add_note(note)
    if row.outcome.runs:
        for note in _differences(investigation.case.report, row.revision):
            investigation.add_note(note)


def _trial_to_judge(reproduction: Reproduction) -> Trial | None:
    """Choose the trial that stands for the thread's repro, on the likeliest revision that ran."""
    report = reproduction.investigation.case.report
    if report.missing:
        return None
    if all(candidate.guessed for candidate in report.candidates):
        # Where no build worked, no guess has run, and nothing has shown that the thread lacks its repro.
        has_no_build = report.candidates and all(map(_failed_to_build, reproduction.trials))
        return next(iter(reproduction.trials), None) if has_no_build else None
    # A later revision may hold the fix, so its clean run must not hide why an earlier one could not be run.
    in_time = [trial for trial in reproduction.trials if trial.revision.id not in reproduction.later]
    own = list(filter(_is_of_the_threads_repro, in_time or reproduction.trials))
    if faulty := next(filter(_met_our_fault, own), None):
        return faulty
    if ran := [trial for trial in own if trial.outcome.runs]:
        return _most_telling_on_likeliest_revision(ran)
    return own[0] if own else None


def _is_of_the_threads_repro(trial: Trial) -> bool:
    return trial.repro.origin == "thread" and not trial.repro.guessed


def _failed_to_build(trial: Trial) -> bool:
    return trial.outcome.problem is not None and trial.outcome.problem.kind is ProblemKind.BUILD_FAILED


def _met_our_fault(trial: Trial) -> bool:
    return trial.outcome.problem is not None and trial.outcome.problem.is_ours


def _most_telling_on_likeliest_revision(ran: Sequence[Trial]) -> Trial:
    started = [trial for trial in ran if trial.outcome.result is not Result.UNAVAILABLE]
    likeliest = (started or ran)[0].revision
    return most_telling([trial for trial in ran if _is_same_release(trial.revision, likeliest)])[0]


def _adopt_crash(investigation: Investigation, found: Trial) -> None:
    investigation.probe.judge = replace(investigation.probe.judge, observed=found.outcome.crash)
    investigation.doubts.note_crash(found.revision)
    investigation.findings = replace(investigation.findings, repro_source=_source_of(found.repro), tried=())
    _adopt(investigation, found)


def _adopt_failure(investigation: Investigation, judged: Trial, trials: Sequence[Trial]) -> None:
    of_the_repro = [trial for trial in trials if trial.repro == judged.repro]
    builds = [trial for trial in of_the_repro if _is_same_release(trial.revision, judged.revision)]
    if judged.outcome.result is Result.PASSES:
        investigation.repro_doubt = investigation.doubts.about_the_repro(judged) or _doubt_about(
            investigation, judged, trials
        )
    checked = [_with_doubt(investigation, trial) for trial in builds]
    # Of the variants that agree, one that has the reporter's check speaks for the revision.
    agreeing = [trial for trial in checked if trial.outcome.result is judged.outcome.result]
    judged = min(agreeing, key=lambda trial: trial.outcome.inconclusive is not None)
    for trial in checked:
        if judged.outcome.inconclusive or not trial.outcome.inconclusive:  # beside it, the others add nothing
            investigation.record(Row(trial.revision, trial.outcome))

    others = [trial for trial in trials if trial.repro != judged.repro]
    investigation.findings = replace(investigation.findings, tried=_describe(others))
    _adopt(investigation, judged)
    _advise(investigation, judged)


def _adopt(investigation: Investigation, trial: Trial) -> None:
    """Make a trial's candidate the one that all further runs use."""
    investigation.repro = trial.repro
    investigation.variant = trial.revision.variant
    row = investigation.record(Row(trial.revision, trial.outcome))
    install = investigation.catalog.manual_commands(trial.revision, trial.repro.packages)
    investigation.publish(
        replace(investigation.findings, reported=row, repro=trial.repro, install=install, wanted=(), obstacles=())
    )


def _with_doubt(investigation: Investigation, trial: Trial) -> Trial:
    if not trial.outcome.result.is_clean:
        return trial
    doubt = investigation.repro_doubt or investigation.doubts.about_the_build(trial.revision, trial.repro)
    return replace(trial, outcome=doubted(trial.outcome, doubt))


def _doubt_about(investigation: Investigation, judged: Trial, trials: Sequence[Trial]) -> Doubt | None:
    """Find what else in the search speaks against taking a pass for the answer."""
    other_parts = [trial for trial in trials if trial.repro.files != judged.repro.files]
    if any(trial.repro.origin == "thread" and not trial.outcome.compared for trial in other_parts):
        return Doubt.OTHER_PART_CRASHES
    if _is_other_python(investigation.case.report, judged.revision):
        return Doubt.OTHER_PYTHON
    if _lacks_a_build_option(investigation.case):
        return Doubt.OTHER_OPTIONS
    return None


def _advise(investigation: Investigation, judged: Trial) -> None:
    """Tell the one who can act what would let the repro get further."""
    config, problem = investigation.case.project.config, judged.outcome.problem
    if investigation.repro_doubt is Doubt.NO_INPUT:
        investigation.publish(replace(investigation.findings, wanted=("the input that the program reads",)))
    elif problem and problem.kind is ProblemKind.MISSING_MODULE:
        investigation.publish(replace(investigation.findings, obstacles=(advice.for_missing_module(problem.subject),)))
    elif problem and problem.kind is ProblemKind.MISSING_CHECK:
        compiled = investigation.catalog.builder_of(judged.revision).compiles
        investigation.add_note(advice.for_missing_check(config, compiled=compiled), first=True)


def _is_same_release(one: Revision, other: Revision) -> bool:
    return (one.id, one.build) == (other.id, other.build)


def _is_other_python(report: Report, revision: Revision) -> bool:
    return report.python is not None and revision.python not in (None, report.python)


def _lacks_a_build_option(case: Case) -> bool:
    """Tell whether the reporter switched on a part of the project that no recipe of the config names."""
    recipes = " ".join(build.source for build in case.project.config.builds if isinstance(build, SourceBuild))
    return any(option not in recipes for option in case.report.build_options)


def _source_of(repro: Repro) -> str | None:
    """Word where a repro came from, to complete "The repro is ..."."""
    if repro.origin == "model":
        return "one that a language model wrote"
    test = repro.source
    if test is None:
        return None
    if test.pull_request:
        return f"the test `{test.path}` of the open pull request {test.pull_request}"
    if test.added_by:
        return f"the test `{test.path}`, as `{test.added_by[:SHORT_HASH_LENGTH]}` adds it"
    return f"the project's own test `{test.path}`"


def _describe(trials: Sequence[Trial]) -> tuple[str, ...]:
    """Word the trials that came to nothing, one line for each command or test."""
    lines = {}
    for trial in trials:
        if trial.outcome.runs:
            last_line = (trial.repro.command or "").rpartition("\n")[2]
            subject = _source_of(trial.repro) or f"`{last_line}`"
            lines[subject] = f"{subject}: {_RESULT_WORDS[trial.outcome.result]} on {trial.revision.short}"
    shown = list(lines.values())[:MAX_TRIED_SHOWN]
    if len(lines) > MAX_TRIED_SHOWN:
        shown.append(f"{len(lines) - MAX_TRIED_SHOWN} more, none with the reported crash")
    return tuple(shown)


def _differences(report: Report, revision: Revision) -> list[str]:
    notes = []
    if report.os not in (None, "linux") or report.arch not in (None, ARCH):
        theirs = " ".join(filter(None, [_SYSTEMS.get(report.os or ""), report.arch]))
        notes.append(f"The report is from {theirs}; I ran Linux {ARCH}.")
    if _is_other_python(report, revision):
        notes.append(f"{revision.short} has no wheel for Python {report.python} here; I used {revision.python}.")
    return notes
