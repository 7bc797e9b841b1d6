"""Goes back through a project's history, and finds a recipe for each period that the newer one can't build."""

import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import cache

from bot.builds.inputs import is_build_file
from bot.builds.proposing.build_systems import drafts_for
from bot.builds.proposing.draft import FALLBACK_FLAGS, Draft
from bot.builds.proposing.draft_builder import Built, DraftBuilder, FailedDraftError
from bot.builds.proposing.mending import forgotten_includes
from bot.builds.proposing.run_commands import compiles_a_repro, starts
from bot.git.checkout import check_out
from bot.host.scratch import scratch_folder
from bot.model.case import Project
from bot.model.problems import UnavailableError
from config.errors import InputError
from config.schema import RepoConfig

_YEARS_BACK = (1, 2, 3, 5, 7, 10, 14)
_YEARS_BACK_IF_YOUNG = (1 / 2, 1 / 4, 1 / 12)  # only the first that exists is tried
_YEAR = timedelta(days=365)
_MAX_FRESH_DRAFTS = 3
_MAX_FAILURES_IN_A_ROW = 2


def extend_back(builder: DraftBuilder, at_head: Built, minutes: float) -> tuple[Draft, list[str]]:
    """Return HEAD's draft with the recipes that older commits need, and sentences on how far back they work.

    The first older commit is always built. No further one is begun after `minutes`.
    """
    history = _History(builder, at_head, deadline=time.monotonic() + minutes * 60)
    sentences = history.go_back()
    newest, *earlier = (_with_fallback(draft, is_cpp=builder.is_cpp()) for draft in history.periods())
    return replace(newest, earlier=tuple(earlier)), sentences


def _with_fallback(draft: Draft, *, is_cpp: bool) -> Draft:
    """Provide for the commits between those that were tried. This comes last, so that it hides no failure of those."""
    if not draft.compiler_flags:
        return draft
    if is_cpp:
        return replace(draft, fallback_flags=(*FALLBACK_FLAGS, *forgotten_includes()))
    return replace(draft, fallback_flags=FALLBACK_FLAGS)


