"""From the command line's arguments to a thread and its project."""

import os
import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from bot.host.text_files import read_text
from bot.model.report import Thread
from bot.report.text.saved_thread import split_thread
from config.cache import cache_folder
from config.errors import InputError
from config.loading import CONFIG_PATH, load_config

if TYPE_CHECKING:
    from bot.model.case import Project

_REPO = r"[\w.-]+/[\w.-]+"
_ISSUE = re.compile(rf"https?://[^/]+/({_REPO})/(?:issues|pull)/(\d+)(?:[/#?].*)?|({_REPO})#(\d+)")


@dataclass(frozen=True)
class Opened:
    thread: Thread
    repo: str | None
    day: date | None = None
    number: int | None = None  # set if it was read from GitHub


def read_source(source: str, repo: str | None) -> Opened:
    """`source` is a saved thread's path, an issue's URL, or OWNER/NAME#N."""
    check_repo(repo)
    issue = None if Path(source).exists() else _ISSUE.fullmatch(source.strip())
    if not issue:
        text = read_text(Path(source))
        if not text.strip():
            raise InputError(f"{source}: the file is empty")
        return Opened(split_thread(text), repo)

    from bot.github.public import fetch_issue

    fetched = fetch_issue(issue[1] or issue[3], int(issue[2] or issue[4]))
    return Opened(fetched.thread, repo or fetched.repo, fetched.day, fetched.number)


def open_project(
    repo: str | None, config_file: Path | None, git: Path | None, sandbox: str | None, *, online: bool = False
) -> "Project":
    """The config is `config_file`, else the repository's own. With `online`, GitHub supplies what was not given."""
    from bot.git.mirror import sync_mirror
    from bot.git.repository import Repository
    from bot.model.case import Project

    check_repo(repo)
    cache, text, repo_id, host = cache_folder(), None, None, Project.host
    if git:
        git = git.resolve()
        repository = Repository(git)
        if (git / CONFIG_PATH).is_file():
            text = read_text(git / CONFIG_PATH)
        elif repository.run("ls-tree", repository.head(), "--", CONFIG_PATH):
            text = repository.run("cat-file", "blob", f"{repository.head()}:{CONFIG_PATH}")
    if online and repo:
        from bot.github.public import fetch_repository

        repo_id, clone_url, host, published = fetch_repository(repo)
        text = text or published
        git = git or sync_mirror(clone_url, cache, str(repo_id), os.environ.get("GITHUB_TOKEN"))
    config = (
        load_config(read_text(config_file), repo, str(config_file)) if config_file else load_config(text or "", repo)
    )
    return Project(repo, config, cache, git, sandbox, repo_id, host)


def check_repo(repo: str | None) -> None:
    if repo is not None and not re.fullmatch(_REPO, repo):
        raise InputError(f"--repo is `{repo}`; it must be OWNER/NAME, such as apache/tvm")
