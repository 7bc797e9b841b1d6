"""What history says of a crash."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RankedCommit:
    """A commit that may have fixed, or caused, a crash."""

    commit: str
    subject: str
    reasons: tuple[str, ...]  # plain text, each completing "It ...": "changes `Table::rehash`"
    confident: bool = False  # likely enough to show
    probability: float = 0.0
    pull_request: int | None = None
    reverted_by: str | None = None
    relanded_by: str | None = None
    submodule: str | None = None  # the one in which the crash lies, if this commit moves it
    upstream: str | None = None  # for a submodule move: "OWNER/NAME/compare/OLD...NEW"
    proven: bool = False  # a test that it adds shows the reported crash before it, and none with it
