"""Keeps what was read of each commit, so that it is read once. It is safe to delete at any time."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from bot.git.changes import Change, Edit, edits_in, files_in, object_sizes, read_changes, read_messages, read_patches
from bot.git.repository import Repository
from bot.history.terms import RULES, terms_of, terms_of_prose
from bot.host.cache_entries import entry_for, holding
from config.errors import CrashbotError

VERSION = 2  # raise it when a row's fields, or the terms in them, change
BATCH = 250
MAX_SUBJECT_CHARACTERS = 300
MAX_MESSAGE_CHARACTERS = 4000
MAX_PATHS = 300
MAX_FILES = 60  # a commit that changes more is judged by its message and paths


class Commit(NamedTuple):
    """What is cheap to know of a commit. Lists stay as text until they are needed, which for most commits is never."""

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
        """Tell whether it has several parents."""
        return " " in self.parents

    @property
    def title(self) -> str:
        """Return the line that says what it does."""
        return _title(self.subject, self.body)

    def move_of(self, submodule: str | None) -> tuple[str, str] | None:
        """Return a submodule's old and new hash, if this commit moves it."""
        for line in self.submodules.splitlines():
            path, old, new = line.split("\t")
            if path == submodule:
                return old, new
        return None


class Diff(NamedTuple):
    """What is costly to know of a commit: the lines and functions that it changes."""

    hash: str
    lacks: str  # as in Commit
    message_terms: str
    changed_terms: str
    context_terms: str
    test_terms: str  # of lines added to tests
    lines: int  # changed, outside tests
    edits: str  # JSON: each path's list of Edit

    def edits_by_path(self) -> dict[str, list[Edit]]:
        """Return the runs of changed lines in each file."""
        return {path: list(map(Edit._make, edits)) for path, edits in json.loads(self.edits).items()}


_Row = TypeVar("_Row", Commit, Diff)


class Index:
    """One repository's commits and diffs, in a SQLite file that grows as queries need them."""

    def __init__(self, repository: Repository, cache: Path, scope: str) -> None:
        self.repository = repository
        self.entry = entry_for(cache / "history", scope)
        self.file = self.entry / f"v{VERSION}.sqlite"

    def commits(self, hashes: Sequence[str]) -> list[Commit]:
        """Return these commits, in the same order."""
        return self._rows("commits", Commit, hashes, lambda unread: read_commits(self.repository, unread))

    def diffs(self, commits: Sequence[Commit]) -> list[Diff]:
        """Return the diffs of these commits, in the same order."""
        by_hash = {commit.hash: commit for commit in commits}

        def read(unread: list[str]) -> list[Diff]:
            return read_diffs(self.repository, [by_hash[name] for name in unread])

        return self._rows("diffs", Diff, list(by_hash), read)

    def _rows(
        self, table: str, kind: type[_Row], hashes: Sequence[str], read: Callable[[list[str]], list[_Row]]
    ) -> list[_Row]:
        try:
            with holding(self.entry):
                try:
                    return self._load(table, kind, hashes, read)
                except sqlite3.DatabaseError:  # it is damaged, or was deleted under us
                    self.file.unlink(missing_ok=True)
                    return self._load(table, kind, hashes, read)
        except (OSError, sqlite3.DatabaseError) as error:
            raise CrashbotError(f"{self.entry}: can't keep the history index: {error}") from None

    def _load(
        self, table: str, kind: type[_Row], hashes: Sequence[str], read: Callable[[list[str]], list[_Row]]
    ) -> list[_Row]:
        self.entry.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.file)) as database:
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(kind._fields)}, PRIMARY KEY (hash))")
            query = f"SELECT {table}.* FROM json_each(?) CROSS JOIN {table} ON hash = value"
            rows = {row[0]: kind._make(row) for row in database.execute(query, [json.dumps(list(hashes))])}
            arrived = object_sizes(self.repository, (row.lacks for row in rows.values() if row.lacks))
            current = {name for name, row in rows.items() if row.lacks not in arrived}
            unread = [name for name in hashes if name not in current]
            for start in range(0, len(unread), BATCH):
                fresh = read(unread[start : start + BATCH])
                with database:
                    database.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(kind._fields))})", fresh)
                rows.update((row.hash, row) for row in fresh)
        return [rows[name] for name in hashes]


