"""Checks a commit out with its submodules. Git runs on the host, with no hook, filter or config of the commit's."""

import os
import posixpath
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from bot.git.mirror import fetch_commit, sync_mirror
from bot.git.process import GitError, environment, run_git
from bot.git.repository import Repository
from bot.model.case import Project
from bot.model.problems import ProblemKind, UnavailableError
from bot.model.revision import SHORT_HASH_LENGTH
from bot.sandbox.interface import Mount

_MAX_DEPTH = 5
_OBJECTS_INSIDE = "/opt/git-objects"


def check_out(
    project: Project, commit: str, folder: Path, trusted: str, submodules: Sequence[str] | None = None
) -> list[Mount]:
    """Write a commit's files into `folder`, and return the mounts that let git work there inside the sandbox.

    Submodule URLs are read from the commit `trusted`: a pull request can move a submodule, but not point it elsewhere.
    `submodules` are globs for the paths to check out, each with its own submodules; `!GLOB` leaves paths out.
    """
    assert project.git
    repository = Repository(project.git)
    checkout = _Checkout(project, folder, submodules, is_own_clone=not project.git.is_relative_to(project.cache))
    if checkout.is_own_clone:
        origin = repository.run("config", "--default", str(project.git), "--get", "remote.origin.url")
    else:
        origin = project.url or ""
        os.utime(project.git)  # keeps the mirror from eviction through a long bisection
    try:
        checkout.write(repository, origin, commit, trusted, folder)
    except GitError as error:
        # Git's own words name folders of the host, so they stay in the cause, for the log.
        message = f"{commit[:SHORT_HASH_LENGTH]} could not be checked out"
        raise UnavailableError(message, error.problem.kind) from error
    return checkout.mounts


def submodule_urls(repository: Repository, commit: str) -> dict[str, str]:
    """Return the path and URL of each submodule that `git submodule update` would check out."""
    if not repository.run("ls-tree", commit, "--", ".gitmodules"):
        return {}
    listing = repository.run("config", "--no-includes", "--blob", f"{commit}:.gitmodules", "--list", "-z")
    sections: dict[str, dict[str, str]] = {}
    for entry in listing.split("\0"):
        key, _, value = entry.partition("\n")
        section, _, name = key.rpartition(".")
        sections.setdefault(section, {})[name] = value
    pinned = _pinned_commits(repository, commit)
    wanted = [keys for keys in sections.values() if keys.get("update") != "none"]
    return {keys["path"]: keys.get("url", "") for keys in wanted if keys.get("path") in pinned}


@dataclass
class _Checkout:
    project: Project
    root: Path
    wanted: Sequence[str] | None
    is_own_clone: bool  # a mirror serves a public repository, whose submodules must not lead to this machine's files
    mounts: list[Mount] = field(default_factory=list)

    def write(
        self,
        repository: Repository,
        origin: str,
        commit: str,
        trusted: str,
        folder: Path,
        depth: int = 0,
    ) -> None:
        """Write one repository's files, and then its submodules'."""
        self.mounts += _write_tree(repository, commit, folder, len(self.mounts))
        if depth == _MAX_DEPTH:
            return
        urls = submodule_urls(repository, trusted)
        trusted_pins = _pinned_commits(repository, trusted)
        for path, pinned in _pinned_commits(repository, commit).items():
            if path not in urls or not self._is_wanted(folder / path):
                continue
            if not (folder / path).resolve().is_relative_to(folder.resolve()):
                raise _refusal(f"the submodule {path} lies outside the checkout", path)
            url = _absolute(urls[path], origin)
            submodule = self._fetch(path, url, pinned, is_trusted=pinned == trusted_pins[path])
            self.write(submodule, url, pinned, pinned, folder / path, depth=depth + 1)

    def _is_wanted(self, folder: Path) -> bool:
        if self.wanted is None:
            return True
        path = str(folder.relative_to(self.root))
        excluded = [glob.removeprefix("!") for glob in self.wanted if glob.startswith("!")]
        included = [glob for glob in self.wanted if not glob.startswith("!")]
        if excluded and not included:
            included = ["*"]
        return _lies_under(path, included) and not _lies_under(path, excluded)

    def _fetch(self, path: str, url: str, pinned: str, *, is_trusted: bool) -> Repository:
        is_local = url.startswith(("/", "file://"))
        if not re.match(r"https?://", url) and not (self.is_own_clone and is_local):
            raise _refusal(f"the submodule {path} has a URL that is not HTTP", path)
        scope = f"{self.project.scope}-{url}"
        try:
            if is_trusted:
                return Repository(fetch_commit(url, self.project.cache, scope, pinned))
            # GitHub serves forks' commits by hash, so a pull request's pin must be on a branch or tag.
            submodule = Repository(sync_mirror(url, self.project.cache, scope))
        except GitError as error:
            message = f"the submodule {path} could not be fetched at {pinned[:SHORT_HASH_LENGTH]}"
            raise UnavailableError(message, error.problem.kind, path) from error
        if not submodule.is_reachable(pinned):
            raise _refusal(f"no branch or tag of the submodule {path} holds {pinned[:SHORT_HASH_LENGTH]}", path)
        return submodule


def _refusal(message: str, path: str) -> UnavailableError:
    return UnavailableError(message, ProblemKind.BUILD_FAILED, path)


def _lies_under(path: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in globs)


def _write_tree(repository: Repository, commit: str, folder: Path, mounts_so_far: int) -> list[Mount]:
    """Check out one tree. It borrows the mirror's objects and has its tags, for builds that ask `git describe`."""
    objects = Path(repository.run("rev-parse", "--path-format=absolute", "--git-path", "objects"))
    variables = environment({}) | {"GIT_CONFIG_NOSYSTEM": "1"}
    run_git(["init", "--quiet", "--template=", str(folder)], variables)
    alternates = folder / ".git/objects/info/alternates"
    alternates.write_text(f"{objects}\n")
    if objects.with_name("shallow").exists():
        shutil.copyfile(objects.with_name("shallow"), folder / ".git/shallow")
    tags = repository.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    if tags:
        (folder / ".git/packed-refs").write_text(f"{tags}\n")
    run_git(["-C", str(folder), "checkout", "--quiet", "--detach", commit], variables)
    # A clone made with `--shared` or `--reference` borrows objects itself.
    borrowed = re.findall(r"(?m)^alternate: (/.*)", repository.run("count-objects", "--verbose"))
    stores = enumerate([objects, *map(Path, borrowed)], mounts_so_far)
    mounts = [Mount(store, f"{_OBJECTS_INSIDE}/{number}") for number, store in stores]
    alternates.write_text("".join(f"{mount.target}\n" for mount in mounts))
    return mounts


def _pinned_commits(repository: Repository, commit: str) -> dict[str, str]:
    pinned = {}
    for entry in repository.run("ls-tree", "-r", "-d", "-z", commit).split("\0")[:-1]:
        description, _, path = entry.partition("\t")
        _, kind, target = description.split()
        if kind == "commit":
            pinned[path] = target
    return pinned


def _absolute(url: str, origin: str) -> str:
    """Resolve a relative URL against the parent's, and turn an SSH address into HTTPS."""
    if url.startswith(("./", "../")):
        host, path = re.split(r"(?<![:/])(?=/)|$", _absolute(origin, ""), maxsplit=1)
        return host + posixpath.normpath(f"{path}/{url}")
    return re.sub(r"^(?:(?:ssh://)?git@|git://)([\w.-]+)[:/]", r"https://\1/", url)
