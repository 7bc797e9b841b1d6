"""Questions to a git repository. None of them uses the network, even in a partial clone."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from pathlib import Path

from bot.git.paths import matching_paths
from bot.git.process import GitError, environment, run_git
from config.errors import InputError

_TRUSTED_REFS = ("--branches", "--tags", "--exclude=*/pr/*", "--exclude=*/pull/*", "--remotes")
_PLAIN_OUTPUT = {"core.quotePath": "false", "i18n.logOutputEncoding": "UTF-8", "diff.suppressBlankEmpty": "false"}
_PULL_REQUEST = re.compile(r"^Merge pull request #(\d+)|\(#(\d+)\)\s*$")


def pull_request_in(subject: str) -> int | None:
    """The number that GitHub wrote into the subject of a merge or a squashed commit."""
    match = _PULL_REQUEST.search(subject)
    return int(match[1] or match[2]) if match else None


class Repository:
    """A clone or a bare repository. A revision may be any text: it is never read as an option."""

    def __init__(self, path: Path, settings: Mapping[str, str] | None = None) -> None:
        self.path = Path(path).resolve()
        self.is_bare = not (self.path / ".git").exists()
        self.git_dir = self.path if self.is_bare else self.path / ".git"
        self.environment = environment({**_PLAIN_OUTPUT, **(settings or {})})
        try:
            self.run("rev-parse", "--git-dir")
        except GitError:
            raise InputError(f"{path}: not a git repository (give the top folder of a clone or a mirror)") from None

    def run(self, *arguments: str, stdin: str = "") -> str:
        """Git's output, less its last line end. Pass outside text through `resolve`, or after `--`."""
        return run_git([f"--git-dir={self.git_dir}", *arguments], self.environment, stdin).removesuffix("\n")

    def resolve(self, revision: str) -> str | None:
        """The full hash of a commit, branch or tag; a branch may be one that only `origin` has."""
        if not re.fullmatch(r"\w[^\s:\x00]{0,255}", revision):
            return None
        for name in (revision, f"refs/remotes/origin/{revision}"):
            try:
                return self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
            except GitError:
                continue
        return None

    def commit(self, revision: str) -> str:
        """As `resolve`, for a revision that must exist."""
        commit = self.resolve(revision)
        if commit is None:
            raise InputError(f"the repository has no revision {revision[:80]!r}")
        return commit

    def head(self) -> str:
        """The default branch's tip, whichever branch a clone has checked out."""
        names = ["HEAD"] if self.is_bare else []
        if not self.is_bare and (remote := self.resolve("refs/remotes/origin/HEAD")):
            branch = self.run("rev-parse", "--symbolic-full-name", "refs/remotes/origin/HEAD")
            local = self.resolve(branch.replace("remotes/origin", "heads", 1))
            return local if local and self.is_ancestor(remote, local) else remote
        for name in (*names, "refs/heads/main", "refs/heads/master", "HEAD"):
            if commit := self.resolve(name):
                return commit
        raise InputError(f"{self.path}: the default branch has no commits")

    def is_reachable(self, revision: str) -> bool:
        """A branch or tag holds it. A pull request's ref does not count: anyone can make one."""
        commit = self.resolve(revision)
        return commit is not None and not self.run("rev-list", "-1", commit, "--not", *_TRUSTED_REFS, "--")

    def is_ancestor(self, older: str, newer: str) -> bool:
        """True also where the two are one commit."""
        return not self.run("rev-list", "-1", self.commit(older), f"^{self.commit(newer)}", "--")

    def merge_base(self, first: str, second: str) -> str | None:
        commits = self.commit(first), self.commit(second)
        try:
            return self.run("merge-base", *commits)
        except GitError:
            return None

    def commit_at(self, day: date) -> str | None:
        """The default branch as it stood at the end of a day, in UTC."""
        before = f"--before={day:%Y-%m-%d} 23:59:59 +0000"
        return self.run("rev-list", "-1", "--first-parent", before, self.head(), "--") or None

    def day_of(self, revision: str) -> date:
        return datetime.fromtimestamp(int(self._field(revision, "%ct")), UTC).date()

    def subject(self, revision: str) -> str:
        return self._field(revision, "%s")

    def pull_request_of(self, revision: str) -> int | None:
        """The pull request that brought a commit: its own, or that of the first merge which took it in."""
        commit = self.commit(revision)
        if number := pull_request_in(self.subject(commit)):
            return number
        listing = self.run(
            "rev-list", "--ancestry-path", "--topo-order", "--reverse", "--no-commit-header", "--format=%H %P%x00%s",
            f"{commit}..{self.head()}", "--",
        )  # fmt: skip
        holders = {commit}
        for line in filter(None, listing.split("\n")):
            hashes, _, subject = line.partition("\0")
            descendant, first_parent, *_ = hashes.split()
            if first_parent not in holders and (number := pull_request_in(subject)):
                return number
            holders.add(descendant)
        return None

    def tags(self) -> dict[str, str]:
        """Each tag's name and commit."""
        names = self.run("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").split()
        asked = "".join(f"refs/tags/{name}^{{commit}}\n" for name in names)
        commits = self.run("cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
        return {name: commit for name, commit in zip(names, commits, strict=True) if " " not in commit}

    def tags_holding(self, revision: str) -> set[str]:
        return set(self.run("tag", "--no-column", "--contains", self.commit(revision)).split())

    def parents_between(self, old: str, new: str) -> dict[str, tuple[str, ...]]:
        """The commits that `new` holds and `old` does not, newest first, each with all its parents."""
        listing = self.run("rev-list", "--parents", "--topo-order", self.commit(new), f"^{self.commit(old)}", "--")
        return {commit: tuple(parents) for commit, *parents in map(str.split, listing.splitlines())}

    def paths(self, revision: str) -> list[str]:
        return self.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", self.commit(revision)).split("\0")[:-1]

    def find_path(self, revision: str, frame_file: str) -> str | None:
        """The one file of a commit that a trace's path can mean."""
        found = matching_paths(frame_file, self.paths(revision))
        return found[0] if len(found) == 1 else None

    def _field(self, revision: str, placeholder: str) -> str:
        return self.run("rev-list", "-1", "--no-commit-header", f"--format={placeholder}", self.commit(revision), "--")
