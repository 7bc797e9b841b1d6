"""A revision of the project, and the boundary between two that behave differently."""

from dataclasses import dataclass
from datetime import date

SHORT_HASH_LENGTH = 10


@dataclass(frozen=True)
class Revision:
    """A commit or a published release, and the way in which it is built."""

    id: str  # a full hash, or a release's version
    is_commit: bool = False
    build: int = 0  # which of the config's `builds` makes it
    package: str | None = None
    day: date | None = None
    exact: bool = False  # it is the reporter's own revision
    yanked: bool = False
    python: str | None = None  # as "3.10", where the build can choose
    variant: str | None = None
    base: str | None = None  # set for a pull request's head, which is built offline from what this commit downloaded

    @property
    def short(self) -> str:
        """Return the name that people use: the version, or the start of the hash."""
        return self.id[:SHORT_HASH_LENGTH] if self.is_commit else self.id


@dataclass(frozen=True)
class Boundary:
    """Where the behaviour changes: the nearest revisions on each side that could be judged."""

    before: Revision
    after: Revision
    hidden: int = 0  # revisions between them that could not be judged
    pull_request: int | None = None  # the one that brought `after`
    subject: str | None = None  # of the commit `after`
    addresses_crash: bool = False  # that commit changes the crashing code, names the issue, or adds the repro as a test

    @property
    def is_one_commit(self) -> bool:
        """Tell whether the change is narrowed down to the commit `after`."""
        return self.before.is_commit and self.after.is_commit and not self.hidden
