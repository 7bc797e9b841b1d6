"""All the revisions that a project's config can provide, and the environment of each."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from packaging.version import Version

from bot.builds import installed
from bot.builds.allow_list import applicable, declared_at, name_of, provider_of
from bot.builds.build_context import LIBRARY_PATHS, BuildContext
from bot.builds.daily import newest_of_the_day
from bot.builds.environment import PREFIX, Environment, with_variables
from bot.builds.packages import PackageLayers, split_by_source
from bot.builds.pythons import nearest, python_of
from bot.builds.sources.builder import Builder, dependency_day
from bot.builds.sources.conda import Conda
from bot.builds.sources.download import Download
from bot.builds.sources.pypi import Pypi, require_import
from bot.builds.sources.source import Source
from bot.git.repository import Repository
from bot.git.tags import Tags, parse_version
from bot.host.cache_entries import digest
from bot.model.case import Case, Project
from bot.model.problems import UnavailableError
from bot.model.report import Report
from bot.model.revision import Revision
from config.schema import CONDA_PREFIX, Build, CondaBuild, DownloadBuild, PypiBuild

_DOWNLOADS_TRIED = 20  # CI lags behind the tip, and keeps no build of some commits
_PROGRAM = re.compile(r"(?:^|[\n;&|(])[ \t]{0,80}(?:(?:\w+=\S{0,200}|env|exec|time) +){0,20}(?:\S{0,200}/)?([\w.+-]+)")
_OFFLINE = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off"}


class Catalog:
    """The builds that are on offer for one case."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.project = case.project
        self.repository = Repository(case.project.git) if case.project.git else None
        self.tags = Tags(case.project)
        self.builds = [build for build in case.project.config.builds if _serves(build, case.report.repro.command)]
        self.builders = [_builder(case, position, build) for position, build in enumerate(self.builds)]

    @classmethod
    def of_project(cls, project: Project) -> "Catalog":
        """Return all of a project's builds, with no report to narrow them."""
        return cls(Case(Report("", ""), project, datetime.now(UTC).date()))

    def builder_of(self, revision: Revision) -> Builder:
        """Return the builder that makes a revision."""
        return self.builders[revision.build]

    def timeline(self, builder: Builder, *ends: Revision) -> list[Revision]:
        """List the releases worth stepping through, oldest first: no pre-release, except from a nightly index."""
        steps = builder.releases
        if not (isinstance(builder, Pypi) and builder.config.is_nightly):
            finals = [release for release in steps if not Version(release.id).is_prerelease]
            steps = finals or steps
        kept = {revision.id for revision in (*steps, *ends)}
        return [release for release in builder.releases if release.id in kept]

    def release(self, builder: Builder, version: str) -> Revision | None:
        """Return a version as this builder offers it: published, or as the commit of its tag."""
        if builder.takes_commits:
            commit = self.tags.commit_of(version)
            if not commit:
                return None
            return self.commit(builder, commit)
        wanted = parse_version(version)
        if isinstance(builder, Download) and not self.repository and wanted:
            return Revision(version, build=builder.position)
        return next((release for release in builder.releases if Version(release.id) == wanted), None)

    def commit(self, builder: Builder, commit: str) -> Revision:
        """Return a commit as this builder offers it."""
        assert self.repository
        return Revision(commit, is_commit=True, build=builder.position, day=self.repository.day_of(commit))

    def commit_of(self, revision: Revision) -> str | None:
        """Return a revision's commit: itself, or that of its tag."""
        if revision.is_commit:
            return revision.id
        return self.tags.commit_of(revision.id)

    def with_python(self, revision: Revision, wanted: str | None) -> Revision:
        """Return the revision for the wanted Python if its wheels fit that, else for the nearest that they do."""
        offered = self.builder_of(revision).pythons(revision)
        if not offered:
            return replace(revision, python=None)
        return replace(revision, python=nearest(wanted or python_of(revision.day), offered))

    def newest(self, reported: Revision, *, shared: bool = True) -> Iterator[Revision]:
        """Yield candidates for the newest revision that is built as the reported one is, best first."""
        builder = self.builder_of(reported)
        if not builder.takes_commits:
            for release in reversed(self.timeline(builder, reported)):
                yield release
                if release.id == reported.id:
                    return
            return
        assert self.repository
        tip = self.repository.head()
        is_mirror = self.repository.path.is_relative_to(self.project.cache)
        if builder.compiles and shared and is_mirror:
            todays = newest_of_the_day(self.project, tip)
            if self.repository.is_reachable(todays) and self.repository.is_ancestor(reported.id, todays):
                tip = todays
        yield from self.back_from(builder, tip)

    def back_from(self, builder: Builder, commit: str) -> Iterator[Revision]:
        """Yield the commit and, where trying one costs only a request, those just before it."""
        assert self.repository
        count = 1 if builder.compiles else _DOWNLOADS_TRIED
        for earlier in self.repository.run("rev-list", "--first-parent", f"-{count}", commit, "--").split():
            yield self.commit(builder, earlier)

    def is_built(self, revision: Revision, context: BuildContext) -> bool:
        """Tell whether a revision can be had without compiling."""
        builder = self.builder_of(revision)
        try:
            return not isinstance(builder, Source) or builder.is_built(revision, context)
        except UnavailableError:
            return False

    def build_id(self, revision: Revision) -> str:
        """Return a hash that is equal for revisions that share one build, as commits that differ only in docs do."""
        builder = self.builder_of(revision)
        content = revision.id
        if isinstance(builder, Source):
            with suppress(UnavailableError):
                content = builder.build_id(revision)
        return digest(content, revision.build, revision.variant, revision.python)

    def same_build(self, first: Revision, second: Revision) -> bool:
        """Tell whether two revisions share one build."""
        return self.build_id(first) == self.build_id(second)

    def environment(
        self,
        revision: Revision,
        context: BuildContext,
        packages: Sequence[str] = (),
        *,
        compiler: bool = False,
        python: bool = False,
    ) -> Environment:
        """Return all that a repro needs at a revision. Raise UnavailableError where there is no working build.

        `packages` go beside the build. The flags say which programs the repro calls beyond the project's own.
        """
        builder, config = self.builder_of(revision), self.project.config
        environment = builder.install(revision, context)
        if python:
            require_import(environment)
        requirements = [*builder.requirements(revision), *packages]
        if isinstance(builder, Conda) and not python and not environment.has("python"):
            requirements = [CONDA_PREFIX + text.removeprefix(CONDA_PREFIX) for text in requirements]
        if (python or split_by_source(requirements)[0]) and not environment.has("python"):
            environment += context.python(self.case.report.python or python_of(self.case.day))
        if builder.takes_commits:
            environment += with_variables({"LD_LIBRARY_PATH": f"{PREFIX}/lib:{PREFIX}/lib64"})
        # A compiled build needs its compiler's own libraries, such as libstdc++ and the sanitizers'.
        environment += context.tools(compiler=compiler or builder.compiles)
        environment = PackageLayers(context, environment, dependency_day(revision)).add(requirements)
        variant = config.variants.get(revision.variant or "", {})
        return environment + with_variables(_OFFLINE | config.env | variant)

    def requirement_for(self, module: str, revision: Revision, environment: Environment) -> str | None:
        """Return the requirement that provides an import, if the config or the project's own metadata lists one."""
        config = self.project.config
        root = environment.folder(PREFIX)
        own = self._own_distributions(revision, environment)
        declared = []
        if not revision.base:  # a pull request wrote its own metadata
            declared = [requirement for distribution in own for requirement in distribution.requirements()]
        if revision.is_commit and self.repository:
            declared += declared_at(self.repository, revision.base or revision.id)
        python = (root and installed.python_version(root)) or python_of(revision.day)
        allowed = [text for build in self.builds for text in build.requirements]
        allowed += [*applicable(declared, python), *config.allow_packages]
        # A published copy of the project must never stand in for the revision under test.
        own_names = {*map(name_of, config.packages), *(distribution.name for distribution in own)}
        return provider_of(module, [text for text in allowed if name_of(text) not in own_names])

    def programs(self, revision: Revision, environment: Environment) -> list[str]:
        """List the project's own programs as they are installed, the likeliest main one first."""
        return sorted(installed.programs_among(self._own_files(revision, environment)), key=self._unlikeliness)

    def modules(self, revision: Revision, environment: Environment) -> list[str]:
        """List the project's own top-level Python modules, the likeliest main one first."""
        return sorted(installed.modules_among(self._own_files(revision, environment)), key=self._unlikeliness)

    def manual_commands(self, revision: Revision, packages: Sequence[str] = ()) -> str:
        """Return shell commands that make a revision's environment without Crashbot."""
        builder, config = self.builder_of(revision), self.project.config
        wheels, specs = split_by_source([*builder.requirements(revision), *packages])
        lines = []
        if conda_specs := [*config.tools, *config.libraries]:
            lines.append(f"conda create -y -p $PWD/.repro/tools -c conda-forge {shlex.join(conda_specs)}")
            lines.append("export PATH=$PWD/.repro/tools/bin:$PATH")
        if config.libraries:
            paths = [f"{name}={value.format(root='$PWD/.repro/tools')}" for name, value in LIBRARY_PATHS.items()]
            lines.append(f"export {' '.join(paths)}")
        lines.append(builder.manual_commands(revision))
        if wheels:
            lines.append(f"uv pip install {shlex.join(wheels)}")
        if specs:
            lines.append("minor=$(python -V | grep -o '3[.][0-9]*' | head -1)")
            lines.append(f"conda create -y -p $PWD/.repro/packages -c conda-forge {shlex.join(specs)} python=$minor")
            lines.append("export PYTHONPATH=$PWD/.repro/packages/lib/python$minor/site-packages")
            lines.append("export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/.repro/packages/lib")
        lines += [f"export {name}={shlex.quote(value)}" for name, value in config.env.items()]
        return "\n".join(lines)

    def _own_files(self, revision: Revision, environment: Environment) -> list[str]:
        root = environment.folder(PREFIX)
        if not root:
            return []
        return self.builder_of(revision).own_files(revision, root)

    def _own_distributions(self, revision: Revision, environment: Environment) -> list[installed.Distribution]:
        root = environment.folder(PREFIX)
        if not root:
            return []
        names = set(map(name_of, self.project.config.packages))
        own = []
        for distribution in installed.distributions(root):
            if distribution.name in names or distribution.is_from_checkout:
                own.append(distribution)
        return own

    def _unlikeliness(self, program: str) -> tuple[bool, bool, bool, int]:
        """Rank a name: as the project is called, then as the config runs or lists it, and then the shortest."""
        config = self.project.config
        repository_name = (self.project.name or "").rpartition("/")[2]
        names = {name_of(name) for name in (repository_name, *config.names, *config.packages)}
        is_run = any(program in _PROGRAM.findall(command) for command in config.run.values())
        is_listed = any(fnmatchcase(program, glob) for glob in config.programs)
        return name_of(program) not in names, not is_run, not is_listed, len(program)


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
