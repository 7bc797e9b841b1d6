"""Requests to GitHub through PyGithub, with none of its retries and pauses: a resent POST doubles a comment."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import requests
from github import Auth, Github

from bot.github.errors import GitHubError, GoneError, OutageError, RateLimitError

PAGE_SIZE = 100
_GRAPHQL_RATE_LIMITS = ("RATE_LIMITED", "RATE_LIMIT")

Token = Callable[[bool], str]  # given True, it must not return the token that it gave last


@dataclass(frozen=True)
class Response:
    """GitHub's reply, with its JSON decoded."""

    status: int
    headers: Mapping[str, Any]
    data: Any

    @property
    def is_unchanged(self) -> bool:
        """Tell whether the ETag of a conditional request still holds."""
        return self.status == HTTPStatus.NOT_MODIFIED

    @property
    def next_link(self) -> str | None:
        """Return the address of a list's next page, if there is one."""
        for link in requests.utils.parse_header_links(self.headers.get("link", "")):
            if link.get("rel") == "next":
                return link["url"]
        return None


class _Bearer(Auth.Auth):
    def __init__(self, token: Token) -> None:
        self._token = token

    @property
    def token_type(self) -> str:
        """Name the scheme of the Authorization header."""
        return "Bearer"

    @property
    def token(self) -> str:
        """Return the current token."""
        return self._token(False)


class Api:
    """One connection under one identity. It must not be shared between threads or across a fork."""

    def __init__(self, url: str, token: Token | None = None) -> None:
        self.token = token
        self.remaining: int | None = None  # of the hourly limit, where the server has one
        self._requester = Github(
            base_url=url.rstrip("/"),
            auth=_Bearer(token) if token else None,
            user_agent="crashbot",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def get(self, path: str, /, **query: Any) -> Any:
        """Fetch one object, or one page."""
        return self.request("GET", path, query=query).data

    def pages(self, path: str, key: str | None = None, **query: Any) -> Iterator[Any]:
        """Yield every item of a list. `key` names the list where the reply wraps it."""
        response = self.request("GET", path, query=query | {"per_page": PAGE_SIZE})
        while True:
            yield from response.data[key] if key else response.data
            if not response.next_link:
                return
            response = self.request("GET", response.next_link)

    def graphql(self, query: str, **variables: Any) -> Any:
        """Run a GraphQL query and return its data."""
        reply = self.request("POST", self._requester.graphql_url, {"query": query, "variables": variables}).data
        for error in reply.get("errors") or ():
            if error.get("type") in _GRAPHQL_RATE_LIMITS:
                raise RateLimitError("GitHub's rate limit for GraphQL is spent", None)
            raise GitHubError(f"GitHub refused a GraphQL query: {error.get('message')}")
        return reply["data"]

    def request(
        self, verb: str, path: str, body: Any = None, *, query: dict[str, Any] | None = None, etag: str | None = None
    ) -> Response:
        """Send one request, and raise the error that fits a failure. An expired token is renewed once."""
        response = self._send(verb, path, body, query, etag)
        if response.status == HTTPStatus.UNAUTHORIZED and self.token:
            self.token(True)
            response = self._send(verb, path, body, query, etag)
        if response.status >= HTTPStatus.MULTIPLE_CHOICES and not response.is_unchanged:
            raise _failure(f"{verb} {path}", response)
        return response

    def _send(self, verb: str, path: str, body: Any, query: dict[str, Any] | None, etag: str | None) -> Response:
        try:
            status, headers, text = self._requester.requestJson(
                verb, path, query, {"If-None-Match": etag} if etag else None, body
            )
        except requests.RequestException as error:
            raise OutageError(f"can't reach {self._requester.base_url}: {type(error).__name__}") from None
        if "x-ratelimit-remaining" in headers and headers.get("x-ratelimit-resource", "core") == "core":
            self.remaining = int(headers["x-ratelimit-remaining"])
        try:
            return Response(status, headers, json.loads(text) if text else None)
        except ValueError:
            if status < HTTPStatus.MULTIPLE_CHOICES:
                raise OutageError(f"{verb} {path}: {self._requester.base_url} did not answer in JSON") from None
            return Response(status, headers, None)


def _failure(request: str, response: Response) -> Exception:
    status, explanation = response.status, _explanation(response)
    message = f"{request}: GitHub answered {status} {explanation}".rstrip()
    if _is_rate_limit(response, explanation):
        return RateLimitError(message, _seconds_to_wait(response.headers))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return OutageError(message)
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return GoneError(message, status)
    needed = response.headers.get("x-accepted-github-permissions")
    if needed and status == HTTPStatus.FORBIDDEN:
        message += f" (it needs the permission {needed})"
    return GitHubError(message, status)


def _explanation(response: Response) -> str:
    """Join the reply's message with those of its single errors, which a 422 has."""
    if not isinstance(response.data, dict):
        return ""
    messages = [str(response.data.get("message", ""))]
    for error in response.data.get("errors") or ():
        if isinstance(error, dict) and "message" in error:
            messages.append(str(error["message"]))
    return ": ".join(messages)


def _is_rate_limit(response: Response, explanation: str) -> bool:
    if response.status == HTTPStatus.UNPROCESSABLE_ENTITY:
        return "submitted too quickly" in explanation
    if response.status == HTTPStatus.FORBIDDEN:
        return _seconds_to_wait(response.headers) is not None or "rate limit" in explanation.lower()
    return response.status == HTTPStatus.TOO_MANY_REQUESTS


def _seconds_to_wait(headers: Mapping[str, Any]) -> float | None:
    if "retry-after" in headers:
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
        return max(float(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return None
