"""The parts of GitHub's objects that the bot reads, alike in replies and in webhooks."""

from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any, Literal

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Place = Literal["conversation", "diff", "review"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True)


class User(Part):
    login: str = "ghost"
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot"


Somebody = Annotated[User, BeforeValidator(lambda value: value or {})]  # a deleted account is null


class Repository(Part):
    id: int
    full_name: str
    private: bool = False
    archived: bool = False
    default_branch: str = "main"
    url: str
    html_url: str
    clone_url: str

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]

    @property
    def host(self) -> str:
        return self.html_url.removesuffix(f"/{self.full_name}")


class Label(Part):
    name: str


class Issue(Part):
    """An issue, or a pull request seen as one."""

    id: int
    number: int
    title: str
    body: Text = ""
    user: Somebody = User()
    state: str = "open"
    locked: bool = False
    labels: tuple[Label, ...] = ()
    comments: int = 0
    pull_request: dict[str, Any] | None = None
    repository_url: str
    created_at: datetime
    updated_at: datetime

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def is_pull_request(self) -> bool:
        return self.pull_request is not None

    def has_label(self, name: str) -> bool:
        return any(label.name.lower() == name.lower() for label in self.labels)


class Comment(Part):
    id: int
    body: Text = ""
    user: Somebody = User()
    place: Place = "conversation"
    in_reply_to_id: int | None = None
    app_id: int | None = Field(None, validation_alias=AliasPath("performed_via_github_app", "id"))
    html_url: str = ""
    created_at: datetime | None = None
    submitted_at: datetime | None = None  # a review has this instead

    @property
    def digest(self) -> str:
        return sha256(ascii(self.body).encode()).hexdigest()[:16]

    @property
    def written(self) -> float:
        moment = self.created_at or self.submitted_at
        return moment.timestamp() if moment else 0


class IssueEvent(Part):
    event: str
    actor: Somebody = User()
    label: Label | None = None
    commit_id: str | None = None


class PullRequest(Part):
    number: int
    title: str
    body: Text = ""
    head: str = Field(validation_alias=AliasPath("head", "sha"))
    target: str = Field(validation_alias=AliasPath("base", "ref"))


class Identity(Part):
    """Who we are on GitHub: an App, a workflow's `github-actions[bot]`, or a person with a token."""

    login: str
    app_id: int | None = None

    def wrote(self, comment: Comment) -> bool:
        return comment.app_id == self.app_id if self.app_id else comment.user.login == self.login
