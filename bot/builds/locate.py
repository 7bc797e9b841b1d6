"""Finds the reporter's revision among those on offer, and the revisions that can stand in for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from itertools import islice, takewhile

from packaging.version import Version

from bot.builds.catalog import Catalog
from bot.builds.sources.builder import Builder
from bot.git.tags import parse_version
from bot.model.problems import ProblemKind, UnavailableError
from bot.model.revision import SHORT_HASH_LENGTH, Revision
from config.loading import CONFIG_PATH

STAND_INS_TRIED = 3  # one that won't install has a predecessor
DOWNLOADS_TRIED = 20  # CI keeps no build of some commits, and asking for one costs only a request
RIVALS_TRIED = 2

_SOURCE_LINE = "`builds: [{source: COMMAND}]`"


class UnknownRevisionError(UnavailableError):
    """The report names a revision that the project doesn't have."""

    def __init__(self, message: str) -> None:
        super().__init__(message, ProblemKind.UNKNOWN_REVISION)


@dataclass(frozen=True)
class Located:
    """A revision to try the repro on."""

    revision: Revision
    note: str | None = None  # why this one, unless it is plainly the reporter's
    is_rival: bool = False  # it may as well be the reporter's, so it is tried even if an earlier one ran
    follows_a_pass: bool = False  # it is compiled, so beside one that ran it is tried only if the repro passed there
    is_later: bool = False  # it came after the reporter's and may hold the fix, so a clean run on it says little


def locate(catalog: Catalog) -> list[Located]:
    """List the revisions to try, best first. Raise UnavailableError if there is none."""
    builders = _usable_builders(catalog)
    locator = _Locator(catalog)
    own = [located for builder in builders for located in locator.own(builder)]
    rivals = [located for builder in builders for located in locator.rivals(builder)]
    # A stand-in for a revision that is on offer is only worth an install, not a second build from source.
    standing_in = [builder for builder in builders if not (own and builder.takes_commits)]
    stand_ins = [located for builder in standing_in for located in locator.stand_ins(builder)]
    if own:
        stand_ins = [replace(located, is_rival=False) for located in stand_ins]
    successors = [located for builder in builders for located in locator.successor(builder)]
    found: dict[tuple[str, int], Located] = {}
    for located in (*own, *stand_ins, *rivals):
        key = (located.revision.id, located.revision.build)
        if key not in found or (located.is_rival and not found[key].revision.exact):
            found[key] = located
    for located in successors:
        found.setdefault((located.revision.id, located.revision.build), located)
    if not found:
        raise locator.why_none()
    return list(found.values())


def further_revisions(catalog: Catalog) -> Iterator[Located]:
    """Yield what the reporter may have run if `locate`'s revisions don't crash. Finding these walks the history."""
    builders = _usable_builders(catalog)
    locator = _Locator(catalog)
    yield from locator.development_builds(builders)
    yield from locator.last_releases(builders)


def named(catalog: Catalog, name: str, like: Revision | None = None) -> Revision | None:
    """Look up a version, tag, branch or hash that a maintainer typed. It is built as `like` is, where it can be."""
    repository = catalog.repository
    commit = repository.resolve(name) if repository and repository.is_reachable(name) else None
    preferred = like.build if like else None
    for builder in sorted(catalog.builders, key=lambda builder: builder.position != preferred):
        if release := catalog.release(builder, name):
            return release
        if commit and (found := _at_commit(catalog, builder, commit)):
            return found
    return None


def _usable_builders(catalog: Catalog) -> list[Builder]:
    if not catalog.project.config.builds:
        raise UnavailableError(f"`{CONFIG_PATH}` lists no builds. Add `builds: [{{pypi: NAME}}]` or {_SOURCE_LINE}.")
    if not catalog.builders:
        raise UnavailableError(f"No build in `{CONFIG_PATH}` lists the repro's program under `programs`.")
    builders = [builder for builder in catalog.builders if catalog.repository or not builder.takes_commits]
    if not builders:
        raise UnavailableError("Building a commit needs a clone of the repository.", ProblemKind.NO_CLONE)
    return builders


def _at_commit(catalog: Catalog, builder: Builder, commit: str) -> Revision | None:
    if builder.takes_commits:
        return catalog.commit(builder, commit)
    return next((release for release in builder.releases if catalog.commit_of(release) == commit), None)


