"""Requests to GitHub through PyGithub, with none of its retries and pauses: a resent POST doubles a comment."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import requests
from github import Auth, Github

from bot.github.errors import GitHubError, GoneError, OutageError, RateLimitError

PAGE_SIZE = 100

Token = Callable[[bool], str]  # given True, it must not return the token that it gave last


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, Any]
    data: Any


class _Bearer(Auth.Auth):
    def __init__(self, token: Token) -> None:
        self._token = token

    @property
    def token_type(self) -> str:
        return "Bearer"

    @property
    def token(self) -> str:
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
        return self.request("GET", path, query=query).data

    def pages(self, path: str, key: str | None = None, **query: Any) -> Iterator[Any]:
        """Every item of a list; `key` names it where the reply wraps it."""
        response = self.request("GET", path, query=query | {"per_page": PAGE_SIZE})
        while True:
            yield from response.data[key] if key else response.data
            links = requests.utils.parse_header_links(response.headers.get("link", ""))
            following = [link["url"] for link in links if link.get("rel") == "next"]
            if not following:
                return
            response = self.request("GET", following[0])

    def graphql(self, query: str, **variables: Any) -> Any:
        reply = self.request("POST", self._requester.graphql_url, {"query": query, "variables": variables}).data
        for error in reply.get("errors") or ():
            if error.get("type") == "RATE_LIMITED":
                raise RateLimitError("GitHub's rate limit for GraphQL is spent", None)
            raise GitHubError(f"GitHub refused a GraphQL query: {error.get('message')}")
        return reply["data"]

    def request(
        self, verb: str, path: str, body: Any = None, *, query: dict[str, Any] | None = None, etag: str | None = None
    ) -> Response:
        response = self._send(verb, path, body, query, etag)
        if response.status == 401 and self.token:
            self.token(True)
            response = self._send(verb, path, body, query, etag)
        if response.status >= 300 and response.status != 304:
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
            if status < 300:
                raise OutageError(f"{verb} {path}: {self._requester.base_url} did not answer in JSON") from None
            return Response(status, headers, None)


def _failure(request: str, response: Response) -> Exception:
    status, headers = response.status, response.headers
    said = str(response.data.get("message", "")) if isinstance(response.data, dict) else ""
    message = f"{request}: GitHub answered {status} {said}".rstrip()
    if status in (403, 429):
        if "retry-after" in headers:
            return RateLimitError(message, float(headers["retry-after"]))
        if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
            return RateLimitError(message, max(float(headers["x-ratelimit-reset"]) - time.time(), 0) + 1)
        if status == 429 or "rate limit" in said.lower():
            return RateLimitError(message, None)
        if needed := headers.get("x-accepted-github-permissions"):
            message += f" (it needs the permission {needed})"
    if status >= 500:
        return OutageError(message)
    return (GoneError if status in (404, 410) else GitHubError)(message, status)
