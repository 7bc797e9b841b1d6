"""Puts a survey's commits in order, and decides which are likely enough to show."""

from collections.abc import Mapping
from typing import NamedTuple

from bot.history.commit_range import CommitRange
from bot.history.evidence import Evidence, Survey
from bot.history.reasons import is_pointed
from bot.history.reverts import Fate, Fates
from bot.history.scoring import CONFIDENT, speaks_of_fixing

MAX_TRACED = 10  # candidates whose reverts are looked up


class Ranked(NamedTuple):
    evidence: Evidence
    confident: bool
    fate: Fate


def rank(found: Survey, stretch: CommitRange, chances: Mapping[str, float]) -> list[Ranked]:
    """Likeliest first."""
    ordered = sorted(found.evidence, key=lambda evidence: -chances[evidence.commit.hash])
    fates = _fates(found, stretch, ordered[:MAX_TRACED], chances)
    # A revert and a second landing resemble the report as the fix does, and would split its probability.
    together = dict(chances)
    for original, fate in fates.items():
        for turn in fate.turns:
            together[original] += together.get(turn, 0.0)
            together[turn] = 0.0
    ordered.sort(key=lambda evidence: -together[evidence.commit.hash])

    def is_confident(evidence: Evidence) -> bool:
        # Where the report can't be placed in history, a commit that resembles it may as well be older than it.
        is_later = stretch.offset is not None or evidence.is_named or evidence.cites == "fixes"
        return together[evidence.commit.hash] >= CONFIDENT and is_later and is_pointed(evidence, found)

    return [Ranked(evidence, is_confident(evidence), fates.get(evidence.commit.hash, Fate())) for evidence in ordered]


def _fates(found: Survey, stretch: CommitRange, best: list[Evidence], chances: Mapping[str, float]) -> dict[str, Fate]:
    """Leaves out a commit whose revert is the likelier fix, unless it calls itself one: it may be the cause."""
    history = Fates(found.commits if stretch.offset is not None else found.commits[::-1])
    fates: dict[str, Fate] = {}
    for evidence in sorted(best, key=lambda evidence: evidence.distance):
        commit = evidence.commit
        fate = Fate() if any(commit.hash in known.turns for known in fates.values()) else history.of(commit)
        if fate.turns and (speaks_of_fixing(commit) or chances[commit.hash] >= chances.get(fate.turns[0], 0.0)):
            fates[commit.hash] = fate
    return fates
