"""The commits that a query looks through, and how far each lies from the report."""

from dataclasses import dataclass
from datetime import date, timedelta

from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.history.index import Commit
from bot.history.terms import RULES
from bot.model.case import Project
from bot.model.report import Report
from config.schema import RepoConfig

MAX_COMMITS = 20_000
BACKGROUND = 300
MAX_BACKPORTS = 1000

_MIN_WORDS_OF_A_UNIQUE_SUBJECT = 4


@dataclass(frozen=True)
class CommitRange:
    """The commits after a report."""

    base: str  # the commit at which the report's paths and lines are looked up
    commits: list[str]  # nearest first
    background: list[str]  # just before it; they tell which words are rare
    offset: int | None  # commits between the report and the first; None if the report can't be placed in history
    backports: frozenset[str] = frozenset()  # the subjects and original hashes of what a release's own branch holds

    def was_backported(self, commit: Commit) -> bool:
        """Tell whether the crashing release already has a copy of this commit, which then can't be the fix."""
        if not self.backports:
            return False
        return commit.hash in self.backports or bare_subject(commit.subject) in self.backports


def commits_after(repository: Repository, start: str | None, within: tuple[str, str] | None) -> CommitRange:
    """List the commits after `start`, or those `within` two. With neither, list the default branch's newest."""
    if within:
        old, new = map(repository.commit, within)
    elif start:
        old, new = start, repository.head()
    else:
        head = repository.head()
        return CommitRange(head, _listed(repository, f"-{MAX_COMMITS}", head), [], None)
    listing = repository.run("rev-list", "--reverse", "--date-order", "--parents", new, f"^{old}", "--")
    parents = {commit: above for commit, *above in map(str.split, listing.splitlines())}
    fork: str | None = old
    backports: frozenset[str] = frozenset()
    # Each of these walks the range again, and only a release on a branch of its own needs them.
    if not any(old in above for above in parents.values()):
        fork, backports = repository.merge_base(old, new), _backports(repository, old, new)
    commits = _in_order_of_landing(parents, fork)[:MAX_COMMITS]
    offset = 0
    if start and start != old:
        offset = int(repository.run("rev-list", "--count", old, f"^{start}", "--"))
    background = _listed(repository, f"-{BACKGROUND}", old)
    return CommitRange(start or old, commits, background, offset, backports)


def start_of(
    repository: Repository, since: str | date | None, report: Report, config: RepoConfig, repo: str | None = None
) -> str | None:
    """Return the commit that crashed: the one given, else the report's own, else its version's tag."""
    if isinstance(since, date):
        return repository.commit_at(since - timedelta(days=1))  # a fix may land on the day of the report
    tags = Tags(Project(repo, config, repository.path, git=repository.path))
    if since:
        return repository.resolve(f"refs/tags/{since}") or _tagged_or_named(repository, tags, since)
    if report.commit and (commit := repository.resolve(report.commit)):
        return commit
    versions = filter(None, (report.version, *report.other_versions))
    return next(filter(None, map(tags.commit_of, versions)), None)


def bare_subject(subject: str) -> str:
    """Return a subject without its pull request's number, and without the mark of a backport."""
    return RULES["subject_decoration"].sub("", subject).strip()


def is_a_copy(commit: Commit, other: Commit) -> bool:
    """Tell whether two commits are one change, made on two branches."""
    subject = bare_subject(commit.subject)
    if commit.is_merge or other.is_merge or subject != bare_subject(other.subject):
        return False
    return _is_unique(subject) and not set(commit.paths.split()).isdisjoint(other.paths.split())


def holds(repository: Repository, revision: str, commit: str) -> bool:
    """Tell whether a revision has a commit, or a copy of it that was picked onto a release's branch."""
    if repository.is_ancestor(commit, revision):
        return True
    copies = _backports(repository, revision, commit)
    return commit in copies or bare_subject(repository.subject(commit)) in copies


def _tagged_or_named(repository: Repository, tags: Tags, name: str) -> str:
    is_a_version = "." in name or name.isdigit()
    return (tags.commit_of(name) if is_a_version else None) or repository.commit(name)


def _in_order_of_landing(parents: dict[str, list[str]], fork: str | None) -> list[str]:
    """List the commits after `fork` by date, but put a branch that began before it just ahead of its merge.

    Git's topological order may put years of one branch first, and its order by date an imported library's history.
    """
    descendants = {fork}
    for commit, above in parents.items():
        if not descendants.isdisjoint(above):
            descendants.add(commit)
    landed_at: dict[str, int] = {}
    for place, (commit, above) in reversed(list(enumerate(parents.items()))):
        if commit in descendants or commit not in landed_at:
            landed_at[commit] = place
        for parent in above:
            if parent not in descendants:
                landed_at[parent] = min(landed_at[commit], landed_at.get(parent, len(parents)))
    return sorted(parents, key=landed_at.__getitem__)


def _backports(repository: Repository, old: str, new: str) -> frozenset[str]:
    """Name what `old` holds and `new` does not. On a release's branch, those are copies of the main line's fixes."""
    listing = repository.run("log", f"-{MAX_BACKPORTS}", "--no-merges", "--format=%B%x00", old, f"^{new}", "--")
    subjects = [bare_subject(message.strip().partition("\n")[0]) for message in listing.split("\0")]
    return frozenset([*filter(_is_unique, subjects), *RULES["picked_from"].findall(listing)])


def _is_unique(subject: str) -> bool:
    return len(subject.split()) >= _MIN_WORDS_OF_A_UNIQUE_SUBJECT


def _listed(repository: Repository, *arguments: str) -> list[str]:
    return repository.run("rev-list", *arguments, "--").split()
