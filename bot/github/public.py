"""GitHub for the command line, with `GITHUB_TOKEN` or without, at `GITHUB_API_URL`."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from bot.github.api import Api
from bot.github.errors import GitHubError, GoneError
from bot.github.model import Identity, Issue
from bot.github.reader import Reader, read_repository
from bot.model.report import Thread
from config.errors import InputError
from config.loading import CONFIG_PATH
from config.redaction import keep_settings_secret
from config.settings import Settings, load_settings

MARKER = "<!-- crashbot"  # starts every comment of ours
WORKFLOW = Identity(login="github-actions[bot]")


@dataclass(frozen=True)
class FetchedIssue:
    thread: Thread
    repo: str
    number: int
    day: date
    is_open: bool
    time: datetime | None = None  # when it was opened


class FetchedRepository(NamedTuple):
    id: int
    clone_url: str
    host: str
    config_text: str


class TokenAccount:
    """GitHub through one token, a person's or a workflow's. It stands wherever an `App` can."""

    def __init__(self, settings: Settings) -> None:
        keep_settings_secret(settings)
        token = self._token = settings.token.get_secret_value() if settings.token else None
        self._api = Api(settings.api_url, (lambda _: token) if token else None)
        self._identity: Identity | None = None

    @property
    def identity(self) -> Identity:
        if self._identity is None:
            try:
                self._identity = Identity(login=self._api.get("/user")["login"])
            except GitHubError as error:
                if error.status != 403:  # a workflow's token may not ask
                    raise
                self._identity = WORKFLOW
        return self._identity

    def connect(self, installation: int = 0) -> Api:
        return self._api

    def git_token(self, installation: int, repository: int) -> str | None:
        return self._token


def fetch_issue(repo: str, number: int) -> FetchedIssue:
    reader = _reader(repo)
    try:
        return _fetched(reader, reader.issue(number))
    except GoneError as error:
        cause = {301: "was transferred to another repository", 410: "was deleted"}.get(error.status, "does not exist")
        raise InputError(f"{repo}#{number} {cause}") from None


def list_issues(repo: str) -> Iterator[FetchedIssue]:
    """The open ones, oldest first."""
    reader = _reader(repo)
    issues = reader.issues(state="open", sort="created", direction="asc")
    return (_fetched(reader, issue) for issue in issues if not issue.is_pull_request)


def fetch_repository(repo: str) -> FetchedRepository:
    reader = _reader(repo)
    found = reader.repository
    return FetchedRepository(found.id, found.clone_url, found.host, reader.file(CONFIG_PATH) or "")


def _reader(repo: str) -> Reader:
    api = TokenAccount(load_settings()).connect()
    try:
        return Reader(api, read_repository(api, repo))
    except GoneError:
        raise InputError(f"{repo}: no such repository; a private one needs GITHUB_TOKEN") from None


def _fetched(reader: Reader, issue: Issue) -> FetchedIssue:
    comments = reader.comments(issue.number) if issue.comments else []
    if issue.is_pull_request:
        comments += reader.review_comments(issue.number)
    texts = tuple(comment.body for comment in comments if comment.body and not comment.body.startswith(MARKER))
    thread = Thread(issue.title, issue.body, texts)
    return FetchedIssue(
        thread, reader.repository.full_name, issue.number, issue.created_at.date(), issue.is_open, issue.created_at
    )
