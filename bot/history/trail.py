"""Follows a report's sites through history: files as they are renamed, lines as they shift."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.history.commits import Commit
from bot.history.diffs import Diff, Edit
from bot.history.sites import Site
from bot.history.words import terms_of

NEARBY_LINES = 15
SAME_FUNCTION_LINES = 60


@dataclass(frozen=True)
class Touch:
    """A commit's change to a site."""

    site: Site
    path: str
    in_function: bool
    lines_away: int | None

    @property
    def is_near(self) -> bool:
        return self.lines_away is not None and self.lines_away <= NEARBY_LINES

    @property
    def strength(self) -> float:
        """Up to 1, in equal parts for the file, the function and the line. Ten lines off counts half."""
        closeness = 0.0 if self.lines_away is None else 10 / (10 + self.lines_away)
        return self.site.weight * (1 + self.in_function + closeness) / 3


class Trail:
    """`commits` lead away from the revision at which the sites hold: to newer ones or, with `backwards`, older."""

    def __init__(self, sites: Sequence[Site], commits: Iterable[Commit], *, backwards: bool = False) -> None:
        self._backwards = backwards
        self._lines = {site: site.line for site in sites}
        self._by_path: dict[str, list[Site]] = {}  # under each name that the file has had
        for site in self._lines:
            if site.path:
                self._by_path.setdefault(site.path, []).append(site)
        for commit in commits:
            if commit.renames and any(path in commit.renames for path in self._by_path):
                for rename in commit.renames.splitlines():
                    known, other = rename.split("\t")[:: -1 if backwards else 1]
                    if known in self._by_path:
                        self._by_path.setdefault(other, self._by_path[known])

    def sites_in(self, commit: Commit) -> list[tuple[Site, str]]:
        """Each site in a file that the commit changes, with the file's path then."""
        paths = [path for path in commit.paths.split("\n") if path in self._by_path]
        return [(site, path) for path in paths for site in self._by_path[path]]

    def follow(self, commit: Commit, diff: Diff) -> list[Touch]:
        """What a commit does to the sites, strongest first. Call it in the commits' order."""
        placed = self.sites_in(commit)
        unplaced = [site for site in self._lines if not site.path and f'"{site.function}"' in diff.edits]
        edits_by_path = diff.edits_by_path() if placed or unplaced else {}
        touches = []
        for site, path in placed:
            edits, line = edits_by_path.get(path, []), self._lines[site]
            if not edits and f"\t{path}\n" in commit.renames:
                continue
            edits = _undone(edits) if self._backwards else edits
            away = min((_lines_between(edit, line) for edit in edits), default=None) if line else None
            touches.append(Touch(site, path, _changes_function(site, line, path, edits, diff), away))
            if line and not commit.is_merge:
                self._lines[site] = line + sum(e.added - e.removed for e in edits if e.line + e.removed <= line)
        for site in unplaced:
            paths = [path for path, edits in edits_by_path.items() if _changes_function(site, None, path, edits, diff)]
            touches += [Touch(site, path, True, None) for path in paths[:1]]
        return sorted(touches, key=lambda touch: -touch.strength)


def _changes_function(site: Site, line: int | None, path: str, edits: list[Edit], diff: Diff) -> bool:
    """Many classes have a method of one name, so the edit must be near the line, or show the class."""
    inside = [edit for edit in edits if edit.function == site.function]
    if not inside or (line and any(_lines_between(edit, line) <= SAME_FUNCTION_LINES for edit in inside)):
        return bool(inside)
    return terms_of(site.owner) <= terms_of(path).union(diff.context_terms.split(), diff.changed_terms.split())


def _undone(edits: list[Edit]) -> list[Edit]:
    undone, shift = [], 0
    for line, removed, added, function in edits:
        undone.append(Edit(max(line, 1) + shift, added, removed, function))
        shift += added - removed
    return undone


def _lines_between(edit: Edit, line: int) -> int:
    return max(edit.line - line, line - (edit.line + max(edit.removed - 1, 0)), 0)
