"""Builds a checkout, mends the recipe by its errors, and returns a config that it has seen work."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from packaging.version import Version

from bot.builds import installed
from bot.builds.allow_list import name_of
from bot.builds.build_context import LIBRARIES, BuildContext
from bot.builds.build_log import BuildError, log_lines
from bot.builds.catalog import Catalog
from bot.builds.environment import Environment
from bot.builds.proposing.build_systems import drafts_for
from bot.builds.proposing.draft import Draft
from bot.builds.proposing.mending import mend
from bot.builds.proposing.products import surveying, with_install_lines
from bot.builds.proposing.run_commands import InputFinder, compiles_a_repro, library_commands, starts
from bot.builds.sources.pypi_index import list_releases
from bot.git.checkout import check_out, submodule_urls
from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.host.scratch import scratch_folder
from bot.host.text_files import read_text
from bot.model.case import Case, Project, Watcher
from bot.model.problems import ProblemKind, UnavailableError
from bot.model.report import Report
from bot.model.revision import SHORT_HASH_LENGTH
from bot.sandbox.interface import Guards, Sandbox, SandboxSession, SandboxSpec
from config.errors import InputError
from config.schema import PypiBuild, RepoConfig

_MAX_MENDS = 12
_MAX_EARLIER_DRAFTS = 2
_MAX_PROGRAMS = 20
_MAX_TAG_PATTERNS = 4
_DAYS_BACK = (365, 182, 91, 30)  # older commits are tried in this order, until one builds
_INSTALL_THEMSELVES = ("Python", "Cargo", "Go")
_CPP_ENDINGS = (".cc", ".cpp", ".cxx", ".hpp", ".hh")


@dataclass(frozen=True)
class Proof:
    """The best config that was found, and what was seen of it."""

    draft: Draft
    seen: list[str] = field(default_factory=list)  # sentences for the config's heading
    error: UnavailableError | None = None  # why no build worked


class _FailedDraftError(Exception):
    """A draft that no mend makes work."""

    def __init__(self, draft: Draft, error: UnavailableError) -> None:
        self.draft = draft
        self.error = error


def prove(folder: Path, cache: Path, sandbox: Sandbox, watcher: Watcher) -> Proof:
    """Try each way to build a checkout's HEAD until one gives something that runs."""
    drafts = drafts_for(folder)
    failures: list[_FailedDraftError] = []
    with ExitStack() as holds:
        prover = _Prover(folder.resolve(), cache, sandbox, watcher, holds)
        for draft in drafts:
            if failures and failures[-1].draft.system == draft.system:  # what it lacked, this one lacks too
                tools = tuple(dict.fromkeys([*failures[-1].draft.tools, *draft.tools]))
                draft = replace(draft, tools=tools, libraries=failures[-1].draft.libraries)
            watcher.step(f"Trying {draft.system}")
            try:
                return prover.prove(draft)
            except _FailedDraftError as failure:
                failures.append(failure)
                if failure.error.problem.is_ours and not isinstance(failure.error, BuildError):
                    break
    return Proof(failures[0].draft, error=failures[0].error)


@dataclass(frozen=True)
class _Built:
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


