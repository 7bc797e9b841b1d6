"""Holds each commit of a stretch against a report's clues."""

import heapq
import re
from collections import Counter
from dataclasses import dataclass
from math import log

from bot.git.repository import pull_request_in
from bot.history.clues import Clues
from bot.history.commit_range import CommitRange
from bot.history.commits import Commit
from bot.history.diffs import Diff
from bot.history.index import Index
from bot.history.submodules import move_of
from bot.history.trail import Touch, Trail

NEAR = 800  # the nearest commits all have their diffs read
FAR = 200  # and so do this many others, picked by subject, paths and citations


@dataclass(frozen=True)
class Evidence:
    commit: Commit
    distance: int
    lines: int
    shared: dict[str, set[str]]  # the report's terms, by the part of the commit that has them
    sizes: dict[str, int]  # how many terms each part has in all
    touches: list[Touch]
    moves_submodule: bool
    cites: str | None  # how its message speaks of the issue: "fixes" or "mentions"
    is_named: bool  # the thread calls it a fix


@dataclass(frozen=True)
class Survey:
    clues: Clues
    commits: list[Commit]  # the whole stretch
    evidence: list[Evidence]
    rarity: dict[str, float]  # for each term of the report: 0 if all commits have it, 1 if one does


def survey(index: Index, stretch: CommitRange, clues: Clues, repo: str | None) -> Survey:
    commits = index.commits(stretch.commits)
    terms = clues.title_terms | clues.body_terms
    near = [*commits[:NEAR], *index.commits(stretch.background)]
    diffs = {diff.hash: diff for diff in index.diffs(near)}
    shared = {commit.hash: _shared(terms, commit, diffs[commit.hash]) for commit in near}
    counts = Counter(term for parts in shared.values() for term in set().union(*parts.values()))
    rarity = {term: log((len(near) + 2) / max(counts[term], 1)) / log(len(near) + 2) for term in terms}

    trail = Trail(clues.sites, commits)
    citations = {commit.hash: _citation(commit, clues.number, repo) for commit in commits} if clues.number else {}

    def promise(place: int) -> float:
        commit = commits[place]
        in_subject = sum(rarity[term] for term in terms.intersection(commit.subject_terms.split()))
        in_paths = sum(rarity[term] for term in clues.title_terms.intersection(commit.path_terms.split()))
        at_sites = sum(site.weight for site, _ in trail.sites_in(commit))
        sure = citations.get(commit.hash) or _is_named(commit, clues)
        return 100 if sure else in_subject + (in_paths + 2 * at_sites) / log(commit.files + 2)

    places = [*range(min(NEAR, len(commits))), *sorted(heapq.nlargest(FAR, range(NEAR, len(commits)), key=promise))]
    diffs |= {diff.hash: diff for diff in index.diffs([commits[place] for place in places[NEAR:]])}
    evidence = []
    for place in places:
        commit = commits[place]
        diff = diffs[commit.hash]
        evidence.append(
            Evidence(
                commit,
                distance=len(commits) if stretch.offset is None else stretch.offset + place + 1,
                lines=diff.lines,
                shared=shared.get(commit.hash) or _shared(terms, commit, diff),
                sizes={part: text.count(" ") + 1 for part, text in _parts(commit, diff).items()},
                touches=trail.follow(commit, diff),
                moves_submodule=bool(move_of(commit, clues.submodule)),
                cites=citations.get(commit.hash),
                is_named=_is_named(commit, clues),
            )
        )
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


def _citation(commit: Commit, number: int, repo: str | None) -> str | None:
    message = f"{commit.subject}\n{commit.body}"
    if str(number) not in message:
        return None
    name = re.escape(repo.partition("/")[2]) if repo else r"[\w.-]+"
    issue = rf"(?:(?<![\w/])(?:#|GH-|gh-)|[\w.-]+/{name}#|https?://\S+/{name}/issues/){number}\b"
    if re.search(rf"(?i)\b(?:fix(?:e[sd]|ing)?|close[sd]?|resolve[sd]?)\b[^.\n]{{0,40}}?{issue}", message):
        return "fixes"
    return "mentions" if re.search(issue, message) else None


def _is_named(commit: Commit, clues: Clues) -> bool:
    """By its pull request, its hash, or the hash of an upstream commit that it brings into a submodule."""
    if not clues.named_fixes:
        return False
    upstream = f"{commit.subject} {commit.body}" if commit.submodules else ""
    return str(pull_request_in(commit.subject)) in clues.named_fixes or any(
        commit.hash.startswith(name) or name in upstream for name in clues.named_fixes if len(name) >= 7
    )
