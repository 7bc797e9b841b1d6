"""From the command line's arguments to a thread and its project."""

import os
import re
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from bot.host.text_files import read_text
from bot.model.report import Thread
from bot.report.text.saved_thread import split_thread
from config.cache import cache_folder
from config.errors import InputError
from config.loading import CONFIG_PATH, load_config
from config.schema import RepoConfig

if TYPE_CHECKING:
    from bot.model.case import Project

_REPO = re.compile(r"[\w.-]{1,100}/[\w.-]{1,100}")
# https://github.com/apache/tvm/issues/12#issuecomment-3
_ISSUE_URL = re.compile(rf"https?://[^/]+/({_REPO.pattern})/(?:issues|pull)/(\d+)(?:[/#?].*)?")
# apache/tvm#12
_ISSUE_NAME = re.compile(rf"({_REPO.pattern})#(\d+)")


@dataclass(frozen=True)
class OpenedThread:
    """A thread, with what is known of where it came from."""

    thread: Thread
    repo: str | None
    time: datetime | None = None  # when it was opened
    number: int | None = None  # set if it was read from GitHub


def read_source(source: str, repo: str | None) -> OpenedThread:
    """Read a thread from a file, or from GitHub if `source` is an issue's URL or OWNER/NAME#N."""
    check_repo(repo)
    issue = _ISSUE_URL.fullmatch(source.strip()) or _ISSUE_NAME.fullmatch(source.strip())
    if issue is None or Path(source).exists():
        text = read_text(Path(source))
        if not text.strip():
            raise InputError(f"{source}: the file is empty")
        return OpenedThread(split_thread(text), repo)

    from bot.github.public import fetch_issue

    fetched = fetch_issue(issue[1], int(issue[2]))
    return OpenedThread(fetched.thread, repo or fetched.repo, fetched.time, fetched.number)


def open_project(
    repo: str | None, config_file: Path | None, git: Path | None, sandbox: str | None, *, online: bool = False
) -> "Project":
    """Open a project with `config_file`, or else its own config. With `online`, GitHub supplies what was not given."""
    from bot.model.case import Project

    check_repo(repo)
    project = Project(repo, RepoConfig(), cache_folder(), git.resolve() if git else None, sandbox)
    own_config = _config_in(project.git) if project.git else None
    if online and repo:
        from bot.git.mirror import sync_mirror
        from bot.github.public import fetch_repository

        repo_id, clone_url, host, published_config = fetch_repository(repo)
        own_config = own_config or published_config
        git = project.git or sync_mirror(clone_url, project.cache, str(repo_id), os.environ.get("GITHUB_TOKEN"))
        project = replace(project, git=git, id=repo_id, host=host)
    if config_file:
        return replace(project, config=load_config(read_text(config_file), repo, str(config_file)))
    return replace(project, config=load_config(own_config or "", repo))


def check_repo(repo: str | None) -> None:
    """Raise InputError if `--repo` was given in another form than OWNER/NAME."""
    if repo is not None and not _REPO.fullmatch(repo):
        raise InputError(f"--repo is `{repo}`; it must be OWNER/NAME, such as apache/tvm")


def _config_in(clone: Path) -> str | None:
    """Read the config in a clone's work tree, or else on its default branch."""
    from bot.git.repository import Repository

    repository = Repository(clone)
    if (clone / CONFIG_PATH).is_file():
        return read_text(clone / CONFIG_PATH)
    if repository.run("ls-tree", repository.head(), "--", CONFIG_PATH):
        return repository.run("cat-file", "blob", f"{repository.head()}:{CONFIG_PATH}")
    return None
