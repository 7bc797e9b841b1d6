"""A job names a thread or a repository to bring up to date. Running one again is harmless."""

import time
from typing import Any, Literal, NamedTuple, Protocol
from uuid import uuid4

from pydantic import Field

from bot.commands.parsing import CommandCall
from bot.github.model import Comment, Part

QueueName = Literal["quick", "run", "build"]
# These names are stored, as are those of a job's fields.
JobKind = Literal[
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
DISPATCHED = "dispatched"  # the action of a job that a maintainer started by hand from a workflow


class Job(Part):
    """One piece of work, as it waits in a queue."""

    version: Literal[1] = 1
    id: str = Field(default_factory=lambda: uuid4().hex)
    kind: JobKind
    queue: QueueName = "quick"
    installation: int = 0
    repository: int = 0
    number: int = 0  # of the thread; for `index`, of the page
    delivery: str = ""  # the webhook that began it
    asked: float = Field(default_factory=time.time)  # when that arrived
    submitted: float = Field(default_factory=time.time)
    failures: int = 0  # attempts that ended in an unexpected error
    waits: int = 0  # times that it waited for a fault
    not_found: int = 0  # of those waits, the ones after a 404
    restarts: int = 0  # times that an edit of the report started it over
    turns: int = 0  # times that it made way for other jobs

    sender: str = ""  # who is responsible: a comment's editor, not its author
    action: str = ""  # what the event says was done to the issue
    fresh: bool = False  # the reporter just wrote, so a thread that we don't know yet may be triaged
    label: str | None = None  # the label that was added
    comment: Comment | None = None
    before: str = ""  # the comment's or the text before the edit
    order: CommandCall | None = None  # the command to run
    released: bool = False  # a release asked for the recheck
    commit: str | None = None  # for `recheck`: the one that closed the issue

    def then(self, kind: JobKind, **fields: Any) -> "Job":
        """Make a further job that comes of this one."""
        inherited = self.model_dump(include={"installation", "repository", "number", "delivery", "asked", "sender"})
        return Job(kind=kind, **inherited | fields)


class JobStatus(NamedTuple):
    """Where an unfinished job stands."""

    job: Job
    state: Literal["stuck", "running", "queued", "put off"]
    reason: str = ""  # why it is stuck


class Queue(Protocol):
    """Where jobs wait."""

    def submit(self, job: Job, delay: float = 0) -> None:
        """Add a job, unless one with its id is still unfinished."""


class LaterError(Exception):
    """The job can't go on now, and must be run again after that many seconds."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


class FaultError(LaterError):
    """The job waits for a fault to pass. Its next wait is longer."""


class NotFoundYetError(FaultError):
    """GitHub answered 404 for something that may still appear."""


class OperatorFaultError(FaultError):
    """The job waits for a fault that only the operator can mend."""


class ReportChangedError(LaterError):
    """The report was edited, so the job starts over. That counts as a further run."""

    def __init__(self) -> None:
        super().__init__("the report has changed", 0)


class TurnOverError(LaterError):
    """The job makes way for others, and goes on from its probes when its turn comes again."""

    def __init__(self) -> None:
        super().__init__("it is another job's turn", 0)


class EndedError(Exception):
    """The job has lost its subject: a deleted issue, say, or a removed installation."""
