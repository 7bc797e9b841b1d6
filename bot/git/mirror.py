"""Bare mirrors of a repository's branches and tags, shared by all jobs."""

import base64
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


def sync_mirror(url: str, cache: Path, scope: str, token: str | None = None) -> Path:
    """Makes or updates the mirror. The next call completes one that was cut short."""
    mirror = entry_for(cache / "mirrors", f"{scope}-v{LAYOUT_VERSION}")
    with holding(mirror):
        if _is_repository(mirror):
            _update(mirror, url, token)
            return mirror
        shutil.rmtree(mirror, ignore_errors=True)
        run_git(["init", "--quiet", "--bare", "--template=", str(mirror)], environment({}))
        try:
            _update(mirror, url, token)
        except CrashbotError:
            shutil.rmtree(mirror)
            raise
    return mirror


def fetch_pull_request(mirror: Path, url: str, number: int, token: str | None = None) -> str:
    """The hash of a pull request's head. It stays under refs/pull/, so it never counts as reachable."""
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


def _update(mirror: Path, url: str, token: str | None) -> None:
    # We hold the mirror's lock, so any of git's own were left by a killed fetch.
    for stale in [*mirror.glob("*.lock"), *mirror.glob("refs/**/*.lock"), *mirror.glob("objects/info/**/*.lock")]:
        stale.unlink()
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
        message = str(error).replace(token, "***").replace(secret, "***") if token else str(error)
        raise GitError(f"could not fetch {url}: {message}") from None