class _Prover:
    def __init__(self, folder: Path, cache: Path, sandbox: Sandbox, watcher: Watcher, holds: ExitStack) -> None:
        if not (folder / ".git").exists():
            raise InputError(f"{folder}: not the top folder of a git clone; only commits can be built")
        self._folder = folder
        self._cache = cache
        self._sandbox = sandbox
        self._watcher = watcher
        self._holds = holds
        self._repository = Repository(folder)
        self._head = self._repository.commit("HEAD")
        self._tracked = self._repository.paths(self._head)
        origin = self._repository.run("config", "--default", folder.name, "--get", "remote.origin.url")
        if not re.match(r"\w+://|git@", origin):
            origin = folder.name
        self._name = origin.rstrip("/").rpartition("/")[2].removesuffix(".git")
        readmes = [path for path in sorted(folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*")) if path.is_file()]
        self._readme = "\n".join(map(read_text, readmes))

    def prove(self, draft: Draft) -> Proof:
        """Make one draft work, and fill in what its build shows."""
        built = self._build_and_install(draft, self._head)
        draft = self._with_releases(self._with_programs_and_commands(built))
        draft, reach = self._try_older_commits(draft)
        seen = [f"It built {self._describe(self._head)} with {draft.system}.", reach]
        draft = self._with_earlier_build_system(draft)
        if draft.since and draft.earlier:
            last = self._describe(self._repository.commit(f"{draft.since}^"))
            seen.append(f"Commits without {draft.build_file} use {draft.earlier.system}, which built {last}.")
        return Proof(draft, seen)

    def _build_and_install(self, draft: Draft, commit: str) -> _Built:
        """Build a commit. Where its own install step leaves something out, add lines for that and build again."""
        draft = replace(draft, names=(self._name,), programs=())
        if submodule_urls(self._repository, commit):
            draft = replace(draft, submodules=())  # each is added when the build misses it
        if draft.system in _INSTALL_THEMSELVES:
            return self._build_and_mend(draft, commit)
        survey = self._build_and_mend(replace(draft, run={}), commit, surveying)
        complete = with_install_lines(survey.draft, survey.root, self._repository.paths(commit), self._name.lower())
        if complete == survey.draft:
            return survey
        return self._build_and_mend(complete, commit)

    def _with_earlier_build_system(self, draft: Draft) -> Draft:
        """Add a recipe for the commits from before the draft's build file, if one gives what a repro needs."""
        if draft.system in _INSTALL_THEMSELVES:
            return draft
        path = str(Path(draft.subfolder, draft.build_file))
        log = ("log", "--first-parent", "--no-renames", "--diff-filter=A", "--max-count=1", "--format=%H %P")
        added, *parents = self._repository.run(*log, self._head, "--", path).split() or [""]
        if not parents:
            return draft
        for earlier in self._drafts_at(parents[0])[:_MAX_EARLIER_DRAFTS]:
            self._watcher.step(f"Trying {earlier.system} on {self._describe(parents[0])}, which has no {path}")
            # All entries of a config share its tools and libraries.
            tools = tuple(dict.fromkeys([*draft.tools, *earlier.tools]))
            with suppress(_FailedDraftError, UnavailableError):
                built = self._build_and_install(replace(earlier, tools=tools, libraries=draft.libraries), parents[0])
                if self._serves_as(built, draft):
                    shared = replace(draft, tools=built.draft.tools, libraries=built.draft.libraries)
                    self._build(shared, self._head)
                    return replace(shared, since=added, earlier=built.draft)
        return draft

    def _drafts_at(self, commit: str) -> list[Draft]:
        with scratch_folder(self._cache) as scratch:
            check_out(Project(None, RepoConfig(), self._cache, self._folder), commit, scratch / "src", commit, ())
            try:
                return drafts_for(scratch / "src")
            except InputError:
                return []

    def _serves_as(self, built: _Built, draft: Draft) -> bool:
        """Tell whether a build has the draft's main program or, for a library, links as the draft's `run` does."""
        linking = [(ending, command) for ending, command in draft.run.items() if "$PREFIX/lib" in command]
        with self._session(built) as session:
            if draft.programs and len(linking) < len(draft.run):
                return starts(session, draft.programs[0])
            if linking:
                return compiles_a_repro(session, *linking[0])
            return any(starts(session, program) for program in draft.programs[:1])

    def _project(self, draft: Draft) -> Project:
        config = RepoConfig.model_validate(replace(draft, published_as=None).config_keys())
        return Project(None, config, self._cache, self._folder)

    def _build(self, draft: Draft, commit: str) -> _Built:
        project = self._project(draft)
        catalog = Catalog(Case(Report("", ""), project, self._repository.day_of(commit)))
        context = BuildContext(project, self._sandbox, self._watcher, self._holds, is_manual=True)
        revision = catalog.commit(catalog.builders[0], commit)
        environment = catalog.environment(revision, context)
        return _Built(
            draft, environment, catalog.programs(revision, environment), catalog.modules(revision, environment)
        )

    def _build_and_mend(self, draft: Draft, commit: str, dress: Callable[[Draft], Draft] | None = None) -> _Built:
        """Build a commit, mending the draft after each failure. `dress` changes each draft for its build alone."""
        submodules = list(submodule_urls(self._repository, commit))
        failure = None
        for _ in range(_MAX_MENDS):
            try:
                return replace(self._build(dress(draft) if dress else draft, commit), draft=draft)
            except BuildError as error:
                failure = _FailedDraftError(draft, error)
                mended = mend(draft, str(error).splitlines()[1:], list(log_lines(error.log)), submodules)
                if error.over_limit or not mended:
                    break
            except UnavailableError as error:
                if failure:  # the mend can't be had; the error that called for it still comes first
                    error = UnavailableError(f"{failure.error}\n\nMending that failed: {error}", error.problem.kind)
                raise _FailedDraftError(draft, error) from None
            self._watcher.step(f"That failed; trying it with {mended.change}")
            draft = mended.draft
        assert failure
        raise failure

    @contextmanager
    def _session(self, built: _Built) -> Iterator[SandboxSession]:
        limits = self._project(built.draft).config.limits
        guards = Guards(limits.seconds, limits.memory_mb, limits.disk_mb, limits.processes)
        spec = SandboxSpec(built.environment.mounts, built.environment.variables, guards, self._watcher.check)
        with self._sandbox.open(spec) as session:
            yield session

    def _with_programs_and_commands(self, built: _Built) -> Draft:
        """Keep the programs that start and the commands that work. Fail if a repro could use nothing of the build."""
        self._watcher.step("Trying what was built")
        draft = built.draft
        with self._session(built) as session:
            programs = [name for name in self._main_first(built.programs)[:_MAX_PROGRAMS] if starts(session, name)]
            run = InputFinder(session, self._folder, self._tracked, self._readme).commands(programs)
            compiling = library_commands(built.root, built.library_files(), is_cpp=self._is_cpp()) or draft.run
            if run and ".c" in compiling:  # an interpreter is seldom embedded by a report, and then from C
                compiling = {".c": compiling[".c"]}
            for ending, command in compiling.items():
                if ending not in run and compiles_a_repro(session, ending, command):
                    run[ending] = command
            problem = None
            if built.modules:
                imported = session.run(f"python -c 'import {built.modules[0]}'")
                problem = imported.status and f"`import {built.modules[0]}` fails:\n{imported.output}"
            elif not programs and not run:
                problem = "it made no program that starts, and no library that links"
        if problem:
            raise _FailedDraftError(
                draft, UnavailableError(f"The build ended, but {problem}", ProblemKind.BUILD_FAILED)
            )
        names = dict.fromkeys([self._name, *built.modules[:1]])
        return replace(draft, programs=tuple(programs), run=run, names=tuple(names))

    def _main_first(self, programs: list[str]) -> list[str]:
        """Order programs: the one that is named as the project, and then by how often the README names them."""

        def rank(program: str) -> tuple[bool, int]:
            mentions = re.findall(rf"(?<![\w-]){re.escape(program)}(?![\w-])", self._readme)
            return program.lower() != self._name.lower(), -len(mentions)

        return sorted(programs, key=rank)

    def _is_cpp(self) -> bool:
        cpp_files = sum(path.endswith(_CPP_ENDINGS) for path in self._tracked)
        return cpp_files > sum(path.endswith(".c") for path in self._tracked)

    def _with_releases(self, draft: Draft) -> Draft:
        """Read the tags. Keep the name on PyPI only if its releases are this project's, and not a namesake's."""
        names = tuple(filter(None, (*draft.names, draft.published_as, *draft.programs[:1])))
        tags = Tags(self._project(replace(draft, names=names)))
        published: set[Version] = set()
        if draft.published_as:
            with suppress(UnavailableError, ValueError):
                listed = list_releases(self._cache, PypiBuild(pypi=(draft.published_as,)), draft.published_as)
                published = set(map(Version, listed))
        shared = published & set(map(Version, tags.commits))
        is_ours = len(shared) > 1 and len(shared) * 2 >= min(len(published), len(tags.commits))
        patterns = tuple(tags.patterns()[:_MAX_TAG_PATTERNS])
        return replace(draft, tags=patterns, published_as=draft.published_as if is_ours else None)

    def _try_older_commits(self, draft: Draft) -> tuple[Draft, str]:
        """Return the draft with the mends that older commits need, and a sentence on how far back it works."""
        now = self._repository.time_of(self._head)
        older = [self._repository.commit_before(now - timedelta(days=days)) for days in _DAYS_BACK]
        failed = ""
        for commit in dict.fromkeys(filter(None, older)):
            self._watcher.step(f"Trying an older commit, {self._describe(commit)}")
            try:
                mended = self._build_and_mend(draft, commit).draft
                if mended != draft:
                    self._build(mended, self._head)
            except (_FailedDraftError, UnavailableError):
                failed = f" It fails on {self._describe(commit)}; see `since` and `until` for a second recipe."
            else:
                return mended, f"It works as far back as {self._describe(commit)}, at least.{failed}"
        return draft, failed.strip() or "The history is too short to try an older commit."

    def _describe(self, commit: str) -> str:
        return f"{commit[:SHORT_HASH_LENGTH]} ({self._repository.day_of(commit)})"
