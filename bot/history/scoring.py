"""Turns evidence into probabilities: a linear score for each commit, and a softmax that includes "no fix yet"."""

import re
from collections.abc import Mapping
from math import exp, log, sqrt

from bot.history.commits import Commit
from bot.history.diffs import is_test
from bot.history.evidence import Evidence, Survey

# Fitted by `python -m benchmarks.fixes`.
WEIGHTS = {
    "subject": 4.16,
    "anywhere": 7.22,
    "code": 3.95,
    "tests": 3.15,
    "site": 3.42,
    "distance": -1.55,
    "size": -0.56,
    "fix words": 1.63,
    "source": 2.84,
    "no fix": 6.86,
}
# Set by judgement: the pairs used for fitting hold too few of these, and no issue numbers.
CITATIONS = {"fixes": 8.0, "mentions": 3.0, None: 0.0}
NAMED_IN_THREAD = 11.0
MOVES_SUBMODULE = 2.0

CONFIDENT = 0.6

_FIX_WORDS = re.compile(
    r"\b(?:(?:bug|hot)?fix\w*|bug|avoid\w*|prevent\w*|handl\w+|guard\w*|work ?around|correct\w*|ensure|reject\w*"
    r"|don.t|do not|revert\w*|cherry.?pick\w*)\b",
    re.IGNORECASE,
)
_NO_SOURCE = re.compile(
    r"(?:^|/)(?:\.|docs?/|BUILD|Makefile|Dockerfile|Jenkinsfile|LICENSE)"
    r"|\.(?:md|rst|txt|ya?ml|json|toml|cfg|ini|lock|cmake|bazel|bzl|sh|ipynb|html|png|svg)$"
)


def speaks_of_fixing(commit: Commit) -> bool:
    return bool(_FIX_WORDS.search(commit.title))


def probabilities(survey: Survey, *, is_fixed: bool, weights: Mapping[str, float] = WEIGHTS) -> dict[str, float]:
    """Unless the fix is known to be among the commits, some probability is left for there being none."""
    scores = {
        evidence.commit.hash: set_score(evidence) + sum(weights[name] * value for name, value in values.items())
        for evidence, values in zip(survey.evidence, features(survey), strict=True)
    }
    top = max(scores.values(), default=0.0)
    total = sum(exp(score - top) for score in scores.values()) + (0 if is_fixed else exp(weights["no fix"] - top))
    return {commit: exp(score - top) / total for commit, score in scores.items()}


def set_score(evidence: Evidence) -> float:
    """The part of a score whose weights are not fitted."""
    return CITATIONS[evidence.cites] + NAMED_IN_THREAD * evidence.is_named + MOVES_SUBMODULE * evidence.moves_submodule


def features(survey: Survey) -> list[dict[str, float]]:
    worth = {term: rarity**2 for term, rarity in survey.rarity.items()}
    halves = [
        (terms, sqrt(1 + sum(worth[term] for term in terms)))
        for terms in (survey.clues.title_terms, survey.clues.body_terms)
    ]

    def likeness(evidence: Evidence, *parts: str) -> float:
        """Much as a cosine, for the title and for the body. The root keeps one long name from deciding alone."""
        shared = set().union(*(evidence.shared[part] for part in parts))
        length = sqrt(1 + sum(evidence.sizes[part] for part in parts) / 20)
        return sum(sqrt(sum(worth[term] for term in shared & terms) / norm / length) for terms, norm in halves)

    return [
        {
            "subject": likeness(evidence, "subject"),
            "anywhere": likeness(evidence, *evidence.shared),
            "code": likeness(evidence, "changed", "context"),
            "tests": likeness(evidence, "tests"),
            **_plain_features(evidence),
        }
        for evidence in survey.evidence
    ]


def _plain_features(evidence: Evidence) -> dict[str, float]:
    commit, touches = evidence.commit, evidence.touches
    lines = evidence.lines or 10 * commit.files  # a guess, where the diff was not read
    moved = {move.partition("\t")[0] for move in commit.submodules.splitlines()}
    source = (path for path in commit.paths.split("\n") if path and path not in moved)
    return {
        "site": max((touch.strength for touch in touches), default=0.0),
        "distance": log(1 + evidence.distance / 20),
        "size": log(1 + commit.files) + log(1 + lines / 10) / 2,
        "fix words": speaks_of_fixing(commit),
        "source": evidence.moves_submodule or any(not is_test(p) and not _NO_SOURCE.search(p) for p in source),
    }
