"""Finds the commits after a report that are likeliest to be its fix, and decides which are likely enough to show."""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import chain
from typing import NamedTuple

from bot.git.changes import files_and_submodules
from bot.git.repository import Repository, pull_request_in
from bot.history.clues import clues_of
from bot.history.commit_range import CommitRange, commits_after, is_a_copy, start_of
from bot.history.evidence import Evidence, Survey, survey
from bot.history.index import Commit, Index
from bot.history.reasons import is_specific, reasons_for
from bot.history.reverts import RevertFinder, Reverts
from bot.history.scoring import CONFIDENT, changes_source, probabilities, speaks_of_fixing
from bot.history.sites import upstream_of
from bot.model.case import Project
from bot.model.commits import RankedCommit
from bot.model.crash import Crash
from bot.model.report import Report

MAX_TRACED = 10  # of the best commits, whose reverts and merges are looked up

_PROBABILITY_DIGITS = 8  # later ones vary with the order of a set


class Ranked(NamedTuple):
    """One commit in the ranking."""

    evidence: Evidence
    confident: bool
    reverts: Reverts


def likely_fixes(
    project: Project,
    report: Report,
    *,
    since: str | date | None,
    crash: Crash | None = None,
    number: int | None = None,
    within: tuple[str, str] | None = None,
    limit: int = 10,
) -> tuple[RankedCommit, ...]:
    """Rank the commits after a report, likeliest first.

    `crash` is from our own run. `within` is a commit that crashes and a later one that does not.
    """
    if project.git is None:
        return ()
    repository = Repository(project.git)
    commit_range = commits_after(repository, start_of(repository, since, report, project.config, project.name), within)
    found = survey_commits(project, repository, commit_range, report, crash, number)
    chances = probabilities(found, is_fixed=within is not None)

    def described(entry: Ranked) -> RankedCommit:
        commit, reasons = entry.evidence.commit, reasons_for(entry.evidence, found)
        if within:
            reasons.append("lies between the last revision that crashes and the first that does not")
        return RankedCommit(
            commit.hash,
            commit.subject,
            reasons=tuple(reasons or [_distance_reason(entry.evidence, commit_range)]),
            confident=entry.confident,
            probability=round(chances[commit.hash], _PROBABILITY_DIGITS),
            pull_request=repository.pull_request_of(commit.hash)
            if entry.confident
            else pull_request_in(commit.subject),
            reverted_by=entry.reverts.reverted_by,
            relanded_by=entry.reverts.relanded_by,
            submodule=found.clues.submodule if entry.evidence.moves_submodule else None,
            upstream=upstream_of(commit, found.clues.submodule, project.config.submodules),
        )

    return tuple(map(described, _best_with_a_submodule_move(rank(found, commit_range, chances), limit)))


def survey_commits(
    project: Project,
    repository: Repository,
    commit_range: CommitRange,
    report: Report,
    crash: Crash | None = None,
    number: int | None = None,
) -> Survey:
    """Hold the commits of a range against a report."""
    clues = clues_of(report, crash, number, project.name, *files_and_submodules(repository, commit_range.base))
    return survey(Index(repository, project.cache, project.scope), commit_range, clues, project.name)


def rank(found: Survey, commit_range: CommitRange, chances: Mapping[str, float]) -> list[Ranked]:
    """Put a survey's commits in order. A merge, a revert, a second landing and a backport count towards the commit."""
    ordered = sorted(found.evidence, key=lambda evidence: -chances[evidence.commit.hash])
    oldest_first = found.commits if commit_range.offset is not None else found.commits[::-1]
    reverts = _reverts_of_the_best(oldest_first, ordered[:MAX_TRACED], chances)
    echoes = [(original, turn) for original, each in reverts.items() for turn in each.turns]
    reverted = set(chain.from_iterable(echoes))
    copies = _copies_among([each.commit for each in ordered[:MAX_TRACED] if each.commit.hash not in reverted])
    together = dict(chances)
    for original, echo in (*_merges_of_the_best(oldest_first, ordered[:MAX_TRACED]), *copies, *echoes):
        together[original] += together.get(echo, 0.0)
        together[echo] = 0.0
    ordered.sort(key=lambda evidence: -together[evidence.commit.hash])

    def is_confident(evidence: Evidence) -> bool:
        if together[evidence.commit.hash] < CONFIDENT:
            return False
        if evidence.is_named or evidence.cites == "fixes":
            return True
        # Where the report can't be placed in history, a commit that resembles it may as well be older than it.
        return commit_range.offset is not None and changes_source(evidence) and is_specific(evidence, found)

    return [Ranked(each, is_confident(each), reverts.get(each.commit.hash, Reverts())) for each in ordered]


def _reverts_of_the_best(
    commits: list[Commit], best: list[Evidence], chances: Mapping[str, float]
) -> dict[str, Reverts]:
    """Leave out a commit whose revert is the likelier fix, unless it calls itself one: it may be the cause."""
    finder = RevertFinder(commits)
    found: dict[str, Reverts] = {}
    for evidence in sorted(best, key=lambda evidence: evidence.distance):
        commit = evidence.commit
        if any(commit.hash in known.turns for known in found.values()):
            continue
        reverts = finder.reverts_of(commit)
        if not reverts.turns:
            continue
        if speaks_of_fixing(commit) or chances[commit.hash] >= chances.get(reverts.turns[0], 0.0):
            found[commit.hash] = reverts
    return found


def _merges_of_the_best(commits: list[Commit], best: list[Evidence]) -> Iterator[tuple[str, str]]:
    """Yield each of the best merges after the best commit that it brings in."""
    merges = [evidence.commit for evidence in best if evidence.commit.is_merge]
    if not merges:
        return
    first_parents = {commit.hash: commit.parents.partition(" ")[0] for commit in commits}
    ordinary = [evidence.commit.hash for evidence in best if not evidence.commit.is_merge]
    for merge in merges:
        main_line, branch = (set(_line_from(parent, first_parents)) for parent in merge.parents.split()[:2])
        brought_in = [name for name in ordinary if name in branch - main_line]
        if brought_in:
            yield brought_in[0], merge.hash


def _copies_among(best: list[Commit]) -> Iterator[tuple[str, str]]:
    """Yield each change that is there twice, as when a release's branch is merged back: the original, then the copy."""
    # A backport keeps the subject, and often adds a mark to it.
    plainest_first = sorted(best, key=lambda commit: len(commit.subject))
    for place, commit in enumerate(plainest_first):
        if original := next((other for other in plainest_first[:place] if is_a_copy(commit, other)), None):
            yield original.hash, commit.hash


def _line_from(commit: str, first_parents: Mapping[str, str]) -> Iterator[str]:
    while commit in first_parents:
        yield commit
        commit = first_parents[commit]


def _best_with_a_submodule_move(ranked: list[Ranked], limit: int) -> list[Ranked]:
    """A commit that moves the crashing submodule says little of what it brings, so one is always listed."""
    best = ranked[:limit]
    moves = [entry for entry in ranked if entry.evidence.moves_submodule]
    if limit > 1 and moves and moves[0] not in best:
        return [*best[:-1], moves[0]]
    return best


def _distance_reason(evidence: Evidence, commit_range: CommitRange) -> str:
    if commit_range.offset is None:
        return "has common words of the report"
    return f"is commit {evidence.distance} after the reported revision"
