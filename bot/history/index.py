"""Keeps what was read of each commit, so that it is read once. It is safe to delete at any time."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from bot.git.repository import Repository
from bot.history.commits import Commit, object_sizes, read_commits
from bot.history.diffs import Diff, read_diffs
from bot.host.cache_entries import entry_for, holding
from config.errors import CrashbotError

VERSION = 1  # raise it when a row's fields, or the terms in them, change
BATCH = 250

Row = TypeVar("Row", Commit, Diff)


class Index:
    def __init__(self, repository: Repository, cache: Path, scope: str) -> None:
        self.repository = repository
        self.entry = entry_for(cache / "history", scope)
        self.file = self.entry / f"v{VERSION}.sqlite"

    def commits(self, hashes: Sequence[str]) -> list[Commit]:
        return self._rows(Commit, hashes, lambda unread: read_commits(self.repository, unread))

    def diffs(self, commits: Sequence[Commit]) -> list[Diff]:
        by_hash = {commit.hash: commit for commit in commits}
        return self._rows(Diff, list(by_hash), lambda unread: read_diffs(self.repository, [by_hash[h] for h in unread]))

    def _rows(self, kind: type[Row], hashes: Sequence[str], read: Callable[[list[str]], list[Row]]) -> list[Row]:
        try:
            with holding(self.entry):
                try:
                    return self._load(kind, hashes, read)
                except sqlite3.DatabaseError:  # damaged, or deleted under us
                    self.file.unlink(missing_ok=True)
                    return self._load(kind, hashes, read)
        except (OSError, sqlite3.DatabaseError) as error:
            raise CrashbotError(f"{self.entry}: can't keep the history index: {error}") from None

    def _load(self, kind: type[Row], hashes: Sequence[str], read: Callable[[list[str]], list[Row]]) -> list[Row]:
        table, columns = f"{kind.__name__}s", ", ".join(kind._fields)
        self.entry.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.file)) as database:
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns}, PRIMARY KEY (hash))")
            stored = database.execute(
                f"SELECT {table}.* FROM json_each(?) CROSS JOIN {table} ON hash = value", [json.dumps(list(hashes))]
            )
            rows = {row[0]: kind._make(row) for row in stored}
            arrived = object_sizes(self.repository, (row.lacks for row in rows.values() if row.lacks))
            unread = [name for name in hashes if name not in rows or rows[name].lacks in arrived]
            for start in range(0, len(unread), BATCH):
                fresh = read(unread[start : start + BATCH])
                with database:
                    database.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(kind._fields))})", fresh)
                rows.update((row.hash, row) for row in fresh)
        return [rows[name] for name in hashes]
