"""Bare mirrors of a repository's branches and tags, shared by all jobs."""

import base64
import os
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from bot.git.process import GitError, environment, run_git
from bot.git.repository import Repository
from bot.host.cache_entries import entry_for, holding
from config.errors import CrashbotError, InputError

LAYOUT_VERSION = 1

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
_SETTINGS = {
    "credential.helper": "",
    "fetch.writeCommitGraph": "true",  # makes walks through history several times faster
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "300",
}


def _mirror_path(cache: Path, scope: str) -> Path:
    """Return where a repository's mirror lies, whether or not it has been made."""
    return entry_for(cache / "mirrors", f"{scope}-v{LAYOUT_VERSION}")


def existing_mirror(cache: Path, scope: str) -> Path | None:
    """Return a mirror whose first fetch has ended, without the network and without waiting for an update."""
    mirror = _mirror_path(cache, scope)
    if not _is_repository(mirror) or not Repository(mirror).resolve("HEAD"):
        return None
    os.utime(mirror)
    return mirror


def sync_mirror(url: str, cache: Path, scope: str, token: str | None = None) -> Path:
    """Make or update a mirror, and return its path. The next call completes one that was cut short."""
    mirror = _mirror_path(cache, scope)
    with holding(mirror):
        if _is_repository(mirror):
            _update(mirror, url, token)
            return mirror
        _create(mirror)
        try:
            _update(mirror, url, token)
        except CrashbotError:
            shutil.rmtree(mirror)
            raise
    return mirror


def fetch_commit(url: str, cache: Path, scope: str, commit: str) -> Path:
    """Return a repository that holds one commit, which is fetched once and without its history."""
    store = _mirror_path(cache, f"{scope}-pinned")
    ref = f"refs/pinned/{commit}"
    with holding(store):
        if not _is_repository(store):
            _create(store)
        if Repository(store).resolve(ref):
            return store
        _remove_stale_locks(store)
        try:
            _online(store, None, *_FETCH, "--depth=1", "--", url, f"{commit}:{ref}")
        except GitError as error:
            if error.problem.is_ours:
                raise
        else:
            return store
    # Some servers give out only whole branches.
    mirror = _mirror_path(cache, scope)
    if not (_is_repository(mirror) and Repository(mirror).resolve(commit)):
        sync_mirror(url, cache, scope)
    if not Repository(mirror).resolve(commit):
        raise GitError(f"{url} has no commit {commit}")
    return mirror


def fetch_pull_request(mirror: Path, url: str, number: int, token: str | None = None) -> str:
    """Fetch a pull request's head and return its hash. It stays under refs/pull/, so it never counts as reachable."""
    ref = f"refs/pull/{number:d}/head"
    repository = Repository(mirror)
    with holding(mirror):
        try:
            _online(repository.git_dir, token, *_FETCH, "--", url, f"+{ref}:{ref}")
        except GitError as error:
            if "couldn't find remote ref" in str(error):
                raise InputError(f"the repository has no pull request #{number}") from None
            raise
        return repository.commit(ref)


def _is_repository(folder: Path) -> bool:
    try:
        Repository(folder)
    except InputError:
        return False
    return True


def _create(mirror: Path) -> None:
    shutil.rmtree(mirror, ignore_errors=True)
    run_git(["init", "--quiet", "--bare", "--template=", str(mirror)], environment({}))


def _remove_stale_locks(mirror: Path) -> None:
    # We hold the mirror's lock, so any of git's own were left by a killed fetch.
    for stale in [*mirror.glob("*.lock"), *mirror.glob("refs/**/*.lock"), *mirror.glob("objects/info/**/*.lock")]:
        stale.unlink()


def _update(mirror: Path, url: str, token: str | None) -> None:
    _remove_stale_locks(mirror)
    _online(mirror, token, *_FETCH, "--prune", "--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    listing = _online(mirror, token, "ls-remote", "--symref", "--", url, "HEAD")
    if default := re.match(r"ref: (refs/heads/\S+)\tHEAD", listing):
        Repository(mirror).run("symbolic-ref", "HEAD", default[1])


def _online(git_dir: Path, token: str | None, *arguments: str) -> str:
    url = arguments[arguments.index("--") + 1]
    if urlsplit(url).password:
        raise InputError("a clone URL must not hold a password; give the token by itself")
    settings = dict(_SETTINGS)
    if token:
        secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        # Git would send the header on to wherever a redirect leads.
        settings |= {"http.extraHeader": f"Authorization: Basic {secret}", "http.followRedirects": "false"}
    variables = environment(settings, online=True) | {"GIT_ALLOW_PROTOCOL": "https:http:file:git"}
    try:
        return run_git([f"--git-dir={git_dir}", *arguments], variables)
    except GitError as error:
        message = str(error)
        if token:
            message = message.replace(token, "***").replace(secret, "***")
        raise GitError(f"could not fetch {url}: {message}", error.problem.kind) from None
