"""Checks a commit out with its submodules. Git runs on the host, with no hook, filter or config of the commit's."""

import os
import posixpath
import re
from pathlib import Path

from bot.git.mirror import sync_mirror
from bot.git.process import GitError, environment, run_git
from bot.git.repository import Repository
from bot.model.case import Project
from bot.model.problems import UnavailableError
from bot.sandbox.interface import Mount

_MAX_DEPTH = 5


def check_out(project: Project, commit: str, folder: Path, trusted: str) -> list[Mount]:
    """Returns the mounts that let git work in the checkout from inside the sandbox.

    Submodule URLs are read from the commit `trusted`: a pull request can move a submodule, but not point it elsewhere.
    """
    assert project.git
    repository = Repository(project.git)
    # A mirror serves a public repository, whose submodules must not lead to this machine's files.
    own_clone = not project.git.is_relative_to(project.cache)
    origin = (_origin(repository) or str(project.git)) if own_clone else project.url or ""
    mounts: list[Mount] = []
    if not own_clone:
        os.utime(project.git)  # keeps the mirror from eviction through a long bisection

    def visit(repository: Repository, origin: str, commit: str, trusted: str, folder: Path, depth: int) -> None:
        mounts.append(_write_tree(repository, commit, folder, f"/opt/git/{len(mounts)}"))
        urls, trusted_commits = _submodule_urls(repository, trusted), _gitlinks(repository, trusted)
        for path, pinned in _gitlinks(repository, commit).items():
            if path not in urls or path not in trusted_commits or depth == _MAX_DEPTH:
                continue
            if not (folder / path).resolve().is_relative_to(folder.resolve()):
                raise UnavailableError(f"the submodule {path} lies outside the checkout")
            url = _absolute(urls[path], origin)
            if not re.match(r"https?://", url) and not (own_clone and url.startswith(("/", "file://"))):
                raise UnavailableError(f"the submodule {path} has a URL that is not HTTP: {urls[path]}")
            submodule = Repository(sync_mirror(url, project.cache, f"{project.scope}-{url}"))
            if not submodule.is_reachable(pinned):
                raise UnavailableError(f"no branch or tag of the submodule {path} holds {pinned[:10]}")
            visit(submodule, url, pinned, pinned, folder / path, depth + 1)

    try:
        visit(repository, origin, commit, trusted, folder, 0)
    except GitError as error:
        raise UnavailableError(f"{commit[:10]} could not be checked out: {error}") from None
    return mounts


def _write_tree(repository: Repository, commit: str, folder: Path, objects_inside: str) -> Mount:
    """The checkout borrows the mirror's objects and has its tags, for builds that ask `git describe`."""
    objects = Path(repository.run("rev-parse", "--path-format=absolute", "--git-path", "objects"))
    variables = environment({}) | {"GIT_CONFIG_NOSYSTEM": "1"}
    run_git(["init", "--quiet", "--template=", str(folder)], variables)
    alternates = folder / ".git/objects/info/alternates"
    alternates.write_text(f"{objects}\n")
    tags = repository.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (folder / ".git/packed-refs").write_text(f"{tags}\n" if tags else "")
    run_git(["-C", str(folder), "checkout", "--quiet", "--detach", commit], variables)
    alternates.write_text(f"{objects_inside}\n")
    return Mount(objects, objects_inside)


def _gitlinks(repository: Repository, commit: str) -> dict[str, str]:
    entries = (
        entry.split(None, 3) for entry in repository.run("ls-tree", "-r", "-d", "-z", commit).split("\0") if entry
    )
    return {path: target for _, kind, target, path in entries if kind == "commit"}


def _submodule_urls(repository: Repository, commit: str) -> dict[str, str]:
    if not repository.run("ls-tree", commit, "--", ".gitmodules"):
        return {}
    listing = repository.run("config", "--no-includes", "--blob", f"{commit}:.gitmodules", "--list", "-z")
    keys = {key: value for key, _, value in (entry.partition("\n") for entry in listing.split("\0"))}
    return {path: keys.get(key.removesuffix("path") + "url", "") for key, path in keys.items() if key.endswith(".path")}


def _origin(repository: Repository) -> str:
    return repository.run("config", "--default", "", "--get", "remote.origin.url")


def _absolute(url: str, origin: str) -> str:
    if url.startswith(("./", "../")):
        host, path = re.split(r"(?<![:/])(?=/)|$", _absolute(origin, ""), maxsplit=1)
        return host + posixpath.normpath(f"{path}/{url}")
    return re.sub(r"^(?:ssh://)?git@([\w.-]+)[:/]", r"https://\1/", url)
