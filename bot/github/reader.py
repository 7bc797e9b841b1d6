"""What the bot reads of one repository. It is addressed by id, which outlasts a rename."""

from base64 import b64decode
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal
from urllib.parse import quote

from bot.github.api import PAGE_SIZE, Api
from bot.github.errors import GoneError
from bot.github.model import Comment, Issue, IssueEvent, Place, PullRequest, Repository
from bot.host.text_files import decode
from config.errors import InputError

MAX_OPEN_PULL_REQUESTS = 300
MAX_CHANGED_FILES = 300

_OPEN_PULL_REQUESTS = """
query OpenPullRequests($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: 100, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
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

_LINKED_ISSUES = """
query LinkedIssues($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 25) { nodes { number repository { databaseId } } }
    }
  }
}"""


def read_repository(api: Api, key: int | str) -> Repository:
    """By id, or by OWNER/NAME."""
    return Repository.model_validate(api.get(f"/repositories/{key}" if isinstance(key, int) else f"/repos/{key}"))


class Reader:
    def __init__(self, api: Api, repository: Repository) -> None:
        self.api = api
        self.repository = repository
        self._root = f"/repositories/{repository.id}"

    def issue(self, number: int) -> Issue:
        issue = Issue.model_validate(self.api.get(f"{self._root}/issues/{number}"))
        if issue.repository_url != self.repository.url:
            # Either the repository has a new name, or a redirect led to the issue's new home.
            self.repository = read_repository(self.api, self.repository.id)
            if issue.repository_url != self.repository.url:
                raise GoneError(f"{self.repository.full_name}#{number} was transferred", 301)
        return issue

    def issues(self, **query: Any) -> Iterator[Issue]:
        """Pull requests are among them."""
        return map(Issue.model_validate, self.api.pages(f"{self._root}/issues", **query))

    def issue_page(self, page: int) -> list[Issue]:
        query = {"state": "all", "sort": "created", "direction": "asc", "per_page": PAGE_SIZE, "page": page}
        return [Issue.model_validate(item) for item in self.api.get(f"{self._root}/issues", **query)]

    def activity(self, etag: str | None) -> str | None:
        """A mark that changes when any thread does. Asking with the mark that still holds costs no rate limit."""
        query = {"state": "all", "sort": "updated", "per_page": 20}
        response = self.api.request("GET", f"{self._root}/issues", query=query, etag=etag)
        return etag if response.status == 304 else response.headers.get("etag")

    def comments(self, number: int) -> list[Comment]:
        return self._comments(f"issues/{number}/comments", "conversation")

    def review_comments(self, number: int) -> list[Comment]:
        return self._comments(f"pulls/{number}/comments", "diff") + self.reviews(number)

    def reviews(self, number: int) -> list[Comment]:
        return self._comments(f"pulls/{number}/reviews", "review")

    def comments_since(self, since: str, place: Literal["conversation", "diff"]) -> Iterator[tuple[int, Comment]]:
        """Of all threads, each with its thread's number."""
        kind, link = ("pulls", "pull_request_url") if place == "diff" else ("issues", "issue_url")
        for item in self.api.pages(f"{self._root}/{kind}/comments", since=since):
            yield int(item[link].rpartition("/")[2]), Comment.model_validate(item | {"place": place})

    def events(self, number: int) -> list[IssueEvent]:
        return [IssueEvent.model_validate(item) for item in self.api.pages(f"{self._root}/issues/{number}/events")]

    def closing_commit(self, number: int) -> str | None:
        closings = [event for event in self.events(number) if event.event == "closed"]
        if not closings or closings[-1].commit_id:
            return closings[-1].commit_id if closings else None
        # Only GraphQL tells of a pull request that closed it.
        nodes = self._query(_CLOSER, number=number)["issue"]["timelineItems"]["nodes"]
        closer = (nodes[0]["closer"] if nodes else None) or {}
        return (closer.get("mergeCommit") or {}).get("oid")

    def may_triage(self, login: str) -> bool:
        try:
            access = self.api.get(f"{self._root}/collaborators/{quote(login, safe='')}/permission")
        except GoneError:
            return False
        by_custom_role = ((access.get("user") or {}).get("permissions") or {}).get("triage")
        return access["permission"] in ("write", "admin") or access.get("role_name") == "triage" or bool(by_custom_role)

    def file(self, path: str, commit: str | None = None) -> str | None:
        """Its text on the default branch, or at that commit; None if there is no such file."""
        try:
            found = self.api.get(f"{self._root}/contents/{quote(path)}", **({"ref": commit} if commit else {}))
        except GoneError:
            return None
        if not isinstance(found, dict) or found.get("encoding") != "base64":
            raise InputError(f"{path}: not a file of at most 1 MB")
        return decode(b64decode(found["content"]), path)

    def last_change(self, path: str) -> str | None:
        commits = self.api.get(f"{self._root}/commits", path=path, per_page=1)
        return commits[0]["sha"] if commits else None

    def commit_comments(self, commit: str) -> list[Comment]:
        return self._comments(f"commits/{commit}/comments", "conversation")

    def pull_request(self, number: int) -> PullRequest:
        return PullRequest.model_validate(self.api.get(f"{self._root}/pulls/{number}"))

    def linked_issues(self, number: int) -> list[int]:
        """Those of this repository that the pull request will close, by a keyword or by a link made by hand."""
        linked = self._query(_LINKED_ISSUES, number=number)["pullRequest"]["closingIssuesReferences"] or {}
        issues = filter(None, linked.get("nodes") or ())
        return [issue["number"] for issue in issues if issue["repository"]["databaseId"] == self.repository.id]

    def added_files(self, number: int) -> list[str]:
        changes = islice(self.api.pages(f"{self._root}/pulls/{number}/files"), MAX_CHANGED_FILES)
        return [change["filename"] for change in changes if change["status"] == "added"]

    def open_pull_requests(self) -> list[tuple[int, str, list[str]]]:
        """Number, title and paths of those last active. One that changes over 50 files says nothing of any."""
        found: list[tuple[int, str, list[str]]] = []
        after = None
        for _ in range(MAX_OPEN_PULL_REQUESTS // PAGE_SIZE):
            page = self._query(_OPEN_PULL_REQUESTS, after=after)["pullRequests"]
            for pull in page["nodes"]:
                paths = [file["path"] for file in (pull["files"] or {}).get("nodes", ())]
                if len(paths) == pull["changedFiles"]:
                    found.append((pull["number"], pull["title"], paths))
            if not page["pageInfo"]["hasNextPage"]:
                break
            after = page["pageInfo"]["endCursor"]
        return found

    def _comments(self, path: str, place: Place) -> list[Comment]:
        return [Comment.model_validate(item | {"place": place}) for item in self.api.pages(f"{self._root}/{path}")]

    def _query(self, query: str, **variables: Any) -> Any:
        owner, _, name = self.repository.full_name.partition("/")
        return self.api.graphql(query, owner=owner, name=name, **variables)["repository"]
