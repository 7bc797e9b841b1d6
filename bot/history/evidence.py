"""Holds each commit of a range against a report's clues."""

import heapq
import re
from collections import Counter
from dataclasses import dataclass
from math import log
from typing import Literal

from bot.git.repository import pull_request_in
from bot.history.clues import Clues
from bot.history.commit_range import CommitRange
from bot.history.index import Commit, Diff, Index
from bot.history.sites import SiteChange, SiteTracker
from bot.history.terms import RULES

NEAR = 800  # the nearest commits all have their diffs read
FAR = 200  # and so do this many others, picked by subject, paths and citations

_MIN_HASH_LENGTH = 7
_SITE_WORTH = 2  # in rare terms, when a far commit is picked
_MAX_CLOSING_PHRASE = 60

Citation = Literal["fixes", "mentions"]


@dataclass(frozen=True)
class Evidence:
    """All that speaks for one commit."""

    commit: Commit
    distance: int
    lines: int
    shared: dict[str, set[str]]  # the report's terms, by the part of the commit that has them
    sizes: dict[str, int]  # how many terms each part has in all
    touches: list[SiteChange]
    moves_submodule: bool
    cites: Citation | None  # how its message speaks of the issue
    is_named: bool  # the thread calls it a fix

    def shared_in(self, *parts: str) -> set[str]:
        """Return the report's terms that any of these parts has."""
        return set().union(*(self.shared[part] for part in parts))


@dataclass(frozen=True)
class Survey:
    """The evidence for the commits of a range that are worth a look."""

    clues: Clues
    commits: list[Commit]  # the whole range
    evidence: list[Evidence]
    rarity: dict[str, float]  # for each term of the report: 0 if all commits have it, 1 if one does


def survey(index: Index, commit_range: CommitRange, clues: Clues, repo: str | None) -> Survey:
    """Read the nearest commits and the most promising far ones, and gather the evidence for each."""
    commits = index.commits(commit_range.commits)
    terms = clues.title_terms | clues.body_terms
    near = [*commits[:NEAR], *index.commits(commit_range.background)]
    diffs = {diff.hash: diff for diff in index.diffs(near)}
    shared = {commit.hash: _shared(terms, commit, diffs[commit.hash]) for commit in near}
    holders = Counter(term for parts in shared.values() for term in set().union(*parts.values()))
    rarity = {term: log((len(near) + 2) / max(holders[term], 1)) / log(len(near) + 2) for term in terms}
    tracker = SiteTracker(clues.sites, commits)

    def promise(place: int) -> float:
        """Guess, without its diff, how well a far commit will match."""
        commit = commits[place]
        if _citation(commit, clues.number, repo) or _is_named(commit, clues):
            return float("inf")
        in_subject = sum(rarity[term] for term in terms.intersection(commit.subject_terms.split()))
        in_paths = sum(rarity[term] for term in clues.title_terms.intersection(commit.path_terms.split()))
        at_sites = sum(site.weight for site, _ in tracker.sites_in(commit))
        return in_subject + (in_paths + _SITE_WORTH * at_sites) / log(commit.files + 2)

    def evidence_at(place: int) -> Evidence:
        commit = commits[place]
        diff = diffs[commit.hash]
        return Evidence(
            commit,
            distance=len(commits) if commit_range.offset is None else commit_range.offset + place + 1,
            lines=diff.lines,
            shared=shared.get(commit.hash) or _shared(terms, commit, diff),
            sizes={part: text.count(" ") + 1 for part, text in _parts(commit, diff).items()},
            touches=tracker.follow(commit, diff),
            moves_submodule=commit.move_of(clues.submodule) is not None,
            cites=_citation(commit, clues.number, repo),
            is_named=_is_named(commit, clues),
        )

    far = sorted(heapq.nlargest(FAR, range(NEAR, len(commits)), key=promise))
    diffs |= {diff.hash: diff for diff in index.diffs([commits[place] for place in far])}
    places = [*range(min(NEAR, len(commits))), *far]
    evidence = [evidence_at(place) for place in places if not commit_range.was_backported(commits[place])]
    return Survey(clues, commits, evidence, rarity)


def _parts(commit: Commit, diff: Diff) -> dict[str, str]:
    return {
        "subject": commit.subject_terms,
        "message": diff.message_terms,
        "paths": commit.path_terms,
        "changed": diff.changed_terms,
        "context": diff.context_terms,
        "tests": diff.test_terms,
    }


def _shared(terms: set[str], commit: Commit, diff: Diff) -> dict[str, set[str]]:
    return {part: terms.intersection(text.split()) for part, text in _parts(commit, diff).items()}


def _citation(commit: Commit, number: int | None, repo: str | None) -> Citation | None:
    if number is None:
        return None
    message = f"{commit.subject}\n{commit.body}"
    if str(number) not in message:
        return None
    name = re.escape(repo.partition("/")[2]) if repo else r"[\w.-]+"
    issue = re.compile(rf"(?:(?<![\w/])(?:#|GH-|gh-)|(?<![\w.-])[\w.-]+/{name}#|https?://\S+/{name}/issues/){number}\b")
    leads = [message[: found.start()][-_MAX_CLOSING_PHRASE:] for found in issue.finditer(message)]
    if any(map(RULES["closing_word"].search, leads)):
        return "fixes"
    return "mentions" if leads else None


def _is_named(commit: Commit, clues: Clues) -> bool:
    """Tell whether the thread names its pull request, its hash, or a hash that it brings into a submodule."""
    if not clues.named_fixes:
        return False
    if str(pull_request_in(commit.subject)) in clues.named_fixes:
        return True
    upstream = f"{commit.subject} {commit.body}" if commit.submodules else ""
    hashes = [name for name in clues.named_fixes if len(name) >= _MIN_HASH_LENGTH]
    return any(commit.hash.startswith(name) or name in upstream for name in hashes)
