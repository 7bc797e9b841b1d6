"""Webhooks: their signature, and the little that the receiver reads of them."""

import hmac
from typing import Any

from pydantic import Field

from bot.github.model import Comment, Label, Part, Somebody, User


def sign(body: bytes, secret: str) -> str:
    return f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    return hmac.compare_digest(sign(body, secret).encode(), signature.encode("utf-8", "replace"))


class Subject(Part):
    number: int = Field(gt=0)
    user: Somebody = User()
    pull_request: dict[str, Any] | None = None


class Source(Part):
    id: int
    full_name: str
    default_branch: str = "main"


class PushedCommit(Part):
    added: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


class InstallationId(Part):
    id: int


class Event(Part):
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
        """None unless the edit changed the body."""
        body = (self.changes or {}).get("body")
        return str(body.get("from") or "") if isinstance(body, dict) else None

    def may_change(self, path: str) -> bool:
        """Whether a push could have changed that file on the default branch. Its list of commits may be cut."""
        if not self.repository or self.ref != f"refs/heads/{self.repository.default_branch}":
            return False
        touched = (path in (*commit.added, *commit.modified, *commit.removed) for commit in self.commits)
        return self.forced or not 0 < len(self.commits) < 20 or any(touched)
