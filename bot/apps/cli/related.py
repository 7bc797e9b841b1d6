"""`crashbot related`"""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Option

from bot.apps.cli.options import ConfigFile, Day, GitFolder, Json, Repo, Source
from bot.model.commits import RankedCommit
from config.errors import InputError

Since = Annotated[
    str | None, Option("--since", metavar="REV", help="The revision that crashes; by default, the report's own.")
]


def related(
    source: Source,
    git: GitFolder = None,
    since: Since = None,
    day: Day = None,
    repo: Repo = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """List the commits that are likeliest to have fixed a crash. Runs nothing."""
    from bot.apps.cli.opening import open_project, read_source
    from bot.git.repository import Repository
    from bot.history.commit_range import start_of
    from bot.history.fixes import likely_fixes
    from bot.report.reader import read_report

    opened = read_source(source, repo)
    project = open_project(opened.repo, config_file, git, None, online=bool(opened.number and not git))
    if project.git is None:
        raise InputError("give --git DIR, a clone or a bare mirror of the project")
    report = read_report(opened.thread, project.config, project.name, assume_crash=True)
    repository, moment = Repository(project.git), day or opened.time
    start = start_of(repository, since, report, project.config, project.name)
    if start is None and moment:
        start = repository.commit_before(moment)
    candidates = likely_fixes(project, report, since=start, number=opened.number)
    if as_json:
        print(json.dumps({"related": [asdict(candidate) for candidate in candidates]}))
        return
    if start is None:
        print("The report names no revision of this repository; --since or --date would sharpen the list.\n")
    if not any(candidate.confident for candidate in candidates):
        print("No likely fix. The nearest matches:\n" if candidates else "No commit follows the reported revision.")
    for candidate in candidates:
        print(_described(candidate, project.host))


def _described(candidate: RankedCommit, host: str) -> str:
    verdict = "likely fix" if candidate.confident else f"{candidate.probability:.0%}"
    facts = list(candidate.reasons)
    if candidate.reverted_by:
        facts.append(f"was reverted by {candidate.reverted_by[:10]}")
    if candidate.relanded_by:
        facts.append(f"landed again as {candidate.relanded_by[:10]}")
    if candidate.upstream:
        facts.append(f"brings {host}/{candidate.upstream}")
    lines = [f"{candidate.commit[:10]}  {candidate.subject}  [{verdict}]", *(f"    It {fact}." for fact in facts)]
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
