"""Builds real git repositories for tests."""

import os
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path


class Repo:
    """A clone on branch `main`. Its clock starts on 2024-01-01 and moves an hour a commit, so hashes are repeatable."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.clock = datetime(2024, 1, 1, tzinfo=UTC)
        self.git("init", "--quiet", "--initial-branch=main", "--template=")

    def git(self, *arguments):
        variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        variables |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            variables |= {
                f"GIT_{role}_NAME": "Test",
                f"GIT_{role}_EMAIL": "test@example.org",
                f"GIT_{role}_DATE": self.clock.isoformat(),
            }
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.path, env=variables, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def commit(self, message, files=None, *, day=None, tag=None):
        """Writes `files` (text or bytes; None deletes; text that starts with `#!` is executable). Returns the hash."""
        for name, content in (files or {}).items():
            file = self.path / name
            if content is None:
                file.unlink()
                continue
            data = content if isinstance(content, bytes) else content.encode()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            file.chmod(0o755 if data.startswith(b"#!") else 0o644)
        if files:
            self.git("add", "--all", "--force", "--", *files)
        self._tick(day)
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        if tag:
            self.git("tag", tag)
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def branch(self, name, start="HEAD"):
        """Starts a branch and switches to it."""
        self.git("switch", "--quiet", "--create", name, start)

    def switch(self, name):
        self.git("switch", "--quiet", name)

    def merge(self, branch, message=None):
        self._tick()
        self.git("merge", "--quiet", "--no-ff", "--message", message or f"Merge branch '{branch}'", branch)
        return self.head

    def revert(self, commit):
        self._tick()
        self.git("revert", "--no-edit", commit)
        return self.head

    def move_submodule(self, path, commit, message):
        """Points the submodule at `path` to a hash, which need not exist."""
        (self.path / path).mkdir(parents=True, exist_ok=True)
        self.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
        return self.commit(message)

    def pull_request(self, number, files, *, start="main", message="Propose a change"):
        """A commit that only refs/pull/NUMBER/head reaches, as a fork's does."""
        branch = self.git("branch", "--show-current")
        self.git("switch", "--quiet", "--detach", start)
        commit = self.commit(message, files)
        self.git("update-ref", f"refs/pull/{number}/head", commit)
        self.switch(branch)
        return commit

    def clone(self, to, *options):
        """A copy made with options such as `--bare` or `--filter=blob:none`."""
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "--quiet", *options, self.path.resolve().as_uri(), to)
        return Path(to)

    def _tick(self, day=None):
        noon = datetime.fromisoformat(f"{day}T12:00:00+00:00") if day else None
        self.clock = noon or self.clock + timedelta(hours=1)
