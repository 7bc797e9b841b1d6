"""Finds whether a commit was reverted, and whether it landed again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.git.repository import pull_request_in
from bot.history.commit_range import bare_subject
from bot.history.index import Commit
from bot.history.terms import RULES

_SHORT_HASH = 7
_MIN_UNQUOTED_TITLE = 20  # characters; a shorter one may end another subject by chance
_COMPARED_FIRST = 8  # characters of two subjects, before the slower comparison of the whole


@dataclass(frozen=True)
class Reverts:
    """The commits that took a change out and put it back, by turns."""

    turns: tuple[str, ...] = ()

    @property
    def reverted_by(self) -> str | None:
        """Name the last commit that took it out."""
        return self.turns[::2][-1] if self.turns else None

    @property
    def relanded_by(self) -> str | None:
        """Name the commit that put it back, unless it was taken out again."""
        if self.turns and len(self.turns) % 2 == 0:
            return self.turns[-1]
        return None


class RevertFinder:
    """Looks through a list of commits, oldest first."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        self._commits = commits
        self._places = {commit.hash: place for place, commit in enumerate(commits)}
        self._about_others = list(filter(_is_about_another, commits))

    def reverts_of(self, commit: Commit) -> Reverts:
        """Follow a commit through all its reverts and returns."""
        turns = []
        landed: Commit | None = commit
        while landed and (revert := self._revert_of(landed)):
            turns.append(revert.hash)
            landed = self._return_of(commit, revert)
            if landed:
                turns.append(landed.hash)
        return Reverts(tuple(turns))

    def _revert_of(self, commit: Commit) -> Commit | None:
        for later in self._after(commit, self._about_others):
            if _reverts_hash(later, commit):
                return later
            if not RULES["lands_again"].search(later.subject) and _names(later, commit):
                return later
        return None

    def _return_of(self, original: Commit, revert: Commit) -> Commit | None:
        for later in self._after(revert, self._commits):
            if not later.is_merge and (_reverts_hash(later, revert) or _lands_again(later, original)):
                return later
        return None

    def _after(self, commit: Commit, others: Sequence[Commit]) -> list[Commit]:
        return [other for other in others if self._places[other.hash] > self._places[commit.hash]]


def _is_about_another(commit: Commit) -> bool:
    if commit.is_merge:
        return False
    return "This reverts" in commit.body or RULES["about_another_commit"].search(commit.subject) is not None


def _lands_again(later: Commit, original: Commit) -> bool:
    starts_alike = later.subject[:_COMPARED_FIRST] == original.subject[:_COMPARED_FIRST]
    if starts_alike and bare_subject(later.subject) == bare_subject(original.subject):
        return True
    if not RULES["lands_again"].search(later.subject):
        return False
    return _names(later, original) or original.hash[:_SHORT_HASH] in later.body


def _reverts_hash(later: Commit, commit: Commit) -> bool:
    short = commit.hash[:_SHORT_HASH]
    return short in later.body and bool(re.search(rf"(?i)\breverts\s+(?:commits?\s+)?\S*{short}", later.body))


def _names(later: Commit, commit: Commit) -> bool:
    """Tell whether a later commit names this one by its title, its hash or its pull request."""
    title, later_title = bare_subject(commit.subject), bare_subject(later.subject)
    if f'"{title}"' in later_title or commit.hash[:_SHORT_HASH] in later.subject:
        return True
    if len(title) > _MIN_UNQUOTED_TITLE and later_title.endswith(title):
        return True
    number = pull_request_in(commit.subject)
    if number is None:
        return False
    link = rf"(?:#|/pull/){number}\b"
    return bool(
        re.search(link, later.subject) or re.search(rf"(?im)^(?:this )?re(?:verts?|lands?) \S*{link}", later.body)
    )
