"""A job says which thread to look at. Running one again is harmless."""

import time
from typing import Any, Literal, Protocol
from uuid import uuid4

from pydantic import Field

from bot.commands.parsing import Order
from bot.github.model import Comment, Part

QueueName = Literal["quick", "run", "build"]
Kind = Literal[
    "look",  # a thread changed
    "comment",  # somebody wrote or edited a comment
    "triage",
    "command",
    "preview",  # the time for a first answer is up
    "publish",
    "recheck",  # run one reproduced issue again
    "plan_rechecks",
    "refresh",  # the repository or its config changed
    "index",
    "catch_up",
    "discover",  # list the App's installations and repositories
]


class Job(Part):
    version: Literal[1] = 1
    id: str = Field(default_factory=lambda: uuid4().hex)
    kind: Kind
    queue: QueueName = "quick"
    installation: int = 0
    repository: int = 0
    number: int = 0  # of the thread; for `index`, of the page
    delivery: str = ""  # the webhook that began it
    asked: float = Field(default_factory=time.time)  # when that arrived
    submitted: float = Field(default_factory=time.time)
    failures: int = 0  # attempts that ended in an unexpected error
    waits: int = 0  # times that it waited for a passing fault

    sender: str = ""  # who is responsible: a comment's editor, not its author
    fresh: bool = False  # the reporter just wrote, so a thread that we don't know yet may be triaged
    label: str | None = None  # the label that was added
    comment: Comment | None = None
    before: str = ""  # the comment's text before the edit
    order: Order | None = None
    released: bool = False  # a release asked for the recheck
    commit: str | None = None  # for `recheck`: the one that closed the issue

    def then(self, kind: Kind, **fields: Any) -> "Job":
        """A further job that comes of this one."""
        inherited = self.model_dump(include={"installation", "repository", "number", "delivery", "asked"})
        return Job(kind=kind, **inherited | fields)


class Queue(Protocol):
    def submit(self, job: Job, delay: float = 0) -> None:
        """Does nothing if a job with this id is still unfinished."""


class LaterError(Exception):
    """The job can't go on now, and must be run again."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


class FaultError(LaterError):
    """A passing fault, after which the next wait is longer."""


class EndedError(Exception):
    """The job has lost its subject: a deleted issue, say, or a removed installation."""
