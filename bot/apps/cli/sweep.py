"""`crashbot sweep`"""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bot.apps.cli import options
from config.errors import CrashbotError, InputError

if TYPE_CHECKING:
    from bot.apps.sweep.sweeping import Sweep

MOST_DEFAULT_JOBS = 8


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
    jobs: Annotated[int, Option("--jobs", min=1, help="Threads at once.")] = min(
        MOST_DEFAULT_JOBS, os.cpu_count() or 1
    ),
    plan: Annotated[bool, Option("--plan", help="Only print how many source builds it may take.")] = False,
    post: options.Post = False,
) -> None:
    """Triage a whole backlog into one HTML page. Run it again to resume."""
    from bot.apps.cli.opening import open_project
    from bot.apps.sweep import sweeping
    from bot.apps.sweep.backlog import from_files, from_github, saved_files
    from bot.service.posting import post_findings

    folder = Path(backlog)
    online = not folder.is_dir()
    _check_arguments(backlog, online=online, post=post)
    if not out and not plan:
        raise InputError("give --out DIR, the folder for the page and the results")
    if online:
        print(f"Fetching {backlog}...", file=sys.stderr)
        repo = backlog
    project = open_project(repo, config, git, sandbox and str(sandbox), online=online)
    paths = [] if online else saved_files(folder)
    items = from_github(backlog) if online else from_files(folder, paths, day)
    if plan or not out:
        print(sweeping.plan(items, project))
        return

    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None
    with _progress_bar(len(paths) or None) as advance:
        work = sweeping.Sweep(project, out / "results.jsonl", jobs, advance, post_findings if post else None)
        work.run(items)
    _write_up(work, out / "index.html", project.name or folder.resolve().name)


def _check_arguments(backlog: str, *, online: bool, post: bool) -> None:
    if online and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", backlog):
        raise InputError(f"{backlog}: neither a folder nor OWNER/NAME")
    if post and not (online and os.environ.get("GITHUB_TOKEN")):
        raise InputError("--post needs OWNER/NAME and GITHUB_TOKEN")


@contextmanager
def _progress_bar(total: int | None) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
        yield partial(bar.advance, bar.add_task("Sweeping", total=total))


def _write_up(work: "Sweep", page: Path, subject: str) -> None:
    from bot.apps.sweep.page import write_page

    listing = write_page(work.results, page, subject, [*filter(None, [work.interruption]), *work.problems])
    for group, count, _ in listing.tiles():
        print(f"{count:5}  {group}")
    if listing.causes:
        print("Why some have no verdict:")
    for cause, count in listing.causes.most_common():
        print(f"{count:5}  {cause.problem}. {cause.remedy}")
    print(f"Open {page}")
    if work.problems:
        print("Not swept:", *work.problems, sep="\n  ", file=sys.stderr)
    if work.interruption:
        raise CrashbotError(work.interruption)
    if work.problems and not listing.groups:
        raise CrashbotError("no thread could be swept")
