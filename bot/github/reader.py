"""What the bot reads of one repository. It is addressed by id, which outlasts a rename."""

import logging
import time
from base64 import b64decode
from collections.abc import Iterator
from http import HTTPStatus
from itertools import islice
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from bot.github.api import PAGE_SIZE, Api
from bot.github.errors import GitHubError, GoneError, OutageError
from bot.github.model import Comment, Issue, IssueEvent, Place, PullRequest, Repository
from bot.host.text_files import decode
from config.errors import InputError

log = logging.getLogger(__name__)

MAX_OPEN_PULL_REQUESTS = 300
PULL_REQUESTS_PER_QUERY = 25  # with their files, twice as many can outlast GraphQL's ten seconds
PULL_REQUESTS_SECONDS = 10  # after which no further query for them is begun
ACTIVITY_PAGE_SIZE = 20
MAX_CHANGED_FILES = 300

_OPEN_PULL_REQUESTS = """
query OpenPullRequests($owner: String!, $name: String!, $first: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: $first, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes { number title changedFiles files(first: 50) { nodes { path } } }
    }
  }
}"""

_CLOSER = """
query Closer($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      timelineItems(itemTypes: CLOSED_EVENT, last: 1) {
        nodes { ... on ClosedEvent { closer { ... on PullRequest { mergeCommit { oid } } } } }
      }
    }
  }
}"""

_ORIGINAL = """
query Original($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) { duplicateOf { number repository { databaseId } } }
  }
}"""

_LINKED_ISSUES = """
query LinkedIssues($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 25) { nodes { number repository { databaseId } } }
    }
  }
}"""


class ChangedFiles(NamedTuple):
    """An open pull request and the paths that it changes."""

    number: int
    title: str
    paths: list[str]


class IssuePage(list[Issue]):
    """One page of a list of issues."""

    next_link: str | None = None


def read_repository(api: Api, key: int | str) -> Repository:
    """Fetch a repository by its id, or by OWNER/NAME."""
    return Repository.model_validate(api.get(f"/repositories/{key}" if isinstance(key, int) else f"/repos/{key}"))


