"""Reads what is cheap to know of many commits: their messages and the files that they change."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.history.words import terms_of, terms_of_prose

MAX_MESSAGE_CHARACTERS = 4000
MAX_PATHS = 300
SUBMODULE_MODE = "160000"

_TRAILER = re.compile(r"^[ \t]*[\w-]+-(?:by|revid|id):.*$", re.IGNORECASE | re.MULTILINE)


class Commit(NamedTuple):
    """A row of the index. Lists stay as text until they are needed, which for most commits is never."""

    hash: str
    lacks: str  # an object that the clone did not have; once it does, the commit is read again
    parents: str
    subject: str
    body: str
    subject_terms: str
    path_terms: str
    files: int
    paths: str  # a line each, with a line end before the first too
    renames: str  # lines of OLD, tab, NEW
    submodules: str  # lines of PATH, tab, OLD, tab, NEW

    @property
    def is_merge(self) -> bool:
        return " " in self.parents

    @property
    def title(self) -> str:
        return _title(self.subject, self.body)


class Change(NamedTuple):
    status: str
    is_submodule: bool
    old_object: str
    new_object: str
    old_path: str
    path: str

    @property
    def blobs(self) -> list[str]:
        return [] if self.is_submodule else [name for name in (self.old_object, self.new_object) if name.strip("0")]


def read_commits(repository: Repository, hashes: Sequence[str]) -> list[Commit]:
    listing = repository.run(
        "rev-list", "--stdin", "--no-walk", "--no-commit-header", "--format=%H%x00%P%x00%B%x00", stdin="\n".join(hashes)
    )
    fields = iter(listing.split("\0"))
    messages = {name.strip(): (parents, text) for name, parents, text in zip(fields, fields, fields, strict=False)}
    changes, lacking = _changes_with_renames(repository, {name: parents for name, (parents, _) in messages.items()})
    return [_commit(name, lacking.get(name, ""), *messages[name], changes.get(name, [])) for name in hashes]


def object_sizes(repository: Repository, names: Iterable[str]) -> dict[str, int]:
    """Of those objects that the clone has."""
    asked = sorted(set(names))
    if not asked:
        return {}
    try:
        answers = repository.run("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(asked) + "\n").split("\n")
    except GitError:  # an older git, such as Debian 12's, dies at the first object that a partial clone lacks
        present = _all_sizes(repository)
        answers = [present.get(name, "") for name in asked]
    return {name: int(size) for name, size in zip(asked, answers, strict=True) if size.isdigit()}


@lru_cache(maxsize=1)
def _all_sizes(repository: Repository) -> dict[str, str]:
    options = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objectsize)")
    return dict(line.split() for line in repository.run("cat-file", *options).splitlines())


def diff_tree(repository: Repository, parents: Mapping[str, str], *options: str) -> str:
    """Each commit against its first parent."""
    pairs = "".join(" ".join([name, *above.split()[:1]]) + "\n" for name, above in parents.items())
    return repository.run("diff-tree", "--stdin", "-r", "--root", *options, stdin=pairs) if pairs else ""


def read_changes(repository: Repository, parents: Mapping[str, str], renames: str) -> dict[str, list[Change]]:
    changes: dict[str, list[Change]] = {}
    fields = iter(diff_tree(repository, parents, "--raw", "-z", "-l400", renames).split("\0")[:-1])
    for field in fields:
        if not field.startswith(":"):
            current = changes[field] = []
            continue
        old_mode, new_mode, old, new, status = field[1:].split()
        old_path = next(fields)
        path = next(fields) if status[0] == "R" else old_path
        current.append(Change(status[0], SUBMODULE_MODE in (old_mode, new_mode), old, new, old_path, path))
    return changes


def _changes_with_renames(
    repository: Repository, parents: Mapping[str, str]
) -> tuple[dict[str, list[Change]], dict[str, str]]:
    """Also, for a commit that could not be read in full, an object that it lacks."""
    try:
        changes = read_changes(repository, parents, "-M100%")
    except GitError:  # a clone without trees
        return {}, {name: f"{above.split()[0] if above else name}^{{tree}}" for name, above in parents.items()}
    needs = {
        name: [blob for change in changed if change.status in "AD" for blob in change.blobs]
        for name, changed in changes.items()
        if {"A", "D"} <= {change.status for change in changed}
    }
    sizes = object_sizes(repository, (blob for blobs in needs.values() for blob in blobs))
    lacking = {name: blob for name, blobs in needs.items() for blob in blobs if blob not in sizes}
    return changes | read_changes(repository, {name: parents[name] for name in needs.keys() - lacking}, "-M"), lacking


def _commit(name: str, lacks: str, parents: str, message: str, changes: list[Change]) -> Commit:
    subject, _, body = message.strip().partition("\n")
    subject, body = subject.strip()[:300], _TRAILER.sub("", body[:MAX_MESSAGE_CHARACTERS]).strip()
    paths = [change.path for change in changes[:MAX_PATHS]]
    moved = [change for change in changes if change.is_submodule and change.status == "M"]
    return Commit(
        name,
        lacks,
        parents,
        subject,
        body,
        subject_terms=" ".join(terms_of_prose(_title(subject, body))),
        path_terms=" ".join(terms_of(" ".join(paths))),
        files=len(changes),
        paths="".join(f"\n{path}" for path in paths) + "\n",
        renames="".join(f"{old}\t{new}\n" for old, new in _renames(changes) if f"{old}{new}".isprintable()),
        submodules="".join(f"{c.path}\t{c.old_object}\t{c.new_object}\n" for c in moved if c.path.isprintable()),
    )


def _title(subject: str, body: str) -> str:
    """GitHub's merge commit has the pull request's title in its body."""
    return body.partition("\n")[0] if subject.startswith("Merge pull request") else subject


def _renames(changes: list[Change]) -> list[tuple[str, str]]:
    """Where git could not compare contents, a file that leaves one folder and appears in another has moved."""
    added = {PurePosixPath(change.path).name: change.path for change in changes if change.status == "A"}
    gone = [(change.path, added.get(PurePosixPath(change.path).name)) for change in changes if change.status == "D"]
    found = [(change.old_path, change.path) for change in changes if change.status == "R"]
    return found + [(old, new) for old, new in gone if new]
