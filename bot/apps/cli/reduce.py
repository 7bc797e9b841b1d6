"""`crashbot reduce`"""

import json

from bot.apps.cli import options


def reduce(
    source: options.Source,
    repo: options.Repo = None,
    config: options.ConfigFile = None,
    git: options.GitFolder = None,
    day: options.Day = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Shrink a report's repro while it keeps the same crash."""
    from bot.apps.cli.terminal import working_on
    from bot.apps.json_output import repro_json
    from bot.model.findings import Findings
    from bot.triage.requests import reduce_repro

    with working_on(source, repo, config, git, day, sandbox) as case:
        reduced = reduce_repro(case, Findings(case.report.crash)).reduced
    assert reduced
    if as_json:
        print(json.dumps(repro_json(reduced)))
        return
    for file in reduced.files:
        print(f"--- {file.name}\n{file.data.decode(errors='replace').rstrip()}")
    print(f"--- command\n{reduced.command}")