class _Locator:
    """Holds what one report says of its revision against what each builder offers."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.report = catalog.case.report
        self.repository = catalog.repository
        self.moment = catalog.case.reported_at or datetime.now(UTC)
        self.versions = [version for version in (self.report.version, *self.report.other_versions) if version]
        self.named_commit = (self.report.commit or "")[:SHORT_HASH_LENGTH]
        self.commit = None  # the named one, if a branch or tag holds it
        if self.report.commit and self.repository and self.repository.is_reachable(self.report.commit):
            self.commit = self.repository.resolve(self.report.commit)

    @property
    def names_a_foreign_commit(self) -> bool:
        """Tell whether the report's commit is one that the repository does not hold, such as a fork's."""
        return bool(self.named_commit) and self.repository is not None and self.commit is None

    def own(self, builder: Builder) -> Iterator[Located]:
        """Yield the revision that the report names, if this builder offers it."""
        if self.commit and (found := _at_commit(self.catalog, builder, self.commit)):
            yield Located(replace(found, exact=True))
            return
        for version in self.versions:
            release = self.catalog.release(builder, version) or self._final_of(builder, version)
            # A build from main often carries the last release's number.
            if release is None or (self.commit and self.catalog.commit_of(release)):
                continue
            if self.names_a_foreign_commit:
                yield Located(
                    release, f"{self._why_a_stand_in()}. {version}, which the report names too, is a stand-in."
                )
            else:
                # A published build may lack the assertion that fired.
                yield Located(replace(release, exact=True), follows_a_pass=builder.compiles)
            return

    def rivals(self, builder: Builder) -> Iterator[Located]:
        """Yield the other versions that the thread names. Words alone don't tell which of them crashes."""
        if self.commit:
            return
        for version in self.report.rival_versions[:RIVALS_TRIED]:
            if release := self.catalog.release(builder, version):
                note = f"The thread names several versions, and this result is for {version}."
                yield Located(replace(release, exact=True), note, is_rival=True)

    def stand_ins(self, builder: Builder) -> Iterator[Located]:
        """Yield the revisions nearest to the reporter's, each with the note that names it as a stand-in."""
        reason = self._why_a_stand_in()
        if neighbours := self._neighbours(builder):
            for revision in neighbours:
                note = f"{reason}. {revision.short}, a release near it, is a stand-in."
                yield Located(revision, note, is_rival=not builder.compiles)
            return
        if self.commit:
            choices, point = self._before_commit(builder, self.commit), "it"
        else:
            choices, point = self._before_the_report(builder), self._day_in_words()
        for revision in choices:
            what = "commit" if revision.is_commit else "release"
            yield Located(revision, f"{reason}. {revision.short}, the last {what} before {point}, is a stand-in.")

    def development_builds(self, builders: list[Builder]) -> Iterator[Located]:
        """Yield the last commit before the report, since a build from main often carries the last release's number."""
        if self.commit and self.repository and self.repository.time_of(self.commit) <= self.moment:
            return
        own = [located for builder in builders for located in self.own(builder)]
        # A revision that was not out yet comes from a reply, which may well name the fix.
        is_from_a_reply = bool(own) and not any(self._was_out(located.revision) for located in own)
        for builder in self._compiling_for_the_day(builders):
            for revision in islice(self._commits_before_the_report(builder), 1):
                reason = "The revision that the thread names did not show the crash"
                note = f"{reason}. {revision.short}, the last commit before {self._day_in_words()}, is a stand-in."
                yield Located(revision, note, is_rival=is_from_a_reply, follows_a_pass=True, is_later=True)

    def last_releases(self, builders: list[Builder]) -> Iterator[Located]:
        """Yield the newest tag at the time of a report that names no revision, since most people run a release."""
        if self.named_commit or self.versions:
            return
        for builder in self._compiling_for_the_day(builders):
            releases = self._numbered_releases(builder)
            if finals := [version for version in releases if not version.is_prerelease]:
                note = f"The report names no version. {max(finals)}, the last release before it, is a stand-in."
                yield Located(releases[max(finals)], note, follows_a_pass=True)

    def _compiling_for_the_day(self, builders: list[Builder]) -> list[Builder]:
        """List the first builder that compiles, if the report's day is known. It also serves other recipes' commits."""
        if not self.catalog.case.reported_at:
            return []
        return [builder for builder in builders if builder.compiles][:1]

    def successor(self, builder: Builder) -> Iterator[Located]:
        """Yield the first release after the report.

        The bug of a development build may be in no earlier one. For any other report it is the last resort.
        """
        if builder.takes_commits or not self.catalog.case.reported_at:
            return
        is_from_a_release = self._release_number() is not None and not self.named_commit
        releases = filter(builder.installable, self.catalog.timeline(builder))
        for release in islice((each for each in releases if (each.day or date.min) >= self.moment.date()), 1):
            note = f"{release.short}, the first release since {self._day_in_words()}, is a stand-in."
            yield Located(release, note, is_rival=not is_from_a_release, is_later=True)

    def why_none(self) -> UnavailableError:
        """Explain why there is no revision to try."""
        packages = " or ".join(f"`{name}`" for build in self.catalog.builds for name in build.packages)
        can_build = any(builder.takes_commits for builder in self.catalog.builders)
        has_releases = any(builder.releases for builder in self.catalog.builders)
        if packages and not can_build and not has_releases:
            return UnavailableError(
                f"The package index has no release of {packages}. Check `builds` in `{CONFIG_PATH}`."
            )
        if self.names_a_foreign_commit or (self._release_number() and not self.named_commit):
            return UnknownRevisionError(f"{self._why_a_stand_in()}, and no other revision is as old as the report.")
        advice = "" if can_build else f" To build from source, add {_SOURCE_LINE} to `{CONFIG_PATH}`."
        return UnavailableError(f"No build on offer is as old as {self.named_commit or self._day_in_words()}.{advice}")

    def _why_a_stand_in(self) -> str:
        if self.commit:
            return f"No build of {self.named_commit} is on offer"
        if self.names_a_foreign_commit:
            return f"No branch or tag of the repository holds {self.named_commit}"
        if self._release_number():
            return f"I have no working build of version `{self.versions[0]}`"
        if self.named_commit:
            return f"Without a clone I can't place {self.named_commit}"
        if self.versions:
            return f"`{self.versions[0]}` is not a release"
        return "The report names no version"

    def _day_in_words(self) -> str:
        return f"the report ({self.moment.date()})" if self.catalog.case.reported_at else "today"

    def _release_number(self) -> Version | None:
        """Return the report's version, unless it is what a build from main calls itself, as `19.0.0git` is."""
        for version in map(parse_version, self.versions):
            if version and not version.is_prerelease and not version.local:
                return version
        return None

    def _final_of(self, builder: Builder, version: str) -> Revision | None:
        """A program often calls itself by a local or pre-release number that was never published."""
        parsed = parse_version(version)
        if not parsed or parsed.is_devrelease or not (parsed.is_prerelease or parsed.local):
            return None
        final = self.catalog.release(builder, parsed.base_version)
        if final and self._was_out(final):
            return final
        return None

    def _was_out(self, release: Revision) -> bool:
        return (release.day or date.min) <= self.moment.date()

    def _neighbours(self, builder: Builder) -> list[Revision]:
        """Find the releases on both sides of a version that is partial, mistyped or missing from the index."""
        wanted = self._release_number()
        if wanted is None or self.commit:
            return []
        releases = self._numbered_releases(builder)
        releases.pop(wanted, None)

        def shared_numbers(version: Version) -> int:
            pairs = zip(version.release, wanted.release, strict=False)
            return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

        related = sorted(version for version in releases if shared_numbers(version))
        series = [version for version in related if shared_numbers(version) == len(wanted.release)]
        below = [version for version in related if version < wanted]
        above = [version for version in related if version > wanted]
        # A partial version such as `19` most likely means the newest of its series.
        nearest = [*series[-1:], *series[:1]] or sorted([*below[-1:], *above[:1]], key=shared_numbers, reverse=True)
        return [releases[version] for version in dict.fromkeys(nearest)]

    def _numbered_releases(self, builder: Builder) -> dict[Version, Revision]:
        """Map each version that was out at the time of the report to what this builder offers of it."""
        if builder.takes_commits:
            tagged = self.catalog.tags.commits.items()
            offered = {Version(version): self.catalog.commit(builder, commit) for version, commit in tagged}
        else:
            installable = filter(builder.installable, self.catalog.timeline(builder))
            offered = {Version(release.id): release for release in installable}
        return {version: release for version, release in offered.items() if self._was_out(release)}

    def _before_commit(self, builder: Builder, commit: str) -> Iterator[Revision]:
        assert self.repository
        within = self.catalog.tags.versions_within(commit)
        later = self.catalog.tags.versions_holding(commit)
        day = self.repository.day_of(commit)

        def is_earlier(release: Revision) -> bool:
            version = Version(release.id)
            # A release that was cut from a branch of its own is no ancestor of main, so the day decides for it.
            return version in within or (version not in later and (release.day or day) < day)

        return _newest_installable(builder, list(filter(is_earlier, self.catalog.timeline(builder))))

    def _before_the_report(self, builder: Builder) -> Iterator[Revision]:
        if builder.takes_commits:
            return self._commits_before_the_report(builder)
        releases = self.catalog.timeline(builder)
        if self.catalog.case.reported_at:
            # Only a release's day is known, and one of the report's own day may already hold the fix.
            releases = [release for release in releases if (release.day or date.max) < self.moment.date()]
        return _newest_installable(builder, releases)

    def _commits_before_the_report(self, builder: Builder) -> Iterator[Revision]:
        assert self.repository
        if commit := self.repository.commit_before(self.moment):
            count = STAND_INS_TRIED if builder.compiles else DOWNLOADS_TRIED
            for earlier in self.repository.run("rev-list", "--first-parent", f"-{count}", commit, "--").split():
                yield self.catalog.commit(builder, earlier)


def _newest_installable(builder: Builder, releases: list[Revision]) -> Iterator[Revision]:
    return islice(filter(builder.installable, reversed(releases)), STAND_INS_TRIED)
