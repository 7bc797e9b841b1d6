"""Chooses the next revision to build: the one expected to tell the most."""

from collections.abc import Mapping, Set
from itertools import pairwise
from math import log2

from bot.investigate.graph import Graph
from bot.investigate.trials import Side

# The part of the probability that is spread evenly, at least. A wrong prior costs about log2(1 / FLAT_SHARE) builds.
FLAT_SHARE = 0.2
# The chance that a revision can be judged when its nearest probed neighbours both could not.
SLIM_CHANCE = 0.03


def blend(prior: Mapping[str, float], revisions: Set[str]) -> dict[str, float]:
    """The probability that each revision is the boundary."""
    guessed = {revision: chance for revision, chance in prior.items() if revision in revisions and chance > 0}
    total = sum(guessed.values())
    scale = (1 - FLAT_SHARE) / max(total, 1.0)
    flat = (1 - scale * total) / len(revisions)
    return {revision: flat + scale * guessed.get(revision, 0.0) for revision in revisions}


def chances_of_judging(line: list[str], sides: Mapping[str, Side]) -> dict[str, float]:
    """For each unprobed revision. Broken builds come in stretches, so it is taken from its probed neighbours."""
    known = [
        (place, SLIM_CHANCE if sides[revision] is Side.UNJUDGED else 1.0)
        for place, revision in enumerate(line)
        if revision in sides
    ]
    return {
        line[place]: left_chance + (right_chance - left_chance) * (place - left) / (right - left)
        for (left, left_chance), (right, right_chance) in pairwise([(-1, 1.0), *known, (len(line), 1.0)])
        for place in range(left + 1, right)
    }


def best_split(graph: Graph, weights: Mapping[str, float], chances: Mapping[str, float]) -> str:
    """`weights` covers the revisions that may still be the boundary, `chances` those that may be probed."""
    held, total = graph.weight_held(weights), sum(weights.values())
    return max(chances, key=lambda revision: chances[revision] * _entropy(held[revision] / total))


def _entropy(share: float) -> float:
    return -sum(part * log2(part) for part in (share, 1 - share) if part > 0)
