"""Releases from PyPI or a nightly index, installed from wheels with the dependencies of their day."""

import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bot.builds import installed
from bot.builds.allow_list import name_of
from bot.builds.build_context import BuildContext
from bot.builds.build_log import BuildError
from bot.builds.environment import PREFIX, PYTHON, Environment, prefix
from bot.builds.packages import split_by_source
from bot.builds.pythons import pythons_until
from bot.builds.sources.builder import Builder, dependency_day, in_order, parse_day
from bot.builds.sources.pypi_index import Listed, default_index, list_releases, uv_variables
from bot.host.conda_forge import ARCH
from bot.model.problems import ProblemKind, UnavailableError
from bot.model.revision import Revision
from config.schema import PypiBuild

MAKE_VENV = f"uv venv --quiet --allow-existing --python {PYTHON}/bin/python {PREFIX}"
_IMPORT_ERROR_FILE = "import-error"  # beside the cached folder of a wheel of which only the programs work
_REFUSED_METADATA = "has invalid metadata"  # uv's words for an old wheel that requires, say, `pytz>=2011k`
_LENIENT_PIP = "pip<24.1"
_SDIST_SECONDS = 300  # any reporter can name such a release, and it is compiled outside the day's budget of builds


@dataclass
class Pypi(Builder):
    """Installs a release into a virtual environment: its wheel or, if it has none and is asked for, its sdist."""

    config: PypiBuild

    @cached_property
    def releases(self) -> list[Revision]:
        """List the versions of each of the distribution's names."""
        return in_order(
            Revision(version, build=self.position, package=name, day=parse_day(listed["day"]), yanked=listed["yanked"])
            for name, versions in self._listings.items()
            for version, listed in versions.items()
        )

    def pythons(self, revision: Revision) -> list[str]:
        """List the Pythons that a release has wheels for or, if it has only an sdist, those of its time."""
        listed = self._listed(revision)
        if not listed["pythons"] and listed.get("has_sdist"):
            return pythons_until(revision.day)
        return listed["pythons"]

    def installable(self, revision: Revision) -> bool:
        """Tell whether a release has a wheel for this Linux."""
        return bool(self._listed(revision)["pythons"])

    def requirements(self, revision: Revision) -> list[str]:
        """List what comes from conda-forge, and a maintainer's wheels. All else is solved with the release."""
        beside = [text for text in self.config.requirements if text not in self._solved_together]
        return [*beside, *self.wheels]

    def own_files(self, revision: Revision, root: Path) -> list[str]:
        """List the files of the release's own wheel."""
        for distribution in installed.distributions(root):
            if distribution.name == name_of(revision.package or ""):
                return distribution.files()
        return []

    def install(self, revision: Revision, context: BuildContext) -> Environment:
        """Return the release, if it imports or has a program that starts."""
        name = f"{revision.package} {revision.id}"
        if not revision.python:
            raise UnavailableError(f"{name} has no wheel for Linux on {ARCH}", ProblemKind.NO_BUILD, revision.id)
        python = context.python(revision.python)

        def make(folder: Path) -> None:
            tools = prefix(folder, writable=True) + python + context.program("uv")
            if self.installable(revision):
                self._install_wheel(revision, context, tools)
            else:
                self._compile_sdist(revision, context, tools)
            self._check_that_it_works(revision, context, tools, folder)

        key = ["pypi", default_index(), self._command(revision), revision.python]
        return prefix(context.cached(f"Installing {name} for Python {revision.python}", key, make)) + python

    def manual_commands(self, revision: Revision) -> str:
        """Return the commands for uv."""
        return f"uv venv --python {revision.python} && . .venv/bin/activate\n{self._command(revision)}"

    @cached_property
    def _listings(self) -> dict[str, dict[str, Listed]]:
        return {name: list_releases(self.project.cache, self.config, name) for name in self.config.pypi}

    @property
    def _solved_together(self) -> list[str]:
        return split_by_source(self.config.requirements)[0]

    def _listed(self, revision: Revision) -> Listed:
        return self._listings[revision.package or ""][revision.id]

    def _install_wheel(self, revision: Revision, context: BuildContext, tools: Environment) -> None:
        failure = f"{revision.package} {revision.id} does not install"
        try:
            # An index can lack the dependencies of that day for this Python; the import check judges today's.
            _run_install(
                f"{self._command(revision)} || {self._command(revision, dated=False)}", context, tools, failure
            )
        except BuildError as error:
            if not error.is_worth_another_try:
                raise
            if _REFUSED_METADATA in str(error):
                _run_install(self._command_for_old_pip(revision), context, tools, failure)
            else:
                with_compiler = tools + context.tools(compiler=True)
                _run_install(self._command(revision, sdists=True), context, with_compiler, failure)

    def _compile_sdist(self, revision: Revision, context: BuildContext, tools: Environment) -> None:
        name = f"{revision.package} {revision.id}"
        failure = (
            f"{name} has no wheel for Linux on {ARCH}, and its sdist does not build (the limit is {_SDIST_SECONDS} s)"
        )
        # The build tools of its day may be too old for uv, so the second try's error is the one to quote.
        either = f"{self._command(revision)} 2>/dev/null || {self._command(revision, dated=False)}"
        command = f"timeout {_SDIST_SECONDS} sh -c {shlex.quote(either)}"
        _run_install(command, context, tools + context.tools(compiler=True), failure)

    def _check_that_it_works(self, revision: Revision, context: BuildContext, tools: Environment, root: Path) -> None:
        files = {"check.py": Path(__file__).with_name("import_check.py").read_bytes()}
        failure = f"{revision.package} {revision.id} does not import"
        try:
            # A signal on import may be the very crash that was reported, so only an error counts.
            script = f"python check.py import {shlex.quote(revision.package or '')}; [ $? != 1 ]"
            context.build(script, tools, files=files, network=False, failure=failure)
        except BuildError as import_failure:
            programs = installed.programs_among(self.own_files(revision, root))
            try:
                script = f"python check.py run {shlex.join(programs)}"
                context.build(script, tools, files=files, network=False, failure=failure)
            except BuildError:
                raise import_failure from None
            root.with_name(_IMPORT_ERROR_FILE).write_text(str(import_failure), "utf-8")

    def _command(self, revision: Revision, *, dated: bool = True, sdists: bool = False) -> str:
        """Return the command for uv. With `sdists`, a dependency that has no wheel is built."""
        package = revision.package or ""
        words = ["uv", "pip", "install"]
        if self.installable(revision):
            words += ["--only-binary", package if sdists else ":all:"]
        if revision.day and dated:
            words += ["--exclude-newer", str(dependency_day(revision))]
            if self.config.is_nightly:  # uv passes over a wheel that has no upload time
                words += ["--exclude-newer-package", f"{package}=false"]
        if self.config.index:
            words += ["--index", self.config.index]
        if self.config.find_links:
            words += ["--find-links", self.config.find_links]
        return shlex.join([*words, f"{package}=={revision.id}", *self._solved_together])

    def _command_for_old_pip(self, revision: Revision) -> str:
        """Return the command for a pip that still reads the version numbers which today's standard forbids."""
        words = ["python", "-m", "pip", "install", "--no-cache-dir", "--only-binary", ":all:"]
        words += ["--index-url", default_index(), f"{revision.package}=={revision.id}", *self._solved_together]
        return f"uv pip install {shlex.quote(_LENIENT_PIP)} && {shlex.join(words)}"


def _run_install(command: str, context: BuildContext, tools: Environment, failure: str) -> None:
    context.build(
        f"{MAKE_VENV} && {{ {command}; }} && rm -rf $UV_CACHE_DIR",
        tools,
        # With uv's cache in the same mount, files are linked into place and not copied.
        variables=uv_variables() | {"UV_CACHE_DIR": f"{PREFIX}/.uv"},
        failure=failure,
    )


def require_import(build: Environment) -> None:
    """Raise UnavailableError for a wheel that was kept only for its programs."""
    root = build.folder(PREFIX)
    if root and root.with_name(_IMPORT_ERROR_FILE).exists():
        raise UnavailableError(root.with_name(_IMPORT_ERROR_FILE).read_text("utf-8"), ProblemKind.BUILD_FAILED)
