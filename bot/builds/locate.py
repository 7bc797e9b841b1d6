"""Finds the reporter's revision among those on offer, or a stand-in for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

from packaging.version import Version

from bot.builds.catalog import Catalog
from bot.builds.sources.builder import Builder, parse_version
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from config.loading import CONFIG_PATH

_SOURCE_LINE = "`builds: [{source: COMMAND}]`"


class UnknownRevisionError(UnavailableError):
    """The report names a revision that the project doesn't have."""


@dataclass(frozen=True)
class Located:
    revision: Revision
    note: str | None = None  # for a stand-in: why this one


def locate(catalog: Catalog) -> list[Located]:
    """Best first: an exact build wins over a stand-in, then the first listed. Raises UnavailableError if none."""
    if not catalog.builders and catalog.project.config.builds:
        raise UnavailableError(f"No build in `{CONFIG_PATH}` lists the repro's program under `programs`.")
    if not catalog.builders:
        raise UnavailableError(f"`{CONFIG_PATH}` lists no builds. Add `builds: [{{pypi: NAME}}]` or {_SOURCE_LINE}.")
    search = _Search(catalog)
    builders = [builder for builder in catalog.builders if catalog.repository or not builder.takes_commits]
    exact = [Located(replace(own, exact=True)) for builder in builders if (own := search.exact(builder))]
    found = exact or [located for builder in builders for located in search.stand_ins(builder)]
    if not builders:
        raise UnavailableError("Building a commit needs a clone: give `--git DIR`.")
    if not found:
        raise search.why_none()
    return found


def named(catalog: Catalog, name: str, like: Revision | None = None) -> Revision | None:
    """A version, tag, branch or hash that a maintainer typed; built as `like` is, where that builder can."""
    repository = catalog.repository
    commit = repository.resolve(name) if repository and repository.is_reachable(name) else None
    for builder in sorted(catalog.builders, key=lambda builder: not like or builder.position != like.build):
        if release := catalog.release(builder, name):
            return release
        if commit and (found := _at_commit(catalog, builder, commit)):
            return found
    return None


def _at_commit(catalog: Catalog, builder: Builder, commit: str) -> Revision | None:
    if builder.takes_commits:
        return catalog.commit(builder, commit)
    return next((release for release in builder.releases if catalog.commit_of(release) == commit), None)


class _Search:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.report, self.repository = catalog, catalog.case.report, catalog.repository
        self.day = catalog.case.day or date.today()
        self.versions = [version for version in (self.report.version, *self.report.other_versions) if version]
        self.commit = None
        if self.report.commit and self.repository and self.repository.is_reachable(self.report.commit):
            self.commit = self.repository.resolve(self.report.commit)

    def exact(self, builder: Builder) -> Revision | None:
        if self.commit and (found := _at_commit(self.catalog, builder, self.commit)):
            return found
        for version in self.versions:
            release = self.catalog.release(builder, version) or self._final_of(builder, version)
            # A build from main often carries the last release's number.
            if release and not (self.commit and self.catalog.commit_of(release)):
                return release
        return None

    def stand_ins(self, builder: Builder) -> Iterator[Located]:
        if self.commit:
            reason, choices = f"No build of {self.commit[:10]} is on offer", self._before_commit(builder, self.commit)
        elif self.report.commit and not self.repository:
            reason, choices = f"Without a clone I can't place {self.report.commit[:10]}", self._of_the_day(builder)
        elif self.versions and all(map(_is_snapshot, self.versions)):
            reason, choices = f"`{self.versions[0]}` is not a release", self._of_the_day(builder)
        elif not self.versions and not self.report.commit:
            reason, choices = "The report names no version", self._of_the_day(builder)
        else:
            return
        for revision in choices:
            what = "commit" if revision.is_commit else "release"
            before = "it" if self.commit else f"the report ({self.day})" if self.catalog.case.day else "today"
            yield Located(revision, f"{reason}. {revision.short}, the last {what} before {before}, is a stand-in.")

    def why_none(self) -> UnavailableError:
        packages = " or ".join(f"`{name}`" for build in self.catalog.builds for name in build.packages)
        can_build = any(builder.takes_commits for builder in self.catalog.builders)
        if packages and not can_build and not any(builder.releases for builder in self.catalog.builders):
            return UnavailableError(
                f"The package index has no release of {packages}. Check `builds` in `{CONFIG_PATH}`."
            )
        if self.report.commit and self.repository and not self.commit:
            return UnknownRevisionError(
                f"No branch or tag of the repository holds {self.report.commit[:10]}, so I don't build it."
            )
        if self.versions and not self.report.commit and not all(map(_is_snapshot, self.versions)):
            untagged = ", and no tag has that version" if can_build else ""
            return UnknownRevisionError(
                f"Version `{self.versions[0]}` was never published{f' as {packages}' if packages else ''}{untagged}."
            )
        point = self.report.commit[:10] if self.report.commit else f"the report ({self.day})"
        advice = "" if can_build else f" To build from source, add {_SOURCE_LINE} to `{CONFIG_PATH}`."
        return UnavailableError(f"No build on offer is as old as {point}.{advice}")

    def _final_of(self, builder: Builder, version: str) -> Revision | None:
        """A program often calls itself by a local or pre-release number that was never published."""
        parsed = parse_version(version)
        if not parsed or parsed.is_devrelease or not (parsed.is_prerelease or parsed.local):
            return None
        final = self.catalog.release(builder, parsed.base_version)
        return final if final and (final.day or date.min) <= self.day else None

    def _before_commit(self, builder: Builder, commit: str) -> Iterator[Revision]:
        assert self.repository
        within = self.catalog.tags.versions_within(commit)
        later = self.catalog.tags.versions_holding(commit)
        day = self.repository.day_of(commit)
        # Releases cut from a branch of their own are no ancestors of main, so the day decides for those.
        earlier = (
            release
            for release in reversed(self.catalog.timeline(builder))
            if Version(release.id) in within or (Version(release.id) not in later and (release.day or day) < day)
        )
        return islice(filter(builder.installable, earlier), 1)

    def _of_the_day(self, builder: Builder) -> Iterator[Revision]:
        if builder.takes_commits:
            commit = self.repository and self.repository.commit_at(self.day)
            return self.catalog.back_from(builder, commit) if commit else iter(())
        releases = reversed(self.catalog.timeline(builder))
        out = (release for release in releases if (release.day or date.today()) <= self.day)
        return islice(filter(builder.installable, out), 1)


def _is_snapshot(version: str) -> bool:
    """As `0.23.dev0` and `19.0.0git` are: what a build from main calls itself."""
    parsed = parse_version(version)
    return not parsed or parsed.is_prerelease or bool(parsed.local)
