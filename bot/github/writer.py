"""Every write to a repository, so that a dry run, the write budget and redaction have one place."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from bot.github.api import Api
from bot.github.errors import GitHubError, GoneError
from bot.github.model import CheckRun, Comment
from config.redaction import redact

log = logging.getLogger(__name__)

MAX_COMMENT_CHARACTERS = 65_536
MAX_DESCRIPTION_CHARACTERS = 100
CHECK_NAME = "Crashbot"


@dataclass(frozen=True)
class Writer:
    """Writes to one repository."""

    api: Api
    repository: int
    dry_run: bool
    spend: Callable[[], None]  # called before each write; it raises if the budget is used up

    def comment(self, number: int, body: str) -> int | None:
        """Post a comment and return its id, or None in a dry run."""
        created = self._write("POST", f"issues/{number}/comments", {"body": fit_to_post(body)})
        if created:
            return int(created["id"])
        return None

    def edit_comment(self, comment: Comment, body: str) -> None:
        """Replace a comment's text."""
        self._write("PATCH", f"issues/comments/{comment.id}", {"body": fit_to_post(body)})

    def delete_comment(self, comment: Comment) -> None:
        """Delete a comment, if it is still there."""
        with suppress(GoneError):
            self._write("DELETE", f"issues/comments/{comment.id}")

    def comment_on_commit(self, commit: str, body: str) -> None:
        """Post a comment on a commit."""
        self._write("POST", f"commits/{commit}/comments", {"body": fit_to_post(body)})

    def open_issue(self, title: str, body: str) -> None:
        """Open an issue."""
        self._write("POST", "issues", {"title": title, "body": fit_to_post(body)})

    def close_as_duplicate(self, number: int, original_id: int) -> None:
        """Close an issue as a duplicate of the one with that id."""
        change = {"state": "closed", "state_reason": "duplicate", "duplicate_issue_id": original_id}
        self._write("PATCH", f"issues/{number}", change)

    def add_check_run(self, check: CheckRun) -> None:
        """Show a finished check on a commit. Without the permission for checks, do nothing."""
        output = {"title": check.title, "summary": fit_to_post(check.summary)}
        body = {"name": CHECK_NAME, "head_sha": check.head, "conclusion": check.conclusion, "output": output}
        try:
            self._write("POST", "check-runs", body)
        except GitHubError as error:
            log.info("no check run: %s", error)

    def react_to_issue(self, number: int) -> None:
        """Show that an issue was seen."""
        self._react(f"issues/{number}")

    def react_to_comment(self, comment: Comment) -> None:
        """Show that a comment was seen."""
        if comment.place != "review":  # a review takes no reaction
            self._react(f"{'pulls' if comment.place == 'diff' else 'issues'}/comments/{comment.id}")

    def create_label(self, name: str, colour: str, description: str) -> None:
        """Create a label. One that exists keeps the colour that people gave it."""
        label = {"name": name, "color": colour.lstrip("#"), "description": description[:MAX_DESCRIPTION_CHARACTERS]}
        try:
            self._write("POST", "labels", label)
        except GitHubError as error:
            if error.status != HTTPStatus.UNPROCESSABLE_ENTITY:
                raise

    def add_labels(self, number: int, names: Sequence[str]) -> None:
        """Add labels to an issue, beside those that it has."""
        self._write("POST", f"issues/{number}/labels", {"labels": list(names)})

    def remove_label(self, number: int, name: str) -> None:
        """Take a label off an issue, if it is still there."""
        with suppress(GoneError):
            self._write("DELETE", f"issues/{number}/labels/{quote(name, safe='')}")

    def _react(self, path: str) -> None:
        try:
            self._write("POST", f"{path}/reactions", {"content": "eyes"})
        except GitHubError as error:
            log.warning("no reaction: %s", error)

    def _write(self, verb: str, path: str, body: Any = None) -> Any:
        if self.dry_run:
            log.info("dry run: would %s %s", verb, path, extra={"would_send": body})
            return None
        self.spend()
        return self.api.request(verb, f"/repositories/{self.repository}/{path}", body).data


def fit_to_post(text: str) -> str:
    """Make a text printable, and cut it to what GitHub takes."""
    return printable(text)[:MAX_COMMENT_CHARACTERS]


def printable(text: str) -> str:
    """Remove secrets and the stray bytes of a binary file."""
    return redact(text).encode("utf-8", "replace").decode()
