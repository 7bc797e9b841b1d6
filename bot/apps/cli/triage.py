"""`crashbot triage`"""

import json
import sys
from typing import Annotated

from typer import Option

from bot.apps.cli import options
from config.errors import InputError


def triage(
    source: options.Source,
    repo: options.Repo = None,
    config: options.ConfigFile = None,
    git: options.GitFolder = None,
    day: options.Day = None,
    sandbox: options.Sandbox = None,
    bisect: Annotated[bool, Option("--bisect", help="Also find the cause and the fix.")] = False,
    post: options.Post = False,
    as_json: options.Json = False,
) -> None:
    """Run a crash report's repro at its revision and at the newest, and print the comment."""
    from bot.apps.cli.terminal import show, working_on
    from bot.apps.json_output import triage_json
    from bot.sandbox.choose import choose_sandbox
    from bot.triage import steps as core

    with working_on(source, repo, config, git, day, sandbox) as case:
        if post and not case.number:
            raise InputError("--post needs an issue's URL or OWNER/NAME#N, not a file")
        if case.report.is_crash and case.report.repro.command and not case.report.missing:
            choose_sandbox(case.project.sandbox, case.project.config.image)  # a missing one is a fault, not a verdict
        findings = core.triage(case, bisect="all" if bisect else "none")
    result = triage_json(case, findings, source)
    if findings.crash and not case.project.git:
        print("Skipped likely fixes and suspects: they need a clone (--git DIR).", file=sys.stderr)
    if post and case.number:
        from bot.service.by_hand import post_findings

        post_findings(case.project, case.number, findings)
    if as_json:
        print(json.dumps(result))
    else:
        show(result["comment"])
        print(f"\nLabels: {', '.join(result['labels']) or 'none'}")