class _History:
    def __init__(self, builder: DraftBuilder, at_head: Built, deadline: float) -> None:
        self._builder = builder
        self._repository = builder.repository
        self._at_head = at_head
        self._deadline = deadline
        self._recipes = [at_head.draft]  # the newest first
        self._boundaries: list[str] = []  # between each recipe and the next
        self._oldest_built = builder.head
        self._drafts_at = cache(self._read_drafts)

    def go_back(self) -> list[str]:
        """Try ever older commits, and say what was seen."""
        samples = self._samples()
        if not samples:
            return ["The history is too short to try an older commit."]
        failed = []
        failures_in_a_row = 0
        out_of_time = []
        for commit in samples:
            if commit != samples[0] and not self._has_time():
                out_of_time = ["Older commits were not tried; `--history-minutes` allows more time for them."]
                break
            self._builder.watcher.step(f"Trying an older commit, {self._builder.describe(commit)}")
            if self._cover(commit):
                self._oldest_built, failures_in_a_row = commit, 0
                continue
            failed.append(self._builder.describe(commit))
            failures_in_a_row += 1
            if failures_in_a_row == _MAX_FAILURES_IN_A_ROW:
                break
        sentences = []
        if self._oldest_built != self._builder.head:
            sentences.append(f"It works as far back as {self._builder.describe(self._oldest_built)}, at least.")
        if failed:
            sentences.append(f"It fails on {' and '.join(failed)}; see `since` and `until` for a further recipe.")
        return [*sentences, *out_of_time]

    def periods(self) -> list[Draft]:
        """Return each recipe with the commits that it serves, the newest first."""
        ends = zip(self._recipes, [*self._boundaries, None], [None, *self._boundaries], strict=True)
        return [replace(recipe, since=since, until=until) for recipe, since, until in ends]

    def _samples(self) -> list[str]:
        """List the commits to try, the newest first."""
        by_age = self._commits_before(_YEARS_BACK) or self._commits_before(_YEARS_BACK_IF_YOUNG)[:1]
        wanted = {*by_age, self._last_of_another_build_system()}
        main_line = self._repository.run("rev-list", "--first-parent", self._builder.head, "--").split()
        return [commit for commit in main_line if commit in wanted]

    def _last_of_another_build_system(self) -> str | None:
        """Return the commit just before HEAD's build file was added, if it could be built in some other way."""
        log = ("log", "--first-parent", "--no-renames", "--diff-filter=A", "--max-count=1", "--format=%P")
        parents = self._repository.run(*log, self._builder.head, "--", self._at_head.draft.build_path).split()
        if parents and self._drafts_at(parents[0]):
            return parents[0]
        return None

    def _commits_before(self, ages: tuple[float, ...]) -> list[str]:
        now = self._repository.time_of(self._builder.head)
        commits = [self._repository.commit_before(now - years * _YEAR) for years in ages]
        return list(dict.fromkeys(filter(None, commits)))

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def _cover(self, commit: str) -> bool:
        """Make the recipes serve a commit that is older than all so far, and tell whether that succeeded."""
        for built in self._builds_of(commit):
            if self._serves_repros(built) and self._share_packages(built.draft):
                current = self._recipes[-1]
                if built.draft.source_entry() != current.source_entry():
                    self._boundaries.append(self._boundary(current, built.draft, commit))
                    self._recipes.append(built.draft)
                return True
        return False

    def _builds_of(self, commit: str) -> Iterator[Built]:
        """Yield the builds that work: by the oldest recipe so far, mended, and then by the commit's own files."""
        current = self._recipes[-1]
        if self._has_build_file(current, commit):
            with suppress(FailedDraftError):
                yield self._builder.build_and_mend(current, commit)
        for fresh in self._drafts_at(commit)[:_MAX_FRESH_DRAFTS]:
            if not self._has_time():
                return
            self._builder.watcher.step(f"Trying {fresh.system} on {self._builder.describe(commit)}")
            tools = tuple(dict.fromkeys([*current.tools, *fresh.tools]))
            with suppress(FailedDraftError):
                yield self._builder.build_and_install(replace(fresh, tools=tools, libraries=current.libraries), commit)

    def _read_drafts(self, commit: str) -> list[Draft]:
        builder = self._builder
        with scratch_folder(builder.cache) as scratch:
            check_out(Project(None, RepoConfig(), builder.cache, builder.folder), commit, scratch / "src", commit, ())
            try:
                return drafts_for(scratch / "src")
            except InputError:
                return []

    def _share_packages(self, draft: Draft) -> bool:
        """Give all recipes a draft's tools and libraries, as a config does, unless HEAD no longer builds with them."""
        shared = [replace(recipe, tools=draft.tools, libraries=draft.libraries) for recipe in self._recipes]
        if shared != self._recipes and not self._works(shared[0], self._builder.head):
            return False
        self._recipes = shared
        return True

    def _boundary(self, newer: Draft, older: Draft, commit: str) -> str:
        """Return the point from which `newer` serves. It fails on `commit`, and works on the oldest one built."""
        last_good = self._oldest_built
        if self._has_time() and self._works(older, last_good):
            # A hash also places the commits of release branches, but HEAD's own may never be pushed.
            day = self._repository.day_of(last_good)
            if last_good == self._builder.head and day > self._repository.day_of(commit):
                return day.isoformat()
            return last_good
        # Neither recipe spans the period, so the build itself changed in it.
        suspects = self._changes_to_the_build(commit, last_good)
        first = bisect_left(suspects, True, key=lambda suspect: self._has_time() and self._works(newer, suspect))
        return [*suspects, last_good][first]

    def _changes_to_the_build(self, old: str, new: str) -> list[str]:
        """List the commits after `old` and before `new` that change a build file, the oldest first."""
        log = ("log", "--first-parent", "--reverse", "--no-renames", "--name-only", "--format=%x00%H")
        found = []
        for record in self._repository.run(*log, f"{old}..{new}", "--").split("\0")[1:]:
            commit, *paths = record.splitlines()
            if commit != new and any(map(is_build_file, paths)):
                found.append(commit)
        return found

    def _works(self, draft: Draft, commit: str) -> bool:
        if not self._has_build_file(draft, commit):
            return False
        try:
            return self._serves_repros(self._builder.build(draft, commit))
        except UnavailableError:
            return False

    def _has_build_file(self, draft: Draft, commit: str) -> bool:
        return draft.makes_its_build_file or draft.build_path in self._repository.paths(commit)

    def _serves_repros(self, built: Built) -> bool:
        """Tell whether a build has HEAD's main module or program or, for a library, links as `run` does."""
        config, modules = self._builder.project(self._at_head.draft).config, self._at_head.modules
        with self._builder.session(built) as session:
            if modules:
                return session.run(f"python -c 'import {modules[0]}'").status == 0
            if config.run and not config.input_endings:
                is_empty = not any(built.root.glob("*/*"))
                return not is_empty and compiles_a_repro(session, *next(iter(config.run.items())))
            return any(starts(session, program) for program in config.programs[:1])