def is_test(path: str) -> bool:
    """Tell by its path whether a file is a test."""
    return RULES["test_path"].search(path) is not None


def is_source(path: str) -> bool:
    """Tell by its path whether a file is more than a test, a document or a build file."""
    return not is_test(path) and not RULES["no_source_path"].search(path)


def read_commits(repository: Repository, hashes: Sequence[str]) -> list[Commit]:
    """Read commits from git."""
    parents, messages = read_messages(repository, hashes)
    changes, lacking = read_changes(repository, parents)
    return [
        _commit(name, lacking.get(name, ""), parents[name], messages[name], changes.get(name, [])) for name in hashes
    ]


def read_diffs(repository: Repository, commits: Sequence[Commit]) -> list[Diff]:
    """Read the diffs of commits from git."""
    small = {commit.hash: commit.parents for commit in commits if 0 < commit.files <= MAX_FILES}
    patches, lacking = read_patches(repository, small)
    return [_diff(commit, lacking.get(commit.hash, commit.lacks), patches.get(commit.hash, "")) for commit in commits]


def _commit(name: str, lacks: str, parents: str, message: str, changes: list[Change]) -> Commit:
    subject, _, body = message.strip().partition("\n")
    subject = subject.strip()[:MAX_SUBJECT_CHARACTERS]
    body = RULES["trailer"].sub("", body[:MAX_MESSAGE_CHARACTERS]).strip()
    paths = [change.path for change in changes[:MAX_PATHS]]
    modified = [change for change in changes if change.status == "M"]
    moves = [change for change in modified if change.is_submodule]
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
        renames=_as_lines(_renames(changes)),
        submodules=_as_lines([(move.path, move.old_object, move.new_object) for move in moves]),
    )


def _as_lines(rows: Sequence[tuple[str, ...]]) -> str:
    """Join rows with tabs and line ends. A row with a path that holds either is left out."""
    return "".join("\t".join(row) + "\n" for row in rows if "".join(row).isprintable())


def _title(subject: str, body: str) -> str:
    """GitHub's merge commit has the pull request's title in its body."""
    return body.partition("\n")[0] if subject.startswith("Merge pull request") else subject


def _renames(changes: list[Change]) -> list[tuple[str, str]]:
    """List the renames. Where git could not compare contents, a name that moves to another folder counts as one."""
    added = {PurePosixPath(change.path).name: change.path for change in changes if change.status == "A"}
    renames = [(change.old_path, change.path) for change in changes if change.status == "R"]
    for change in changes:
        if change.status == "D" and (new_path := added.get(PurePosixPath(change.path).name)):
            renames.append((change.path, new_path))
    return renames


def _diff(commit: Commit, lacks: str, patch: str) -> Diff:
    changed, context, tests, edits = [], [], [], {}
    for path, hunks in files_in(patch):
        edits[path] = edits_in(hunks)
        lines = hunks.split("\n")
        if is_test(path):
            tests += [line for line in lines if line.startswith("+")]
        else:
            changed += [line for line in lines if line.startswith(("+", "-"))]
            context += [line for line in lines if line.startswith((" ", "@"))]
    return Diff(
        commit.hash,
        lacks,
        message_terms=" ".join(terms_of_prose(commit.body)),
        changed_terms=" ".join(terms_of("\n".join(changed))),
        context_terms=" ".join(terms_of("\n".join(context))),
        test_terms=" ".join(terms_of("\n".join(tests))),
        lines=len(changed),
        edits=json.dumps(edits, separators=(",", ":")),
    )
