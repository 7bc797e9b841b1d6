"""Chooses the next revision to build: the one expected to tell the most."""

from collections.abc import Callable, Mapping, Set
from itertools import pairwise
from math import log2

from bot.investigate.graph import Graph
from bot.investigate.sides import Side

# The part of the probability that is spread evenly, at least. A wrong prior costs about log2(1 / FLAT_SHARE) builds.
FLAT_SHARE = 0.2
# The chance that a revision can be judged when its nearest probed neighbours both could not.
SLIM_CHANCE = 0.03
MAX_PRICED = 48


def blend(prior: Mapping[str, float], revisions: Set[str]) -> dict[str, float]:
    """Give each revision its probability of being the boundary, from a guess and an even share."""
    guessed = {revision: prior[revision] for revision in prior if revision in revisions}
    total = sum(guessed.values())
    scale = (1 - FLAT_SHARE) / max(total, 1.0)
    flat = (1 - scale * total) / len(revisions)
    return {revision: flat + scale * guessed.get(revision, 0.0) for revision in revisions}


def chances_of_judging(line: list[str], sides: Mapping[str, Side]) -> dict[str, float]:
    """Estimate the chance that each unprobed revision can be judged.

    Broken builds come in stretches, so it is interpolated between the revision's probed neighbours.
    """
    known = [(-1, 1.0)]
    for place, revision in enumerate(line):
        if revision in sides:
            known.append((place, SLIM_CHANCE if sides[revision] is Side.UNJUDGED else 1.0))
    known.append((len(line), 1.0))

    chances = {}
    for (left, left_chance), (right, right_chance) in pairwise(known):
        for place in range(left + 1, right):
            chances[line[place]] = left_chance + (right_chance - left_chance) * (place - left) / (right - left)
    return chances


def best_split(
    graph: Graph, weights: Mapping[str, float], chances: Mapping[str, float], cost: Callable[[str], float] | None = None
) -> str:
    """Choose the revision that tells the most for its cost.

    `weights` covers the revisions that may still be the boundary, and `chances` those that may be probed.
    """
    held, total = graph.weight_held(weights), sum(weights.values())

    information = {revision: chance * _entropy(held[revision] / total) for revision, chance in chances.items()}
    best = max(information, key=information.__getitem__)
    if cost is None:
        return best
    # Asking for a cost takes time too, so of many revisions only an even sample is priced.
    priced = [best, *list(information)[:: len(information) // MAX_PRICED + 1]]
    return max(priced, key=lambda revision: information[revision] / cost(revision))


def _entropy(share: float) -> float:
    return -sum(part * log2(part) for part in (share, 1 - share) if part > 0)
