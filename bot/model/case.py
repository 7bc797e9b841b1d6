"""What one triage works on: a report, its project, and whoever watches the work."""

from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path

from bot.model.findings import Findings
from bot.model.outcome import Attempt
from bot.model.problems import Problem
from bot.model.report import Report
from config.schema import RepoConfig


@dataclass(frozen=True)
class Project:
    """A repository, with its config and the places on this machine that serve it."""

    name: str | None  # OWNER/NAME
    config: RepoConfig
    cache: Path
    git: Path | None = None  # a clone or a bare mirror, already up to date
    sandbox: str | None = None  # a back end's name; None takes the first that works
    id: int | None = None  # GitHub's; it outlasts a rename
    host: str = "https://github.com"

    @property
    def scope(self) -> str:
        """Return the name that keeps this repository's builds and indexes apart from another's."""
        return str(self.id or self.name or self.git or "local")

    @property
    def url(self) -> str | None:
        """Return the address of the repository's page, if its name is known."""
        return f"{self.host}/{self.name}" if self.name else None


class CancelledError(Exception):
    """Raised by `Watcher.check` to stop the work; its sandbox ends with it."""


@dataclass
class Watcher:
    """Follows long work. This one ignores it; the terminal and the service have their own."""

    probes: MutableMapping[str, str] = field(default_factory=dict)  # results so far, from which a job resumes

    def step(self, text: str) -> None:
        """Hear that a slow step begins."""

    def progress(self, text: str) -> None:
        """Hear how far the current step has come. It may be called every second."""

    def found(self, findings: Findings) -> None:
        """Hear that more is known than before."""

    def attempted(self, attempt: Attempt, log_text: str) -> None:
        """Hear of the first run of a candidate on a revision, with all that it printed."""

    def check(self) -> None:
        """Raise to stop the work. It is called several times a second while a sandbox runs."""

    def between_probes(self) -> None:
        """Raise to put the work off. It is called just after a result went into `probes`, so nothing is lost."""


# Given the crashing file's path, it fetches the open pull requests that change it, and maps each number to its head.
PullRequestFetcher = Callable[[str], Mapping[int, str]]


@dataclass(frozen=True)
class Case:
    """One report of one project, ready for its triage."""

    report: Report
    project: Project
    day: date | None = None  # when it was reported
    number: int | None = None
    watcher: Watcher = field(default_factory=Watcher)
    wheels: tuple[str, ...] = ()  # added by a maintainer's `--with`
    notes: tuple[str, ...] = ()  # what could not be fetched
    time: datetime | None = None  # when it was reported, where more than the day is known
    problems: tuple[Problem, ...] = ()  # the faults among what could not be fetched
    fetch_pull_requests: PullRequestFetcher | None = None

    @property
    def reported_at(self) -> datetime | None:
        """Return the moment of the report. A bare day means its start."""
        if self.time or not self.day:
            return self.time
        return datetime(self.day.year, self.day.month, self.day.day, tzinfo=UTC)
