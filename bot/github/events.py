"""Webhooks: their signature, and the little that the receiver reads of them."""

import hmac
from typing import Any

from pydantic import Field

from bot.github.model import Comment, Label, Part, Somebody, User

_MAX_LISTED_COMMITS = 20  # a push with this many may have had its list cut


def sign(body: bytes, secret: str) -> str:
    """Compute the X-Hub-Signature-256 header of a payload."""
    return f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    """Check a payload's signature in constant time."""
    return hmac.compare_digest(sign(body, secret).encode(), signature.encode("utf-8", "replace"))


class Subject(Part):
    """The issue or pull request that an event is about."""

    number: int = Field(gt=0)
    user: Somebody = User()
    pull_request: dict[str, Any] | None = None


class Source(Part):
    """The repository that an event comes from."""

    id: int
    full_name: str
    default_branch: str = "main"


class PushedCommit(Part):
    """The paths that one pushed commit changed."""

    added: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


class InstallationId(Part):
    """The installation that an event was sent for."""

    id: int


class Event(Part):
    """A webhook's payload."""

    action: str = ""
    installation: InstallationId | None = None
    repository: Source | None = None
    sender: Somebody = User()
    issue: Subject | None = None
    pull_request: Subject | None = None
    comment: Comment | None = None
    review: Comment | None = None
    label: Label | None = None
    changes: dict[str, Any] | None = None
    ref: str | None = None
    forced: bool = False
    commits: tuple[PushedCommit, ...] = ()

    @property
    def text_before(self) -> str | None:
        """Return the body as it was before an edit, or None unless the edit changed the body."""
        body = (self.changes or {}).get("body")
        if not isinstance(body, dict):
            return None
        return str(body.get("from") or "")

    def may_change(self, path: str) -> bool:
        """Tell whether a push could have changed that file on the default branch."""
        if not self.repository or self.ref != f"refs/heads/{self.repository.default_branch}":
            return False
        if self.forced or not 0 < len(self.commits) < _MAX_LISTED_COMMITS:
            return True
        return any(path in (*commit.added, *commit.modified, *commit.removed) for commit in self.commits)
