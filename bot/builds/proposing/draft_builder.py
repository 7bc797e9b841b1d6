"""Builds a clone's commits by a draft, and mends the draft until the build works."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bot.builds import installed
from bot.builds.allow_list import name_of
from bot.builds.build_context import LIBRARIES, BuildContext
from bot.builds.build_log import BuildError, log_lines
from bot.builds.catalog import Catalog
from bot.builds.environment import Environment
from bot.builds.proposing.draft import Draft
from bot.builds.proposing.mending import mend
from bot.builds.proposing.products import surveying, with_install_lines
from bot.git.checkout import submodule_urls
from bot.git.repository import Repository
from bot.model.case import Case, Project, Watcher
from bot.model.problems import UnavailableError
from bot.model.report import Report
from bot.model.revision import SHORT_HASH_LENGTH
from bot.sandbox.interface import Guards, Sandbox, SandboxSession, SandboxSpec
from config.errors import InputError
from config.schema import RepoConfig

_MAX_MENDS = 12
_CPP_ENDINGS = (".cc", ".cpp", ".cxx", ".hpp", ".hh")
_INSTALL_THEMSELVES = ("Python", "Cargo", "Go")


class FailedDraftError(Exception):
    """A draft that no mend makes work."""

    def __init__(self, draft: Draft, error: UnavailableError) -> None:
        self.draft = draft
        self.error = error


@dataclass(frozen=True)
class Built:
    """A build that worked, and the draft that made it."""

    draft: Draft
    environment: Environment
    programs: list[str]
    modules: list[str]

    @property
    def root(self) -> Path:
        """Return the build's $PREFIX on the host."""
        return self.environment.mounts[0].source

    def library_files(self) -> list[str]:
        """List the files of the draft's `libraries`."""
        folder = self.environment.folder(LIBRARIES)
        if not folder:
            return []
        return [file for spec in self.draft.libraries for file in installed.conda_files(folder, name_of(spec))]


class DraftBuilder:
    """Makes the builds of one `crashbot init`. They are safe from eviction until `holds` is closed."""

    def __init__(self, folder: Path, cache: Path, sandbox: Sandbox, watcher: Watcher, holds: ExitStack) -> None:
        if not (folder / ".git").exists():
            raise InputError(f"{folder}: not the top folder of a git clone; only commits can be built")
        self.folder = folder
        self.cache = cache
        self.watcher = watcher
        self.repository = Repository(folder)
        self.head = self.repository.commit("HEAD")
        origin = self.repository.run("config", "--default", folder.name, "--get", "remote.origin.url")
        if not re.match(r"\w+://|git@", origin):
            origin = folder.name
        self.name = origin.rstrip("/").rpartition("/")[2].removesuffix(".git")
        self._sandbox = sandbox
        self._holds = holds

    def is_cpp(self) -> bool:
        """Tell whether HEAD has more files of C++ than of C."""
        paths = self.repository.paths(self.head)
        return sum(path.endswith(_CPP_ENDINGS) for path in paths) > sum(path.endswith(".c") for path in paths)

    def project(self, draft: Draft) -> Project:
        """Return the clone as a project whose config is the draft, with source builds only."""
        config = RepoConfig.model_validate(replace(draft, published_as=None).config_keys())
        return Project(None, config, self.cache, self.folder)

    def build(self, draft: Draft, commit: str) -> Built:
        """Build a commit by the draft as it is. Raise UnavailableError if that fails."""
        project = self.project(draft)
        catalog = Catalog(Case(Report("", ""), project, self.repository.day_of(commit)))
        context = BuildContext(project, self._sandbox, self.watcher, self._holds, is_manual=True)
        revision = catalog.commit(catalog.builders[0], commit)
        environment = catalog.environment(revision, context)
        return Built(
            draft, environment, catalog.programs(revision, environment), catalog.modules(revision, environment)
        )

    def build_and_mend(self, draft: Draft, commit: str, dress: Callable[[Draft], Draft] | None = None) -> Built:
        """Build a commit, mending the draft after each failure. `dress` changes each draft for its build alone."""
        submodules = list(submodule_urls(self.repository, commit))
        failure = None
        for _ in range(_MAX_MENDS):
            try:
                return replace(self.build(dress(draft) if dress else draft, commit), draft=draft)
            except BuildError as error:
                failure = FailedDraftError(draft, error)
                mended = mend(draft, str(error).splitlines()[1:], list(log_lines(error.log)), submodules)
                if error.over_limit or not mended:
                    break
            except UnavailableError as error:
                if failure:  # the mend can't be had; the error that called for it still comes first
                    error = UnavailableError(f"{failure.error}\n\nMending that failed: {error}", error.problem.kind)
                raise FailedDraftError(draft, error) from None
            self.watcher.step(f"That failed; trying it with {mended.change}")
            draft = mended.draft
        assert failure
        raise failure

    def build_and_install(self, draft: Draft, commit: str) -> Built:
        """Build a commit. Where its own install step leaves something out, add lines for that and build again."""
        draft = replace(draft, names=(self.name,), programs=())
        if submodule_urls(self.repository, commit):
            draft = replace(draft, submodules=())  # each is added when the build misses it
        if draft.system in _INSTALL_THEMSELVES:
            return self.build_and_mend(draft, commit)
        survey = self.build_and_mend(replace(draft, run={}), commit, surveying)
        complete = with_install_lines(survey.draft, survey.root, self.repository.paths(commit), self.name.lower())
        if complete == survey.draft:
            return survey
        return self.build_and_mend(complete, commit)

    @contextmanager
    def session(self, built: Built) -> Iterator[SandboxSession]:
        """Open a sandbox in which a repro would run on a build."""
        limits = self.project(built.draft).config.limits
        guards = Guards(limits.seconds, limits.memory_mb, limits.disk_mb, limits.processes)
        spec = SandboxSpec(built.environment.mounts, built.environment.variables, guards, self.watcher.check)
        with self._sandbox.open(spec) as session:
            yield session

    def describe(self, commit: str) -> str:
        """Name a commit for people, with its day."""
        return f"{commit[:SHORT_HASH_LENGTH]} ({self.repository.day_of(commit)})"
