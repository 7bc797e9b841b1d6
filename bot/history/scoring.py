"""Turns evidence into probabilities: a linear score for each commit, and a softmax that includes "no fix yet"."""

from collections.abc import Mapping, Sequence
from math import exp, log, sqrt
from statistics import NormalDist

from bot.history.evidence import Evidence, Survey
from bot.history.index import Commit, is_source
from bot.history.terms import RULES

# Fitted by `python -m benchmarks.fixes`.
WEIGHTS = {
    "subject": 2.78,
    "tests": 6.88,
    "stands out": 0.67,
    "code": 3.45,
    "site": 3.11,
    "distance": -1.61,
    "size": -0.64,
    "fix words": 1.04,
    "source": 4.79,
    "no fix": 6.95,
}
# Set by judgement: the pairs used for fitting hold too few of these, and no issue numbers.
CITATIONS = {"fixes": 8.0, "mentions": 3.0, None: 0.0}
NAMED_IN_THREAD = 11.0
MOVES_SUBMODULE = 2.0

CONFIDENT = 0.65

# The scales on which sizes and distances begin to count.
_TYPICAL_TERMS = 20
_TYPICAL_DISTANCE = 20
_TYPICAL_LINES = 10  # of one file's change
# The spread of the overall likeness over the commits of a range, in the median pair.
_TYPICAL_LIKENESS = NormalDist(0.14, 0.1)
_TYPICAL_COMMITS = 50


def speaks_of_fixing(commit: Commit) -> bool:
    """Tell whether a commit's title is worded as a fix."""
    return RULES["fix_word"].search(commit.title) is not None


def changes_source(evidence: Evidence) -> bool:
    """Tell whether a commit changes more than tests, docs, build files and submodules other than the crashing one."""
    commit = evidence.commit
    submodules = {move.partition("\t")[0] for move in commit.submodules.splitlines()}
    paths = set(commit.paths.split("\n")) - submodules - {""}
    return evidence.moves_submodule or any(map(is_source, paths))


def probabilities(survey: Survey, *, is_fixed: bool, weights: Mapping[str, float] = WEIGHTS) -> dict[str, float]:
    """Give each commit its probability. Unless the fix is known to be among them, some is left for there being none."""
    scores = {
        evidence.commit.hash: set_score(evidence) + sum(weights[name] * value for name, value in values.items())
        for evidence, values in zip(survey.evidence, features(survey), strict=True)
    }
    top = max(scores.values(), default=0.0)
    total = sum(exp(score - top) for score in scores.values())
    if not is_fixed:
        total += exp(weights["no fix"] - top)
    return {commit: exp(score - top) / total for commit, score in scores.items()}


def set_score(evidence: Evidence) -> float:
    """Return the part of a score whose weights are not fitted."""
    return CITATIONS[evidence.cites] + NAMED_IN_THREAD * evidence.is_named + MOVES_SUBMODULE * evidence.moves_submodule


def features(survey: Survey) -> list[dict[str, float]]:
    """Return the features of each commit in the survey, by the names of their weights."""
    worth = {term: rarity**2 for term, rarity in survey.rarity.items()}
    halves = [
        (terms, sqrt(1 + sum(worth[term] for term in terms)))
        for terms in (survey.clues.title_terms, survey.clues.body_terms)
    ]

    def likeness(evidence: Evidence, *parts: str) -> float:
        """Add up a cosine for the title and one for the body. The root keeps one long name from deciding alone."""
        shared = evidence.shared_in(*parts)
        length = sqrt(1 + sum(evidence.sizes[part] for part in parts) / _TYPICAL_TERMS)
        return sum(sqrt(sum(worth[term] for term in shared & terms) / norm / length) for terms, norm in halves)

    overall = [likeness(evidence, *evidence.shared) for evidence in survey.evidence]
    return [
        {
            "subject": likeness(evidence, "subject"),
            "stands out": stands_out,
            "code": likeness(evidence, "changed", "context"),
            "tests": likeness(evidence, "tests"),
            **_plain_features(evidence),
        }
        for evidence, stands_out in zip(survey.evidence, _standing_out(overall), strict=True)
    ]


def _standing_out(values: Sequence[float]) -> list[float]:
    """Say by how many standard deviations each likeness exceeds the mean.

    A long report resembles every commit a little, and a terse one hardly any, so a likeness means little by itself.
    A short range says little of what is usual, so some commits of a typical range are counted in with it.
    """
    count = len(values) + _TYPICAL_COMMITS
    mean = (sum(values) + _TYPICAL_COMMITS * _TYPICAL_LIKENESS.mean) / count
    squares = sum((value - mean) ** 2 for value in values) + _TYPICAL_COMMITS * _TYPICAL_LIKENESS.variance
    deviation = sqrt(squares / count)
    return [(value - mean) / deviation for value in values]


def _plain_features(evidence: Evidence) -> dict[str, float]:
    commit = evidence.commit
    lines = evidence.lines or _TYPICAL_LINES * commit.files  # a guess, where the diff was not read
    return {
        "site": max((touch.strength for touch in evidence.touches), default=0.0),
        "distance": log(1 + evidence.distance / _TYPICAL_DISTANCE),
        "size": log(1 + commit.files) + log(1 + lines / _TYPICAL_LINES) / 2,
        "fix words": speaks_of_fixing(commit),
        "source": changes_source(evidence),
    }
