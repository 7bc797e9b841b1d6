"""Guesses at what caused a crash: the recent commits to the crashing lines. The guesses only guide a bisection."""

from datetime import timedelta
from math import log2
from typing import NamedTuple

from bot.git.changes import files_and_submodules
from bot.git.repository import Repository
from bot.history.commit_range import MAX_COMMITS
from bot.history.index import Commit, Index
from bot.history.reasons import site_reasons, submodule_reason
from bot.history.sites import SiteChange, SiteTracker, sites_of, submodule_of, upstream_of
from bot.model.case import Project
from bot.model.commits import RankedCommit
from bot.model.crash import Crash

RECENT = timedelta(days=30)  # how far back to look when no revision is known to be good
MAX_READ = 300  # of the commits that change a file of the trace
MAX_CONFIDENT = 3
CONFIDENT_LINES = 3  # a change this near to the blamed line, or in the blamed function, is a strong suspect
# Weights, where a small commit to the blamed line has 1.
MOVES_SUBMODULE = 0.3
ELSEWHERE = 0.4  # of all the commits that leave the trace alone
SMALL_COMMIT_FILES = 8


class _Suspect(NamedTuple):
    weight: float
    commit: Commit
    changes: list[SiteChange]


def suspects(
    project: Project, crash: Crash, *, at: str, after: str | None = None, limit: int = 50
) -> tuple[RankedCommit, ...]:
    """Rank the suspects, likeliest first. The crash's lines are those of the revision `at`; `after` does not crash."""
    if project.git is None:
        return ()
    repository = Repository(project.git)
    at = repository.commit(at)
    index = Index(repository, project.cache, project.scope)
    files, submodules = files_and_submodules(repository, at)
    submodule = submodule_of(crash, submodules)
    weighed = _weigh(index, index.commits(_commits_before(repository, at, after)), crash, files, submodule)
    total = ELSEWHERE + sum(suspect.weight for suspect in weighed)

    def described(place: int, suspect: _Suspect) -> RankedCommit:
        commit, reasons = suspect.commit, site_reasons(suspect.changes)
        if commit.move_of(submodule):
            reasons.append(submodule_reason(submodule))
        return RankedCommit(
            commit.hash,
            commit.subject,
            reasons=tuple(reasons),
            confident=place < MAX_CONFIDENT and any(map(_is_at_crash, suspect.changes)),
            probability=suspect.weight / total,
            pull_request=repository.pull_request_of(commit.hash) if place < MAX_CONFIDENT else None,
            upstream=upstream_of(commit, submodule, project.config.submodules),
        )

    return tuple(described(place, suspect) for place, suspect in enumerate(weighed[:limit]))


def _commits_before(repository: Repository, at: str, after: str | None) -> list[str]:
    bound = f"^{repository.commit(after)}" if after else f"--since={repository.day_of(at) - RECENT} 00:00 +0000"
    # A commit without parents is the start of the project, or of a shallow clone.
    options = (f"-{MAX_COMMITS}", "--date-order", "--min-parents=1", "--no-merges")
    return repository.run("rev-list", *options, at, bound, "--").split()


def _weigh(
    index: Index, commits: list[Commit], crash: Crash, files: list[str], submodule: str | None
) -> list[_Suspect]:
    sites = sites_of([crash], "", files)
    tracker = SiteTracker(sites, commits, backwards=True)

    def touches_the_trace(commit: Commit) -> bool:
        return bool(tracker.sites_in(commit) or commit.move_of(submodule))

    # If the blamed frame has no file, any commit may change its function.
    if any(site.path and site.weight == 1 for site in sites):
        commits = list(filter(touches_the_trace, commits))
    weighed = []
    for commit, diff in zip(commits[:MAX_READ], index.diffs(commits[:MAX_READ]), strict=True):
        changes = tracker.follow(commit, diff)
        strongest = max((change.strength for change in changes), default=0.0)
        weight = strongest**2 / (1 + log2(max(commit.files / SMALL_COMMIT_FILES, 1)))
        if commit.move_of(submodule):
            weight += MOVES_SUBMODULE
        if weight:
            weighed.append(_Suspect(weight, commit, changes))
    return sorted(weighed, key=lambda suspect: -suspect.weight)


def _is_at_crash(change: SiteChange) -> bool:
    is_near = change.lines_away is not None and change.lines_away <= CONFIDENT_LINES
    return change.site.weight == 1 and (is_near or change.in_function)
