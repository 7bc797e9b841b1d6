"""All the revisions that a project's config can provide."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from packaging.version import Version

from bot.builds.daily import newest_of_the_day
from bot.builds.pythons import nearest, python_of
from bot.builds.sources.builder import Builder, parse_version
from bot.builds.sources.conda import Conda
from bot.builds.sources.download import Download
from bot.builds.sources.pypi import Pypi
from bot.builds.sources.source import Source
from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.model.case import Case
from bot.model.revision import Revision
from config.schema import Build, CondaBuild, DownloadBuild, PypiBuild

_DOWNLOADS_TRIED = 20  # CI lags behind the tip, and keeps no build of some commits
_PROGRAM = re.compile(r"(?:^|[\n;&|(])\s*(?:(?:\w+=\S*|env|exec|time) +)*(?:\S*/)?([\w.+-]+)")


class Catalog:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.project = case.project
        self.repository = Repository(case.project.git) if case.project.git else None
        self.tags = Tags(case.project)
        self.builds = [build for build in case.project.config.builds if _serves(build, case.report.repro.command)]
        self.builders = [_builder(case, position, build) for position, build in enumerate(self.builds)]

    def builder_of(self, revision: Revision) -> Builder:
        return self.builders[revision.build]

    def timeline(self, builder: Builder, *ends: Revision) -> list[Revision]:
        """The releases worth stepping through, oldest first: no pre-release, except from a nightly index."""
        nightly = isinstance(builder, Pypi) and builder.config.is_nightly
        finals = [release for release in builder.releases if nightly or not Version(release.id).is_prerelease]
        kept = {revision.id for revision in (*(finals or builder.releases), *ends)}
        return [release for release in builder.releases if release.id in kept]

    def release(self, builder: Builder, version: str) -> Revision | None:
        """That version as this builder offers it: published, or as the commit of its tag."""
        if builder.takes_commits:
            commit = self.tags.commit_of(version)
            return self.commit(builder, commit) if commit else None
        wanted = parse_version(version)
        if isinstance(builder, Download) and not self.repository and wanted:
            return Revision(version, build=builder.position)
        return next((release for release in builder.releases if Version(release.id) == wanted), None)

    def commit(self, builder: Builder, commit: str) -> Revision:
        assert self.repository
        return Revision(commit, is_commit=True, build=builder.position, day=self.repository.day_of(commit))

    def commit_of(self, revision: Revision) -> str | None:
        return revision.id if revision.is_commit else self.tags.commit_of(revision.id)

    def with_python(self, revision: Revision, wanted: str | None) -> Revision:
        """For the wanted Python if its wheels fit that, else for the nearest that they do."""
        offered = self.builder_of(revision).pythons(revision)
        return replace(revision, python=nearest(wanted or python_of(revision.day), offered) if offered else None)

    def newest(self, reported: Revision, *, shared: bool = True) -> Iterator[Revision]:
        """Candidates for the newest revision that is built as the reported one is, best first, down to that one."""
        builder = self.builder_of(reported)
        if not builder.takes_commits:
            for release in reversed(self.timeline(builder, reported)):
                yield release
                if release.id == reported.id:
                    return
            return
        assert self.repository
        tip = self.repository.head()
        if builder.compiles and shared and self.repository.path.is_relative_to(self.project.cache):
            todays = newest_of_the_day(self.project, tip)
            if self.repository.is_reachable(todays) and self.repository.is_ancestor(reported.id, todays):
                tip = todays
        yield from self.back_from(builder, tip)

    def back_from(self, builder: Builder, commit: str) -> Iterator[Revision]:
        """The commit and, where trying one costs only a request, those just before it."""
        assert self.repository
        count = 1 if builder.compiles else _DOWNLOADS_TRIED
        for earlier in self.repository.run("rev-list", "--first-parent", f"-{count}", commit, "--").split():
            yield self.commit(builder, earlier)


def _serves(build: Build, command: str | None) -> bool:
    if not (build.programs and command):
        return True
    return any(fnmatchcase(name, glob) for name in _PROGRAM.findall(command) for glob in build.programs)


def _builder(case: Case, position: int, build: Build) -> Builder:
    shared = (case.project, position, case.wheels)
    if isinstance(build, PypiBuild):
        return Pypi(*shared, build)
    if isinstance(build, CondaBuild):
        return Conda(*shared, build, case.report.python)
    if isinstance(build, DownloadBuild):
        return Download(*shared, build)
    return Source(*shared, build, case.report.python or python_of(case.day))
