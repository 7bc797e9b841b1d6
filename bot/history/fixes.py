"""Finds the commits after a report that are likeliest to be its fix."""

from datetime import date

from bot.git.repository import Repository, pull_request_in
from bot.history.clues import clues_of
from bot.history.commit_range import CommitRange, commits_after, start_of
from bot.history.evidence import Evidence, Survey, survey
from bot.history.index import Index
from bot.history.ranking import rank
from bot.history.reasons import reasons_for
from bot.history.scoring import probabilities
from bot.history.submodules import files_and_submodules, upstream_of
from bot.model.case import Project
from bot.model.commits import RankedCommit
from bot.model.crash import Crash
from bot.model.report import Report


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
    """Likeliest first. `crash` is from our own run; `within` is the last commit that crashes and one that does not."""
    if project.git is None:
        return ()
    repository = Repository(project.git)
    stretch = commits_after(repository, start_of(repository, since, report, project.config), within)
    found = survey_for(project, repository, stretch, report, crash, number)
    chances = probabilities(found, is_fixed=within is not None)
    ranked = rank(found, stretch, chances)
    listed = ranked[:limit]
    if not any(entry.evidence.moves_submodule for entry in listed):  # such a commit says little of what it brings
        moves = [entry for entry in ranked if entry.evidence.moves_submodule][:1]
        listed = (listed[: limit - len(moves)] + moves) if limit > 1 else listed

    candidates = []
    for evidence, confident, fate in listed:
        commit, reasons = evidence.commit, reasons_for(evidence, found)
        if within:
            reasons.append("lies between the last revision that crashes and the first that does not")
        candidates.append(
            RankedCommit(
                commit.hash,
                commit.subject,
                reasons=tuple(reasons or [_distance_reason(evidence, stretch)]),
                confident=confident,
                probability=round(chances[commit.hash], 8),  # the last digits vary with the order of a set
                pull_request=repository.pull_request_of(commit.hash) if confident else pull_request_in(commit.subject),
                reverted_by=fate.reverted_by,
                relanded_by=fate.relanded_by,
                submodule=found.clues.submodule if evidence.moves_submodule else None,
                upstream=upstream_of(commit, found.clues.submodule, project.config.submodules),
            )
        )
    return tuple(candidates)


def survey_for(
    project: Project,
    repository: Repository,
    stretch: CommitRange,
    report: Report,
    crash: Crash | None = None,
    number: int | None = None,
) -> Survey:
    clues = clues_of(report, crash, number, project.name, *files_and_submodules(repository, stretch.base))
    return survey(Index(repository, project.cache, project.scope), stretch, clues, project.name)


def _distance_reason(evidence: Evidence, stretch: CommitRange) -> str:
    if stretch.offset is None:
        return "has common words of the report"
    return f"is commit {evidence.distance} after the reported revision"
