"""Why an issue has no verdict, and what would get it one."""

from typing import NamedTuple

from bot.model.findings import Findings
from bot.model.outcome import Result
from bot.model.problems import ProblemKind


class Cause(NamedTuple):
    """Both parts are Markdown. `problem` completes "These ...", and issues with the same one are counted together."""

    problem: str
    remedy: str


_AGAIN = "Nothing is wrong with the issue; run it again later."
_OF_PROBLEMS = {
    ProblemKind.UNKNOWN_REVISION: Cause("name a revision that the project lacks", "Ask the reporter for the commit."),
    ProblemKind.COMMAND_NOT_STARTED: Cause(
        "call a program that the build lacks", "Install it in the config's `builds`, or list it under `tools`."
    ),
    ProblemKind.MISSING_MODULE: Cause("import a missing module", "Add its package to the config's `allow_packages`."),
    ProblemKind.MISSING_CHECK: Cause(
        "need a build with assertions or a sanitizer",
        "Add a `source` build that has them to the config's `builds`, or a sanitizer to its `variants`.",
    ),
    ProblemKind.NO_BUILD: Cause(
        "are of a revision that has no build", "Add a `source` entry to the config's `builds`; `crashbot init` helps."
    ),
    ProblemKind.BUILD_FAILED: Cause("are of a revision that fails to build", "Mend the config's build command."),
    ProblemKind.NO_CLONE: Cause("need the repository's history", "Give a clone with `--git`."),
    ProblemKind.NO_SANDBOX: Cause("found no working sandbox", "`crashbot doctor` says what to mend."),
    ProblemKind.DISK_FULL: Cause("met a full disk", "Make room in the cache's folder."),
    ProblemKind.BUILD_BUDGET: Cause("wait for a source build", "Raise `limits.builds_per_day`, or go on tomorrow."),
    ProblemKind.NETWORK: Cause("met a server that did not answer", _AGAIN),
}
_OF_RESULTS = {
    Result.FAILS: Cause("end in an ordinary error", "Read the error in the evidence; the repro may lack a step."),
    Result.TIMEOUT: Cause("run out of time", "Raise `limits.seconds`."),
    Result.OUT_OF_MEMORY: Cause("run out of memory", "Raise `limits.memory_mb`."),
}
_STAND_IN = Cause("ran on a stand-in for the reporter's revision", "Ask for the revision, or add a build that has it.")
_UNPROVEN = Cause("pass in a way that proves nothing", "The evidence says what was left out.")
_OTHER = Cause("have another cause", "The evidence names it.")


def cause_of(findings: Findings) -> Cause:
    """Name the first thing that kept the findings from a verdict."""
    row, problems = findings.reported, [*findings.faults, *findings.problems]
    if row and row.outcome.problem:
        problems.append(row.outcome.problem)
    if problems:
        return _OF_PROBLEMS.get(problems[0].kind, _OTHER)
    if row is None:
        return _OTHER
    if row.outcome.result is not Result.PASSES:
        return _OF_RESULTS.get(row.outcome.result, _OTHER)
    if row.revision.exact:
        return _UNPROVEN
    return _STAND_IN
