"""Finds whether a commit was reverted, and whether it landed again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.git.repository import pull_request_in
from bot.history.commits import Commit

_ABOUT_ANOTHER = re.compile(r"\b(?:revert|re-?land|re-?appl|re-?commit|roll(?:ing)?[ -]?(?:back|forward))", re.I)
_AGAIN = re.compile(r"\b(?:re-?land|re-?appl|re-?commit|roll(?:ing)?[ -]?forward)|revert\W+revert", re.IGNORECASE)
_NUMBERS = re.compile(r"\s*\(#\d+\)")


@dataclass(frozen=True)
class Fate:
    """The commits that took a change out and put it back, by turns. The last of them has the last word."""

    turns: tuple[str, ...] = ()

    @property
    def reverted_by(self) -> str | None:
        return self.turns[::2][-1] if self.turns else None

    @property
    def relanded_by(self) -> str | None:
        return self.turns[-1] if self.turns and len(self.turns) % 2 == 0 else None


class Fates:
    def __init__(self, commits: Sequence[Commit]) -> None:
        """`commits` is oldest first."""
        self._commits = commits
        self._places = {commit.hash: place for place, commit in enumerate(commits)}
        self._markers = [
            commit
            for commit in commits
            if not commit.is_merge and (_ABOUT_ANOTHER.search(commit.subject) or "This reverts" in commit.body)
        ]

    def of(self, commit: Commit) -> Fate:
        turns = []
        landed: Commit | None = commit
        while landed and (revert := self._revert_of(landed)):
            landed = self._return_of(commit, revert)
            turns += [revert.hash, landed.hash] if landed else [revert.hash]
        return Fate(tuple(turns))

    def _revert_of(self, commit: Commit) -> Commit | None:
        for marker in self._after(commit, self._markers):
            if _reverts_hash(marker, commit) or (not _AGAIN.search(marker.subject) and _names(marker, commit)):
                return marker
        return None

    def _return_of(self, original: Commit, revert: Commit) -> Commit | None:
        for later in self._after(revert, self._commits):
            if not later.is_merge and (
                (later.subject[:8] == original.subject[:8] and _title(later) == _title(original))
                or _reverts_hash(later, revert)
                or (_AGAIN.search(later.subject) and (_names(later, original) or original.hash[:7] in later.body))
            ):
                return later
        return None

    def _after(self, commit: Commit, others: Sequence[Commit]) -> list[Commit]:
        return [other for other in others if self._places[other.hash] > self._places[commit.hash]]


def _title(commit: Commit) -> str:
    return _NUMBERS.sub("", commit.subject).strip()


def _reverts_hash(marker: Commit, commit: Commit) -> bool:
    short = commit.hash[:7]
    return short in marker.body and bool(re.search(rf"(?i)\breverts\s+(?:commits?\s+)?\S*{short}", marker.body))


def _names(marker: Commit, commit: Commit) -> bool:
    """By its title in quotes, its pull request or its hash."""
    title, number = _title(commit), pull_request_in(commit.subject)
    names = [commit.hash[:7], *([rf"(?:#|/pull/){number}\b"] if number else [])]
    return (
        f'"{title}"' in _title(marker)
        or (len(title) > 20 and _title(marker).endswith(title))
        or bool(re.search("|".join(names), marker.subject))
        or bool(number and re.search(rf"(?im)^(?:this )?re(?:verts?|lands?) \S*(?:#|/pull/){number}\b", marker.body))
    )
