"""`crashbot sweep`"""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bot.apps.cli import options
from config.errors import CrashbotError, InputError


def sweep(
    backlog: Annotated[
        str, Argument(metavar="FOLDER|OWNER/NAME", help="Saved threads, or a repository's open issues.")
    ],
    out: Annotated[Path | None, Option("--out", metavar="DIR", help="Where index.html and results.jsonl go.")] = None,
    repo: options.Repo = None,
    config: options.ConfigFile = None,
    git: options.GitFolder = None,
    day: options.Day = None,
    sandbox: options.Sandbox = None,
    jobs: Annotated[int, Option("--jobs", min=1, help="Threads at once.")] = min(8, os.cpu_count() or 1),
    plan: Annotated[bool, Option("--plan", help="Only print how many source builds it may take.")] = False,
    post: options.Post = False,
) -> None:
    """Triage a whole backlog into one HTML page. Run it again to resume."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from bot.apps.cli.opening import open_project
    from bot.apps.sweep import run
    from bot.apps.sweep.backlog import from_files, from_github, saved_files
    from bot.apps.sweep.page import write_page
    from bot.apps.sweep.results import Group

    folder = Path(backlog)
    online = not folder.is_dir()
    if online and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", backlog):
        raise InputError(f"{backlog}: neither a folder nor OWNER/NAME")
    if post and not (online and os.environ.get("GITHUB_TOKEN")):
        raise InputError("--post needs OWNER/NAME and GITHUB_TOKEN")
    if not out and not plan:
        raise InputError("give --out DIR, the folder for the page and the results")
    if online:
        print(f"Fetching {backlog}...", file=sys.stderr)
    project = open_project(backlog if online else repo, config, git, sandbox and str(sandbox), online=online)
    paths = [] if online else saved_files(folder)
    items = from_github(backlog) if online else from_files(folder, paths, day and day.date())
    if plan or not out:
        print(run.plan(items, project))
        return

    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True)) as bar:
        task = bar.add_task("Sweeping", total=len(paths) or None)
        work = run.Sweep(project, out / "results.jsonl", jobs, lambda: bar.advance(task))
        if post:
            from bot.service.by_hand import post_findings

            work.post = post_findings
        work.run(items)
    counts = write_page(work.results, out / "index.html", project.name or folder.resolve().name, work.problems)
    for group in filter(counts.get, Group):
        print(f"{counts[group]:5}  {group}")
    print(f"Open {out / 'index.html'}")
    if work.problems:
        print("Not swept:", *work.problems, sep="\n  ", file=sys.stderr)
        if not counts:
            raise CrashbotError("no thread could be swept")
