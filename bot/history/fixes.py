"""Ranks the commits after a report by how likely each is to be its fix."""

from datetime import date

from bot.case import Project
from bot.history.clues import clues_of
from bot.history.evidence import Evidence, Survey, survey
from bot.history.git import Repository, pull_request_in
from bot.history.index import Index
from bot.history.model import Candidate
from bot.history.reasons import is_pointed, reasons_for
from bot.history.reverts import Fate, Fates
from bot.history.scoring import CONFIDENT, probabilities, speaks_of_fixing
from bot.history.stretch import Stretch, start_of, stretch_after
from bot.history.submodules import files_and_submodules, upstream_of
from bot.report.model import Crash, Report

MAX_TRACED = 10  # candidates whose reverts are looked up


def likely_fixes(
    project: Project,
    report: Report,
    *,
    since: str | date | None,
    crash: Crash | None = None,
    number: int | None = None,
    within: tuple[str, str] | None = None,
    limit: int = 10,
) -> tuple[Candidate, ...]:
    """Likeliest first. `crash` is from our own run; `within` is the last commit that crashes and one that does not."""
    if project.git is None:
        return ()
    repository = Repository(project.git)
    stretch = stretch_after(repository, start_of(repository, since, report, project.config), within)
    found = survey_for(project, repository, stretch, report, crash, number)
    chances = probabilities(found, is_fixed=within is not None)
    ranked = sorted(found.evidence, key=lambda evidence: -chances[evidence.commit.hash])
    fates = _fates(found, stretch, ranked[:MAX_TRACED], chances)
    # A revert and a second landing resemble the report as the fix does, and would split its probability.
    together = dict(chances)
    for original, fate in fates.items():
        for turn in fate.turns:
            together[original] += together.get(turn, 0.0)
            together[turn] = 0.0
    ranked.sort(key=lambda evidence: -together[evidence.commit.hash])

    listed = ranked[:limit]
    if not any(evidence.moves_submodule for evidence in listed):  # such a commit says little of what it brings
        moves = [evidence for evidence in ranked if evidence.moves_submodule][:1]
        listed = (listed[: limit - len(moves)] + moves) if limit > 1 else listed

    candidates = []
    for evidence in listed:
        commit, reasons = evidence.commit, reasons_for(evidence, found)
        # Where the report can't be placed in history, a commit that resembles it may as well be older than it.
        is_later = stretch.offset is not None or evidence.is_named or evidence.cites == "fixes"
        confident = together[commit.hash] >= CONFIDENT and is_later and is_pointed(evidence, found)
        if within:
            reasons.append("lies between the last revision that crashes and the first that does not")
        fate = fates.get(commit.hash, Fate())
        candidates.append(
            Candidate(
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
    stretch: Stretch,
    report: Report,
    crash: Crash | None = None,
    number: int | None = None,
) -> Survey:
    clues = clues_of(report, crash, number, project.name, *files_and_submodules(repository, stretch.base))
    return survey(Index(repository, project.cache, project.scope), stretch, clues, project.name)


def _fates(found: Survey, stretch: Stretch, best: list[Evidence], chances: dict[str, float]) -> dict[str, Fate]:
    """Leaves out a commit whose revert is the likelier fix, unless it calls itself one: it may be the cause."""
    history = Fates(found.commits if stretch.offset is not None else found.commits[::-1])
    fates: dict[str, Fate] = {}
    for evidence in sorted(best, key=lambda evidence: evidence.distance):
        commit = evidence.commit
        fate = Fate() if any(commit.hash in known.turns for known in fates.values()) else history.of(commit)
        if fate.turns and (speaks_of_fixing(commit) or chances[commit.hash] >= chances.get(fate.turns[0], 0.0)):
            fates[commit.hash] = fate
    return fates


def _distance_reason(evidence: Evidence, stretch: Stretch) -> str:
    if stretch.offset is None:
        return "has common words of the report"
    return f"is commit {evidence.distance} after the reported revision"
