"""Submodules: which a repository has, and where a move of one leads."""

from collections.abc import Mapping

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.history.commits import SUBMODULE_MODE, Commit


def files_and_submodules(repository: Repository, commit: str) -> tuple[list[str], list[str]]:
    """The paths of each; none in a clone without trees."""
    try:
        listing = repository.run("ls-tree", "-r", "-z", "--full-tree", commit)
    except GitError:
        return [], []
    entries = [entry.partition("\t") for entry in listing.split("\0")[:-1]]
    files = [path for facts, _, path in entries if not facts.startswith(SUBMODULE_MODE)]
    return files, [path for facts, _, path in entries if facts.startswith(SUBMODULE_MODE)]


def move_of(commit: Commit, submodule: str | None) -> tuple[str, str] | None:
    """The submodule's old and new hash, if the commit moves it."""
    moves = (line.split("\t") for line in commit.submodules.splitlines())
    return next(((old, new) for path, old, new in moves if path == submodule), None)


def upstream_of(commit: Commit, submodule: str | None, upstreams: Mapping[str, str]) -> str | None:
    move = move_of(commit, submodule)
    repo = next((repo for path, repo in upstreams.items() if path.strip("/") == submodule), None)
    return f"{repo}/compare/{move[0]}...{move[1]}" if move and repo else None
