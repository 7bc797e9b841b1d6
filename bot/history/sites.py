"""The places in the repository that a report points to, followed through renames and shifts of their lines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.git.changes import Edit
from bot.git.paths import matching_paths, parts_of
from bot.history.index import Commit, Diff
from bot.history.terms import RULES, terms_of
from bot.model.crash import Crash, Frame
from bot.report.crash.noise import is_noise
from bot.report.crash.symbols import name_parts

MAX_FRAMES = 12
MAX_FRAMES_READ = 200
MAX_NAMED_FILES = 8
MAX_NAMESAKES = 3  # a name that fits more files than this points nowhere
WEIGHT_IN_A_LOG = 0.5
NEARBY_LINES = 15
SAME_FUNCTION_LINES = 60
HALF_STRENGTH_LINES = 10  # a change this far from the line counts half as much as one to it

_PathsByName = Mapping[str, list[str]]


@dataclass(frozen=True)
class Site:
    """A frame of the trace, or a file that the report names."""

    frame: Frame
    path: str | None  # None where the trace names only a function
    line: int | None
    weight: float  # 1 for the blamed frame, less further out
    in_trace: bool = True

    @property
    def function(self) -> str | None:
        """Return the function's name as a definition spells it, without its scopes."""
        return name_parts(self.frame.function)[-1] if self.frame.function else None

    @property
    def owner(self) -> str:
        """Return the function's class, going by its capital letter. It is empty if there is none."""
        scope = "".join(name_parts(self.frame.function or "")[-2:-1])
        return scope if scope[:1].isupper() else ""


@dataclass(frozen=True)
class SiteChange:
    """A commit's change to a site."""

    site: Site
    path: str
    in_function: bool
    lines_away: int | None

    @property
    def is_near(self) -> bool:
        """Tell whether it changes the site's line, or one near it."""
        return self.lines_away is not None and self.lines_away <= NEARBY_LINES

    @property
    def strength(self) -> float:
        """Weigh the change up to 1, in equal parts for the file, the function and the line."""
        closeness = 0.0
        if self.lines_away is not None:
            closeness = HALF_STRENGTH_LINES / (HALF_STRENGTH_LINES + self.lines_away)
        parts = (1, self.in_function, closeness)
        return self.site.weight * sum(parts) / len(parts)


def sites_of(crashes: Sequence[Crash], prose: str, paths: Sequence[str]) -> list[Site]:
    """List the frames that may be the project's own, innermost first, and then the files that the prose names."""
    by_name = _by_name(paths)
    in_traces = [site for crash in crashes for site in _sites_in_trace(crash, by_name)]
    return in_traces + list(_sites_in_prose(prose, by_name))[:MAX_NAMED_FILES]


def sites_in_log(log: str, paths: Sequence[str]) -> list[Site]:
    """List the last few lines of source that a log names. Which of them is to blame is not known."""
    with_lines = [site for site in _sites_in_prose(log, _by_name(paths)) if site.line]
    return [replace(site, weight=site.weight * WEIGHT_IN_A_LOG) for site in with_lines[-MAX_NAMED_FILES:]]


def submodule_of(crash: Crash, submodules: Sequence[str]) -> str | None:
    """Name the submodule that holds the blamed file. It may have been built under another parent folder."""
    if crash.top_frame is None or not crash.top_frame.file:
        return None
    folders = {folder.replace("_", "-") for folder in parts_of(crash.top_frame.file)[:-1]}
    return next((path for path in submodules if path.rpartition("/")[2].replace("_", "-") in folders), None)


def upstream_of(commit: Commit, submodule: str | None, upstreams: Mapping[str, str]) -> str | None:
    """Return the path of the page that compares a submodule's old and new hash, in its own repository."""
    move = commit.move_of(submodule)
    for path, repo in upstreams.items():
        if move and path.strip("/") == submodule:
            return f"{repo}/compare/{move[0]}...{move[1]}"
    return None


