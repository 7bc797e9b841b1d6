"""`crashbot triage`"""

import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

from bot.apps.cli import options
from config.errors import CrashbotError, InputError

if TYPE_CHECKING:
    from bot.model.case import Case
    from bot.model.findings import Findings


class LastStep(StrEnum):
    """The steps of a triage, in their order."""

    REPORTED = "reported"
    NEWEST = "newest"
    FIX = "fix"
    CAUSE = "cause"


def triage(
    source: options.Source,
    repo: options.Repo = None,
    config: options.ConfigFile = None,
    git: options.GitFolder = None,
    day: options.Day = None,
    sandbox: options.Sandbox = None,
    bisect: Annotated[bool, Option("--bisect", help="Also find the fix and the cause.")] = False,
    post: options.Post = False,
    as_json: options.Json = False,
    stop_after: Annotated[LastStep, Option("--stop-after", help="Leave out the later steps.")] = LastStep.CAUSE,
) -> None:
    """Run a crash report's repro at its revision and at the newest, and print the comment."""
    from bot.apps.cli.terminal import show, working_on
    from bot.apps.json_output import triage_json
    from bot.triage import steps

    with working_on(source, repo, config, git, day, sandbox) as case:
        if post and not case.number:
            raise InputError("--post needs an issue's URL or OWNER/NAME#N, not a file")
        depth: steps.Depth = "all" if bisect or stop_after is LastStep.FIX else "none"
        findings = steps.triage(case, bisect=depth, last_step=stop_after.value)
    _report_problems(case, findings, posting=post)
    result = triage_json(case, findings, source)
    if post and case.number:
        from bot.service.posting import post_findings

        post_findings(case.project, case.number, findings)
    if as_json:
        print(json.dumps(result))
    else:
        show(result["comment"])
        print(f"\nLabels: {', '.join(result['labels']) or 'none'}")


def _report_problems(case: "Case", findings: "Findings", *, posting: bool) -> None:
    """Here the user is also the operator, and is told what a comment would leave out."""
    from bot.model.problems import ProblemKind
    from bot.sandbox.choose import choose_sandbox

    faults = {fault.kind for fault in findings.faults}
    if ProblemKind.NO_SANDBOX in faults:
        choose_sandbox(case.project.sandbox, case.project.config.image)  # it fails again, and names the cure
    if findings.crash and not case.project.git:
        print("Skipped source builds and likely fixes: they need a clone (--git DIR).", file=sys.stderr)
    if posting and faults:
        raise CrashbotError(f"nothing was posted, because of a fault that may pass: {', '.join(sorted(faults))}")
