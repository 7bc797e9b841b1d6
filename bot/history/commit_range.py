"""The commits that a query looks through, and how far each lies from the report."""

from dataclasses import dataclass
from datetime import date, timedelta

from bot.git.repository import Repository
from bot.model.report import Report
from config.schema import RepoConfig

MAX_COMMITS = 20_000
BACKGROUND = 300


@dataclass(frozen=True)
class CommitRange:
    base: str  # the commit at which the report's paths and lines are looked up
    commits: list[str]  # nearest first
    background: list[str]  # just before it; they tell which words are rare
    offset: int | None  # commits between the report and the first; None if the report can't be placed in history


def commits_after(repository: Repository, start: str | None, within: tuple[str, str] | None) -> CommitRange:
    """With no start, the newest commits of the default branch."""
    if within:
        old, new = map(repository.commit, within)
    elif start:
        old, new = start, repository.head()
    else:
        head = repository.head()
        return CommitRange(head, _listed(repository, f"-{MAX_COMMITS}", head), [], None)
    commits = _listed(repository, "--reverse", "--topo-order", new, f"^{old}")[:MAX_COMMITS]
    offset = int(repository.run("rev-list", "--count", old, f"^{start}", "--")) if start and start != old else 0
    return CommitRange(start or old, commits, _listed(repository, f"-{BACKGROUND}", old), offset)


def start_of(repository: Repository, since: str | date | None, report: Report, config: RepoConfig) -> str | None:
    """The commit that crashed: the one given, else the report's own, else its version's tag."""
    if isinstance(since, date):
        # A fix may land on the day of the report.
        return repository.commit_at(since - timedelta(days=1))
    if since:
        tagged = filter(None, map(repository.resolve, _tags(since, config)))
        return next(tagged, None) or repository.commit(since)
    versions = filter(None, (report.version, *report.other_versions))
    names = [report.commit or "", *(tag for version in versions for tag in _tags(version, config))]
    return next(filter(None, map(repository.resolve, names)), None)


def _tags(version: str, config: RepoConfig) -> list[str]:
    return ["refs/tags/" + pattern.replace("{version}", version) for pattern in config.tags]


def _listed(repository: Repository, *arguments: str) -> list[str]:
    return repository.run("rev-list", *arguments, "--").split()
