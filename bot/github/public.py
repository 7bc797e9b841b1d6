"""GitHub for the command line, with `GITHUB_TOKEN` or without, at `GITHUB_API_URL`."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from http import HTTPStatus
from typing import NamedTuple

from bot.github.api import Api
from bot.github.errors import GitHubError, GoneError, OutageError
from bot.github.model import Identity, Issue
from bot.github.reader import Reader, read_repository
from bot.model.report import Thread
from config.errors import InputError
from config.loading import CONFIG_PATH
from config.redaction import keep_settings_secret
from config.settings import Settings, load_settings

log = logging.getLogger(__name__)

MARKER = "<!-- crashbot"  # starts every comment of ours
WORKFLOW = Identity(login="github-actions[bot]")

_WHY_GONE: dict[int, str] = {
    HTTPStatus.MOVED_PERMANENTLY: "was transferred to another repository",
    HTTPStatus.GONE: "was deleted",
}


@dataclass(frozen=True)
class FetchedIssue:
    """An issue with the text of its thread."""

    thread: Thread
    repo: str
    number: int
    day: date
    is_open: bool
    time: datetime | None = None  # when it was opened


class FetchedRepository(NamedTuple):
    """What the command line needs to know of a repository."""

    id: int
    clone_url: str
    host: str
    config_text: str


class TokenAccount:
    """GitHub through one token, a person's or a workflow's. It stands wherever an `App` can."""

    def __init__(self, settings: Settings) -> None:
        keep_settings_secret(settings)
        self._token = settings.token.get_secret_value() if settings.token else None
        self._api = connect_with_token(settings.api_url, self._token)

    @cached_property
    def identity(self) -> Identity:
        """Ask GitHub under which name the token writes."""
        try:
            return Identity(login=self._api.get("/user")["login"])
        except GitHubError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
        return self._bot_identity()

    def _bot_identity(self) -> Identity:
        """Name a workflow's or an App's token, to which only GraphQL tells who it is."""
        try:
            login = self._api.graphql("query Viewer { viewer { login } }")["viewer"]["login"]
        except (GitHubError, OutageError) as error:
            log.warning("can't tell whose GITHUB_TOKEN is, so it counts as the workflow's own: %s", error)
            return WORKFLOW
        return Identity(login=f"{login.removesuffix('[bot]')}[bot]")

    def connect(self, installation: int = 0) -> Api:
        """Return the one connection."""
        return self._api

    def git_token(self, installation: int, repository: int) -> str | None:
        """Return the token, which serves git too."""
        return self._token


def connect_with_token(api_url: str, token: str | None) -> Api:
    """Connect with a token that is never renewed, or with none."""
    if token is None:
        return Api(api_url)
    return Api(api_url, lambda _: token)


def fetch_issue(repo: str, number: int) -> FetchedIssue:
    """Fetch an issue with its comments, less our own."""
    reader = open_repository(repo)
    try:
        return with_comments(reader, reader.issue(number))
    except GoneError as error:
        raise InputError(f"{repo}#{number} {_WHY_GONE.get(error.status, 'does not exist')}") from None


def list_issues(repo: str) -> Iterator[FetchedIssue]:
    """Fetch the open issues with their comments, oldest first."""
    reader = open_repository(repo)
    return (with_comments(reader, issue) for issue in reader.open_issues())


def fetch_repository(repo: str) -> FetchedRepository:
    """Fetch a repository's addresses and its config."""
    reader = open_repository(repo)
    found = reader.repository
    return FetchedRepository(found.id, found.clone_url, found.host, reader.file(CONFIG_PATH) or "")


def open_repository(repo: str) -> Reader:
    """Look up a repository by OWNER/NAME."""
    api = TokenAccount(load_settings()).connect()
    try:
        return Reader(api, read_repository(api, repo))
    except GoneError:
        raise InputError(f"{repo}: no such repository; a private one needs GITHUB_TOKEN") from None


def with_comments(reader: Reader, issue: Issue) -> FetchedIssue:
    """Complete a listed issue with its comments, less our own."""
    comments = reader.comments(issue.number) if issue.comments else []
    if issue.is_pull_request:
        comments += reader.review_comments(issue.number)
    written = [comment.body for comment in comments if comment.body]
    thread = Thread(issue.title, issue.body, tuple(text for text in written if not has_marker(text)))
    opened = issue.created_at
    return FetchedIssue(thread, reader.repository.full_name, issue.number, opened.date(), issue.is_open, opened)


def has_marker(body: str) -> bool:
    """Tell whether a comment holds the bot's text, perhaps below a maintainer's note."""
    return body.startswith(MARKER) or f"\n{MARKER}" in body