class Reader:
    """Reads one repository."""

    def __init__(self, api: Api, repository: Repository) -> None:
        self.api = api
        self.repository = repository
        self._root = f"/repositories/{repository.id}"

    def issue(self, number: int) -> Issue:
        """Fetch an issue or a pull request. Raise GoneError if it was deleted or transferred."""
        issue = Issue.model_validate(self.api.get(f"{self._root}/issues/{number}"))
        if issue.repository_url != self.repository.url:
            # Either the repository has a new name, or a redirect led to the issue's new home.
            self.repository = read_repository(self.api, self.repository.id)
            if issue.repository_url != self.repository.url:
                raise GoneError(f"{self.repository.full_name}#{number} was transferred", HTTPStatus.MOVED_PERMANENTLY)
        return issue

    def issues(self, **query: Any) -> Iterator[Issue]:
        """List the issues that fit a query. Pull requests are among them."""
        return map(Issue.model_validate, self.api.pages(f"{self._root}/issues", **query))

    def open_issues(self) -> Iterator[Issue]:
        """List the open issues, oldest first, without pull requests."""
        listed = self.issues(state="open", sort="created", direction="asc")
        return (issue for issue in listed if not issue.is_pull_request)

    def issue_page(self, page: int, link: str | None = None, state: str = "all") -> IssuePage:
        """Fetch one page of issues, oldest first. From the 100th on, only the previous page's link leads to it."""
        if link:
            response = self.api.request("GET", link)
        else:
            query = {"state": state, "sort": "created", "direction": "asc", "per_page": PAGE_SIZE, "page": page}
            response = self.api.request("GET", f"{self._root}/issues", query=query)
        issues = IssuePage(map(Issue.model_validate, response.data))
        issues.next_link = response.next_link
        return issues

    def activity(self, etag: str | None) -> str | None:
        """Return a mark that changes when any thread does. Asking with the one that still holds costs no rate limit."""
        query = {"state": "all", "sort": "updated", "per_page": ACTIVITY_PAGE_SIZE}
        return self._etag(f"{self._root}/issues", etag, query)

    def thread_activity(self, number: int, etag: str | None) -> str | None:
        """Return a mark as `activity` does, for one thread."""
        return self._etag(f"{self._root}/issues/{number}", etag)

    def comments(self, number: int) -> list[Comment]:
        """List the comments of a thread's conversation."""
        return self._comments(f"issues/{number}/comments", "conversation")

    def review_comments(self, number: int) -> list[Comment]:
        """List a pull request's comments on its diff, and its reviews."""
        return self._comments(f"pulls/{number}/comments", "diff") + self.reviews(number)

    def reviews(self, number: int) -> list[Comment]:
        """List a pull request's reviews."""
        return self._comments(f"pulls/{number}/reviews", "review")

    def comments_since(self, since: str, place: Literal["conversation", "diff"]) -> Iterator[tuple[int, Comment]]:
        """List all threads' comments that changed since then, each with its thread's number."""
        kind, link = ("pulls", "pull_request_url") if place == "diff" else ("issues", "issue_url")
        for item in self.api.pages(f"{self._root}/{kind}/comments", since=since):
            yield int(item[link].rpartition("/")[2]), Comment.model_validate(item | {"place": place})

    def events(self, number: int) -> list[IssueEvent]:
        """List an issue's history, oldest first."""
        return [IssueEvent.model_validate(item) for item in self.api.pages(f"{self._root}/issues/{number}/events")]

    def closing_commit(self, number: int) -> str | None:
        """Find the commit that last closed an issue, by its message or by the merge of a pull request."""
        closings = [event for event in self.events(number) if event.event == "closed"]
        if not closings:
            return None
        if closings[-1].commit_id:
            return closings[-1].commit_id
        # Only GraphQL tells of a pull request that closed it.
        for node in self._query(_CLOSER, number=number)["issue"]["timelineItems"]["nodes"]:
            merge = (node["closer"] or {}).get("mergeCommit")
            if merge:
                return str(merge["oid"])
        return None

    def original_of(self, number: int) -> int | None:
        """Find the issue of this repository as whose duplicate an issue was closed."""
        original = self._query(_ORIGINAL, number=number)["issue"]["duplicateOf"]
        if original and original["repository"]["databaseId"] == self.repository.id:
            return int(original["number"])
        return None

    def may_triage(self, login: str) -> bool:
        """Tell whether somebody has triage permission or more."""
        try:
            access = self.api.get(f"{self._root}/collaborators/{quote(login, safe='')}/permission")
        except GoneError:
            return False
        if access["permission"] in ("write", "admin") or access.get("role_name") == "triage":
            return True
        user = access.get("user") or {}
        of_custom_role = user.get("permissions") or {}
        return bool(of_custom_role.get("triage"))

    def file(self, path: str, commit: str | None = None) -> str | None:
        """Fetch a file's text from the default branch or that commit, or None if there is no such file."""
        try:
            found = self.api.get(f"{self._root}/contents/{quote(path)}", **({"ref": commit} if commit else {}))
        except GoneError:
            return None
        if not isinstance(found, dict) or found.get("encoding") != "base64":
            raise InputError(f"{path}: not a file of at most 1 MB")
        return decode(b64decode(found["content"]), path)

    def last_change(self, path: str) -> str | None:
        """Find the commit that last changed a file on the default branch."""
        commits = self.api.get(f"{self._root}/commits", path=path, per_page=1)
        if commits:
            return str(commits[0]["sha"])
        return None

    def commit_comments(self, commit: str) -> list[Comment]:
        """List the comments on a commit."""
        return self._comments(f"commits/{commit}/comments", "conversation")

    def pull_request(self, number: int) -> PullRequest:
        """Fetch a pull request."""
        return PullRequest.model_validate(self.api.get(f"{self._root}/pulls/{number}"))

    def linked_issues(self, number: int) -> list[int]:
        """List this repository's issues that a pull request will close, by a keyword or a link made by hand."""
        linked = self._query(_LINKED_ISSUES, number=number)["pullRequest"]["closingIssuesReferences"] or {}
        issues = filter(None, linked.get("nodes") or ())
        return [issue["number"] for issue in issues if issue["repository"]["databaseId"] == self.repository.id]

    def added_files(self, number: int) -> list[str]:
        """List the paths that a pull request adds."""
        changes = islice(self.api.pages(f"{self._root}/pulls/{number}/files"), MAX_CHANGED_FILES)
        return [change["filename"] for change in changes if change["status"] == "added"]

    def open_pull_requests(self) -> list[ChangedFiles]:
        """List those last active that change at most 50 files. If GitHub fails or is slow, the list is cut short."""
        found: list[ChangedFiles] = []
        try:
            for pull in islice(self._open_pull_request_nodes(), MAX_OPEN_PULL_REQUESTS):
                files = pull["files"] or {}
                paths = [file["path"] for file in files.get("nodes", ())]
                if len(paths) == pull["changedFiles"]:
                    found.append(ChangedFiles(pull["number"], pull["title"], paths))
        except (GitHubError, OutageError) as error:
            log.warning("can't list all open pull requests: %s", error)
        return found

    def _open_pull_request_nodes(self) -> Iterator[Any]:
        deadline, after = time.monotonic() + PULL_REQUESTS_SECONDS, None
        while time.monotonic() < deadline:
            page = self._query(_OPEN_PULL_REQUESTS, first=PULL_REQUESTS_PER_QUERY, after=after)["pullRequests"]
            yield from filter(None, page["nodes"])
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def _etag(self, path: str, known: str | None, query: dict[str, Any] | None = None) -> str | None:
        response = self.api.request("GET", path, query=query, etag=known)
        if response.is_unchanged:
            return known
        return response.headers.get("etag")

    def _comments(self, path: str, place: Place) -> list[Comment]:
        return [Comment.model_validate(item | {"place": place}) for item in self.api.pages(f"{self._root}/{path}")]

    def _query(self, query: str, **variables: Any) -> Any:
        owner, _, name = self.repository.full_name.partition("/")
        return self.api.graphql(query, owner=owner, name=name, **variables)["repository"]