class SiteTracker:
    """Follows sites through commits that lead away from their revision: to newer ones or, `backwards`, to older."""

    def __init__(self, sites: Sequence[Site], commits: Iterable[Commit], *, backwards: bool = False) -> None:
        self._backwards = backwards
        self._lines = {site: site.line for site in sites}
        self._by_path: dict[str, list[Site]] = {}  # under each name that the file has had
        for site in self._lines:
            if site.path:
                self._by_path.setdefault(site.path, []).append(site)
        for commit in commits:
            if commit.renames and any(path in commit.renames for path in self._by_path):
                self._follow_renames(commit)

    def sites_in(self, commit: Commit) -> list[tuple[Site, str]]:
        """List each site in a file that the commit changes, with the file's path at that time."""
        paths = [path for path in commit.paths.split("\n") if path in self._by_path]
        return [(site, path) for path in paths for site in self._by_path[path]]

    def follow(self, commit: Commit, diff: Diff) -> list[SiteChange]:
        """List what a commit does to the sites, strongest first. Call it in the order of the commits."""
        placed = self.sites_in(commit)
        without_file = [site for site in self._lines if not site.path]
        unplaced = [site for site in without_file if f'"{site.function}"' in diff.edits]
        if not placed and not unplaced:
            return []
        edits_by_path = diff.edits_by_path()
        changes = []
        for site, path in placed:
            edits = edits_by_path.get(path, [])
            is_only_renamed = not edits and f"\t{path}\n" in commit.renames
            if not is_only_renamed:
                changes.append(self._change_in_file(site, path, edits, commit, diff))
        for site in unplaced:
            paths = [path for path, edits in edits_by_path.items() if _changes_function(site, None, path, edits, diff)]
            changes += [SiteChange(site, path, True, None) for path in paths[:1]]
        return sorted(changes, key=lambda change: -change.strength)

    def _follow_renames(self, commit: Commit) -> None:
        for rename in commit.renames.splitlines():
            known, other = rename.split("\t")
            if self._backwards:
                known, other = other, known
            if known in self._by_path:
                self._by_path.setdefault(other, self._by_path[known])

    def _change_in_file(self, site: Site, path: str, edits: list[Edit], commit: Commit, diff: Diff) -> SiteChange:
        """Measure a change against the site's line, and then move that line past the edits above it."""
        line, lines_away = self._lines[site], None
        if self._backwards:
            edits = _undone(edits)
        if line:
            lines_away = min((_lines_between(edit, line) for edit in edits), default=None)
        if line and not commit.is_merge:
            above = [edit for edit in edits if edit.line + edit.removed <= line]
            self._lines[site] = line + sum(edit.added - edit.removed for edit in above)
        return SiteChange(site, path, _changes_function(site, line, path, edits, diff), lines_away)


def _by_name(paths: Sequence[str]) -> _PathsByName:
    by_name = defaultdict(list)
    for path in paths:
        by_name[path.rpartition("/")[2]].append(path)
    return by_name


def _own_paths(printed: str, by_name: _PathsByName) -> list[str]:
    return matching_paths(printed, by_name.get("".join(parts_of(printed)[-1:]), ()))


def _sites_in_trace(crash: Crash, by_name: _PathsByName) -> Iterator[Site]:
    depth = 0
    for frame in _blamable_frames(crash):
        own = _own_paths(frame.file or "", by_name)
        may_be_own = bool(own) or not frame.file or frame.file.startswith("<")
        if 0 < len(own) <= MAX_NAMESAKES:
            yield from (Site(frame, path, frame.line, 1 / (1 + depth) / len(own)) for path in own)
        elif frame.function and may_be_own:
            yield Site(frame, None, None, 1 / (1 + depth))
        else:
            continue
        depth += 1
        if depth == MAX_FRAMES:
            return


def _sites_in_prose(prose: str, by_name: _PathsByName) -> Iterator[Site]:
    for printed, line in dict.fromkeys(RULES["named_file"].findall(prose)):
        own = _own_paths(printed, by_name)
        if len(own) <= MAX_NAMESAKES:
            for path in own:
                yield Site(Frame(file=printed), path, int(line) if line else None, 1 / len(own), in_trace=False)


def _blamable_frames(crash: Crash) -> list[Frame]:
    """List the frames from the blamed one outwards, without support code and repeats."""
    start = crash.frames.index(crash.top_frame) if crash.top_frame in crash.frames else 0
    callers = [frame for frame in crash.frames[start : start + MAX_FRAMES_READ] if not is_noise(frame)]
    return list(dict.fromkeys(filter(None, [crash.top_frame, *callers])))


def _changes_function(site: Site, line: int | None, path: str, edits: list[Edit], diff: Diff) -> bool:
    """Many classes have a method of one name, so the edit must be near the line, or show the class."""
    inside = [edit for edit in edits if edit.function == site.function]
    if not inside:
        return False
    if line and any(_lines_between(edit, line) <= SAME_FUNCTION_LINES for edit in inside):
        return True
    return terms_of(site.owner) <= terms_of(path).union(diff.context_terms.split(), diff.changed_terms.split())


def _undone(edits: list[Edit]) -> list[Edit]:
    undone, shift = [], 0
    for line, removed, added, function in edits:
        undone.append(Edit(max(line, 1) + shift, added, removed, function))
        shift += added - removed
    return undone


def _lines_between(edit: Edit, line: int) -> int:
    return max(edit.line - line, line - (edit.line + max(edit.removed - 1, 0)), 0)
