"""Guesses at what caused a crash: the recent commits to the crashing lines."""

from datetime import timedelta
from math import log2

from bot.git.repository import Repository
from bot.history.commit_range import MAX_COMMITS
from bot.history.commits import Commit
from bot.history.index import Index
from bot.history.reasons import site_reasons, submodule_reason
from bot.history.sites import sites_of, submodule_of
from bot.history.submodules import files_and_submodules, move_of, upstream_of
from bot.history.trail import Touch, Trail
from bot.model.case import Project
from bot.model.commits import RankedCommit
from bot.model.crash import Crash

RECENT = timedelta(days=30)  # how far back to look when no revision is known to be good
MAX_READ = 300  # of the commits that change a file of the trace
MAX_SHOWN = 3
SHOWN_LINES = 3  # a change this near to the blamed line, or in the blamed function, is worth showing
# Weights, where a small commit to the blamed line has 1.
MOVES_SUBMODULE = 0.3
ELSEWHERE = 0.4  # of all the commits that leave the trace alone


def suspects(
    project: Project, crash: Crash, *, at: str, after: str | None = None, limit: int = 50
) -> tuple[RankedCommit, ...]:
    """Likeliest first. The crash's lines are those of the revision `at`; `after` is one that does not crash."""
    if project.git is None:
        return ()
    repository = Repository(project.git)
    at = repository.commit(at)
    bound = f"^{repository.commit(after)}" if after else f"--since={repository.day_of(at) - RECENT} 00:00 +0000"
    # A commit without parents is the start of the project, or of a shallow clone.
    listing = repository.run(
        "rev-list", f"-{MAX_COMMITS}", "--date-order", "--min-parents=1", "--no-merges", at, bound, "--"
    )
    index = Index(repository, project.cache, project.scope)
    commits = index.commits(listing.split())
    files, submodules = files_and_submodules(repository, at)
    sites, submodule = sites_of([crash], "", files), submodule_of(crash, submodules)
    trail = Trail(sites, commits, backwards=True)
    placed = any(site.path and site.weight == 1 for site in sites)
    read = [commit for commit in commits if not placed or trail.sites_in(commit) or move_of(commit, submodule)]
    read = read[:MAX_READ]

    weighed = []
    for commit, diff in zip(read, index.diffs(read), strict=True):
        touches = trail.follow(commit, diff)
        if weight := _weight(commit, touches) + MOVES_SUBMODULE * bool(move_of(commit, submodule)):
            weighed.append((weight, commit, touches))
    weighed.sort(key=lambda entry: -entry[0])
    total = ELSEWHERE + sum(weight for weight, _, _ in weighed)
    return tuple(
        RankedCommit(
            commit.hash,
            commit.subject,
            reasons=(*site_reasons(touches), *([submodule_reason(submodule)] if move_of(commit, submodule) else [])),
            confident=rank < MAX_SHOWN and any(map(_is_at_crash, touches)),
            probability=weight / total,
            pull_request=repository.pull_request_of(commit.hash) if rank < MAX_SHOWN else None,
            upstream=upstream_of(commit, submodule, project.config.submodules),
        )
        for rank, (weight, commit, touches) in enumerate(weighed[:limit])
    )


def _weight(commit: Commit, touches: list[Touch]) -> float:
    strongest = max((touch.strength for touch in touches), default=0.0)
    return strongest**2 / log2(max(commit.files / 4, 2))


def _is_at_crash(touch: Touch) -> bool:
    near = touch.lines_away is not None and touch.lines_away <= SHOWN_LINES
    return touch.site.weight == 1 and (near or touch.in_function)
