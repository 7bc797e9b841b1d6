"""Questions to a git repository. None of them uses the network, even in a partial clone.

Commit dates can be out of order, and git's ranges (`A..B`, `--not`, `--before`) stop early on such dates. No answer
here rests on one alone.
"""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from pathlib import Path

from bot.git.paths import matching_paths
from bot.git.process import GitError, environment, run_git, run_git_for_bytes
from config.errors import InputError

_TRUSTED_REFS = ("--branches", "--tags", "--exclude=*/pr/*", "--exclude=*/pull/*", "--remotes")
_REGULAR_FILE = "100"  # how the modes of files start
_PLAIN_OUTPUT = {"core.quotePath": "false", "i18n.logOutputEncoding": "UTF-8", "diff.suppressBlankEmpty": "false"}
_PULL_REQUEST = re.compile(r"^Merge pull request #(\d+)|\(#(\d+)\)\s*$")


def pull_request_in(subject: str) -> int | None:
    """Return the number that GitHub wrote into the subject of a merge or a squashed commit."""
    match = _PULL_REQUEST.search(subject)
    if not match:
        return None
    return int(match[1] or match[2])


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
        """Run git and return its output, less its last line end. Pass outside text through `resolve` or after `--`."""
        return run_git([f"--git-dir={self.git_dir}", *arguments], self.environment, stdin).removesuffix("\n")

    def resolve(self, revision: str) -> str | None:
        """Return the full hash of a commit, branch or tag; a branch may be one that only `origin` has."""
        if not re.fullmatch(r"\w[^\s:\x00]{0,255}", revision):
            return None
        for name in (revision, f"refs/remotes/origin/{revision}"):
            try:
                return self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
            except GitError:
                continue
        return None

    def commit(self, revision: str) -> str:
        """Return the full hash of a revision that must exist."""
        commit = self.resolve(revision)
        if commit is None:
            raise InputError(f"the repository has no revision {revision[:80]!r}")
        return commit

    def head(self) -> str:
        """Return the default branch's tip, whichever branch a clone has checked out."""
        if not self.is_bare and (remote := self.resolve("refs/remotes/origin/HEAD")):
            branch = self.run("rev-parse", "--symbolic-full-name", "refs/remotes/origin/HEAD")
            local = self.resolve(branch.replace("remotes/origin", "heads", 1))
            if local and self.is_ancestor(remote, local):
                return local
            return remote
        names = ["refs/heads/main", "refs/heads/master", "HEAD"]
        if self.is_bare:
            names.insert(0, "HEAD")
        for name in names:
            if commit := self.resolve(name):
                return commit
        raise InputError(f"{self.path}: the default branch has no commits")

    def is_reachable(self, revision: str) -> bool:
        """Tell whether a branch or tag holds a commit. A pull request's ref does not count: anyone can make one."""
        commit = self.resolve(revision)
        if commit is None:
            return False
        # The range is quick, and right whenever it is empty.
        if not self.run("rev-list", "-1", commit, "--not", *_TRUSTED_REFS, "--"):
            return True
        return commit in self.run("rev-list", *_TRUSTED_REFS, "--").split()

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Tell whether `newer` holds `older`. A commit holds itself."""
        return self.merge_base(older, newer) == self.commit(older)

    def ancestors(self, revision: str) -> set[str]:
        """Return a commit and all that it holds."""
        return set(self.run("rev-list", self.commit(revision), "--").split())

    def merge_base(self, first: str, second: str) -> str | None:
        """Return the newest commit that both hold, or None if they share no history."""
        commits = self.commit(first), self.commit(second)
        try:
            # Without `--all`, git may stop at the first common commit that it meets.
            return self.run("merge-base", "--all", *commits).split()[0]
        except GitError:
            return None

    def commit_before(self, moment: datetime) -> str | None:
        """Return the default branch as it stood at a moment: its newest commit that holds none made later."""
        head = self.head()
        now = datetime.now(UTC).timestamp()
        first_parents: dict[str, str] = {}
        too_new: set[str] = set()
        listing = self.run("rev-list", "--timestamp", "--parents", "--topo-order", "--reverse", head, "--")
        for line in listing.splitlines():
            made, commit, *parents = line.split()
            if parents:
                first_parents[commit] = parents[0]
            # A date in the future comes from a wrong clock, and would rule out all later history.
            if moment.timestamp() < int(made) <= now or not too_new.isdisjoint(parents):
                too_new.add(commit)
        found: str | None = head
        while found in too_new:
            found = first_parents.get(found)
        return found

    def commit_at(self, day: date) -> str | None:
        """Return the default branch as it stood at the end of a day, in UTC."""
        return self.commit_before(datetime.combine(day, time.max, UTC))

    def time_of(self, revision: str) -> datetime:
        """Return the moment at which a commit was made."""
        return datetime.fromtimestamp(int(self._field(revision, "%ct")), UTC)

    def day_of(self, revision: str) -> date:
        """Return the day on which a commit was made, in UTC."""
        return self.time_of(revision).date()

    def subject(self, revision: str) -> str:
        """Return the first line of a commit's message."""
        return self._field(revision, "%s")

    def pull_request_of(self, revision: str) -> int | None:
        """Return the pull request that brought a commit: its own, or that of the first merge which took it in."""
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
        """Return each tag's name and commit."""
        names = self.run("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").split()
        asked = "".join(f"refs/tags/{name}^{{commit}}\n" for name in names)
        commits = self.run("cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
        return {name: commit for name, commit in zip(names, commits, strict=True) if " " not in commit}

    def tags_holding(self, revision: str) -> set[str]:
        """Return the names of the tags at or after a commit."""
        return set(self.run("tag", "--no-column", "--contains", self.commit(revision)).split())

    def parents_between(self, old: str, new: str) -> dict[str, tuple[str, ...]]:
        """Return the commits that `new` holds and `old` does not, newest first, each with all its parents."""
        listing = self.run("rev-list", "--parents", "--topo-order", self.commit(new), f"^{self.commit(old)}", "--")
        held_by_old = self.ancestors(old)
        lines = map(str.split, listing.splitlines())
        return {commit: tuple(parents) for commit, *parents in lines if commit not in held_by_old}

    def commits_between(self, old: str, new: str) -> list[str]:
        """Return the commits that `new` holds and `old` does not, newest first."""
        return list(self.parents_between(old, new))

    def blobs(self, revision: str) -> dict[str, str]:
        """Return each path of a commit with its mode, kind and hash. A submodule is one path."""
        listing = self.run("ls-tree", "-r", "-z", "--full-tree", self.commit(revision))
        entries = (entry.partition("\t") for entry in listing.split("\0")[:-1])
        return {path: description for description, _, path in entries}

    def paths(self, revision: str) -> list[str]:
        """Return the path of each file of a commit."""
        return self.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", self.commit(revision)).split("\0")[:-1]

    def file(self, revision: str, path: str, max_bytes: int) -> bytes | None:
        """Return a file's content at a commit, or None if it is absent, a link or larger than `max_bytes`."""
        listing = self.run("ls-tree", "-z", "--long", "--full-tree", self.commit(revision), "--", path)
        description, _, listed_path = listing.partition("\0")[0].partition("\t")
        if listed_path != path or not description.startswith(_REGULAR_FILE):
            return None
        _, _, blob, size = description.split()
        if not size.isdecimal() or int(size) > max_bytes:  # a partial clone may lack it
            return None
        return run_git_for_bytes([f"--git-dir={self.git_dir}", "cat-file", "blob", blob], self.environment)

    def text(self, revision: str, path: str, max_bytes: int) -> str | None:
        """Return what `file` does, as text that gives the same bytes when it is written for a repro."""
        data = self.file(revision, path, max_bytes)
        if data is None:
            return None
        return data.decode("utf-8", "surrogateescape")

    def find_path(self, revision: str, frame_file: str) -> str | None:
        """Return the one file of a commit that a trace's path can mean."""
        found = matching_paths(frame_file, self.paths(revision))
        if len(found) != 1:
            return None
        return found[0]

    def _field(self, revision: str, placeholder: str) -> str:
        return self.run("rev-list", "-1", "--no-commit-header", f"--format={placeholder}", self.commit(revision), "--")
