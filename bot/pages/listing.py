"""What a page shows of many issues together: counts, common causes, duplicates and crowded places."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.pages.causes import Cause
from bot.pages.summary import Group, Summary
from bot.signature.duplicate_index import group_duplicates
from bot.signature.signatures import Signature

MAX_PLACES = 8
MAX_TITLE_CHARACTERS = 80

_ADVICE = {
    Group.FIXED: "a later revision passes: can be closed",
    Group.GONE: "ends in an ordinary error now",
    Group.CRASHES: "on the newest revision",
    Group.REPRODUCED: "the newest gave no clear result",
    Group.DIFFERENT: "than the report says",
    Group.NOT_REPRODUCED: "passes where it was reported",
    Group.UNSETTLED: "not on the reporter's own build",
    Group.NEEDS_INFO: "no repro, or part of one",
    Group.WAITING: "running, or in the queue",
    Group.NOT_RUN: "no fitting build, or an error",
    Group.NO_CRASH: "left alone",
}


class Entry(NamedTuple):
    """One issue on the page."""

    key: str
    summary: Summary
    evidence: str = ""  # its comment, if that is shown in place
    link: str | None = None  # to its own page, if it has one
    follows: bool = False  # it is shown under another with the same signature


class _Name(NamedTuple):
    issue: str
    place: str


@dataclass
class Listing:
    """Counts summaries as they are added, and keeps little of each, so that a long sweep takes little memory."""

    groups: Counter[Group] = field(default_factory=Counter)
    regressions: int = 0
    causes: Counter[Cause] = field(default_factory=Counter)
    _files: Counter[str] = field(default_factory=Counter)
    _functions: Counter[str] = field(default_factory=Counter)
    _signatures: dict[str, Signature] = field(default_factory=dict)
    _order: dict[str, tuple[int, int, str]] = field(default_factory=dict)
    names: dict[str, _Name] = field(default_factory=dict)

    def add(self, key: str, summary: Summary) -> None:
        """Count one issue."""
        group = Group[summary.group]
        self.groups[group] += 1
        self.regressions += summary.is_regression
        self.causes.update(filter(None, [summary.cause]))
        self._files.update(filter(None, [summary.file]))
        self._functions.update(filter(None, [summary.function]))
        digits = len(summary.name) if summary.url else 0  # so that #9 comes before #10
        self._order[key] = (list(Group).index(group), digits, summary.name)
        if summary.signature:
            self._signatures[key] = Signature.loads(summary.signature)
            place = summary.function or summary.file or summary.title[:MAX_TITLE_CHARACTERS]
            self.names[key] = _Name(summary.name, place)

    def keys_in_order(self) -> list[str]:
        """List the issues by group, and then by name."""
        return sorted(self._order, key=self._order.__getitem__)

    def duplicate_sets(self) -> list[list[str]]:
        """List the sets of issues that have the same signature, the largest first."""
        return sorted(group_duplicates(self._signatures), key=len, reverse=True)

    def tiles(self) -> Iterator[tuple[Group, int, str]]:
        """Yield each group that occurs, with its count and a word of advice."""
        for group in Group:
            if self.groups[group]:
                yield group, self.groups[group], _ADVICE[group]

    def crowded_places(self) -> dict[str, list[tuple[str, int]]]:
        """List the files and the functions in which more than one issue crashes."""
        crowded = {}
        for kind, counter in (("file", self._files), ("function", self._functions)):
            places = [(place, count) for place, count in counter.most_common(MAX_PLACES) if count > 1]
            if places:
                crowded[kind] = places
        return crowded
