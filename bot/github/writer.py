"""Every write to a repository, so that a dry run, the write budget and redaction have one place."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from bot.github.api import Api
from bot.github.errors import GitHubError, GoneError
from bot.github.model import Comment
from config.redaction import redact

log = logging.getLogger(__name__)

MAX_COMMENT_CHARACTERS = 65_536


@dataclass(frozen=True)
class Writer:
    api: Api
    repository: int
    dry_run: bool
    spend: Callable[[], None]  # called before each write; it raises if the budget is used up

    def comment(self, number: int, body: str) -> None:
        self._write("POST", f"issues/{number}/comments", {"body": fit_to_post(body)})

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._write("PATCH", f"issues/comments/{comment.id}", {"body": fit_to_post(body)})

    def delete_comment(self, comment: Comment) -> None:
        with suppress(GoneError):
            self._write("DELETE", f"issues/comments/{comment.id}")

    def comment_on_commit(self, commit: str, body: str) -> None:
        self._write("POST", f"commits/{commit}/comments", {"body": fit_to_post(body)})

    def react_to_issue(self, number: int) -> None:
        self._react(f"issues/{number}")

    def react_to_comment(self, comment: Comment) -> None:
        if comment.place != "review":  # a review takes no reaction
            self._react(f"{'pulls' if comment.place == 'diff' else 'issues'}/comments/{comment.id}")

    def create_label(self, name: str, colour: str, description: str) -> None:
        try:
            self._write("POST", "labels", {"name": name, "color": colour.lstrip("#"), "description": description[:100]})
        except GitHubError as error:
            if error.status != 422:  # it exists, and keeps the colour that people gave it
                raise

    def add_labels(self, number: int, names: Sequence[str]) -> None:
        self._write("POST", f"issues/{number}/labels", {"labels": list(names)})

    def remove_label(self, number: int, name: str) -> None:
        with suppress(GoneError):
            self._write("DELETE", f"issues/{number}/labels/{quote(name, safe='')}")

    def _react(self, path: str) -> None:
        try:
            self._write("POST", f"{path}/reactions", {"content": "eyes"})
        except GitHubError as error:
            log.warning("no reaction: %s", error)

    def _write(self, verb: str, path: str, body: Any = None) -> None:
        if self.dry_run:
            log.info("dry run: would %s %s", verb, path, extra={"would_send": body})
            return
        self.spend()
        self.api.request(verb, f"/repositories/{self.repository}/{path}", body)


def fit_to_post(text: str) -> str:
    """Without secrets, without the stray bytes of a binary file, and no longer than GitHub takes."""
    return redact(text).encode("utf-8", "replace").decode()[:MAX_COMMENT_CHARACTERS]
