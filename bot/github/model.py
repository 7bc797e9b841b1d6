"""The parts of GitHub's objects that the bot reads, alike in replies and in webhooks."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

from bot.model.released_forms import stored_key

Text = Annotated[str, BeforeValidator(lambda value: value or "")]  # an empty body is null
Place = Literal["conversation", "diff", "review"]


class Part(BaseModel):
    """An immutable object that ignores the fields that it does not name."""

    model_config = ConfigDict(frozen=True, validate_by_name=True)


class User(Part):
    """A person or a bot."""

    login: str = "ghost"
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        """Tell whether it is an App or a workflow."""
        return self.type == "Bot"


Somebody = Annotated[User, BeforeValidator(lambda value: value or {})]  # a deleted account is null


class Repository(Part):
    """A repository on GitHub."""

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
        """Return the login of the user or organisation that owns it."""
        return self.full_name.partition("/")[0]

    @property
    def host(self) -> str:
        """Return the address of GitHub's pages."""
        return self.html_url.removesuffix(f"/{self.full_name}")


class Label(Part):
    """A label on an issue."""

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
    state_reason: str | None = None
    type: Label | None = None  # of the issue's type, only the name is read
    pull_request: dict[str, Any] | None = None
    repository_url: str
    created_at: datetime
    updated_at: datetime

    @property
    def is_open(self) -> bool:
        """Tell whether it is open."""
        return self.state == "open"

    @property
    def is_pull_request(self) -> bool:
        """Tell whether it is a pull request."""
        return self.pull_request is not None

    @property
    def is_closed_as_duplicate(self) -> bool:
        """Tell whether somebody closed it as a duplicate of another issue."""
        return not self.is_open and self.state_reason == "duplicate"

    def has_type(self, name: str) -> bool:
        """Tell whether it is of that issue type, in any case of letters."""
        return self.type is not None and self.type.name.lower() == name.lower()

    def has_label(self, name: str) -> bool:
        """Tell whether it has that label, in any case of letters."""
        return any(label.name.lower() == name.lower() for label in self.labels)


class Comment(Part):
    """A comment in a conversation or on a diff, or the text of a review."""

    id: int
    body: Text = ""
    user: Somebody = User()
    place: Place = "conversation"
    in_reply_to_id: int | None = None
    app_id: int | None = Field(None, validation_alias=AliasPath("performed_via_github_app", "id"))
    html_url: str = ""
    created_at: datetime | None = None
    submitted_at: datetime | None = None  # a review has this instead
    updated_at: datetime | None = None

    @property
    def was_edited(self) -> bool:
        """Tell whether it was changed after it was written."""
        return self.updated_at not in (None, self.created_at)

    @property
    def digest(self) -> str:
        """Fingerprint its text."""
        return stored_key(self.body)

    @property
    def written(self) -> float:
        """Return when it was written, in seconds since the epoch."""
        moment = self.created_at or self.submitted_at
        if moment:
            return moment.timestamp()
        return 0


class IssueEvent(Part):
    """One entry of an issue's history, such as an added label."""

    event: str
    actor: Somebody = User()
    label: Label | None = None
    commit_id: str | None = None
    created_at: datetime | None = None


class PullRequest(Part):
    """A pull request, with the hash of its head and the name of its target branch."""

    number: int
    title: str
    body: Text = ""
    head: str = Field(validation_alias=AliasPath("head", "sha"))
    target: str = Field(validation_alias=AliasPath("base", "ref"))


class CheckRun(Part):
    """A finished check, to be shown on a commit."""

    head: str
    conclusion: Literal["success", "failure", "neutral"]
    title: str
    summary: str


class Identity(Part):
    """Who we are on GitHub: an App, a workflow's `github-actions[bot]`, or a person with a token."""

    login: str
    app_id: int | None = None

    def wrote(self, comment: Comment) -> bool:
        """Tell whether a comment is ours."""
        if self.app_id:
            return comment.app_id == self.app_id
        return comment.user.login == self.login
