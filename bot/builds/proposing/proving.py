"""Builds a checkout, looks at what came out, and returns a config that it has seen work."""

import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.version import Version

from bot.builds.build_log import BuildError
from bot.builds.proposing.build_systems import drafts_for
from bot.builds.proposing.draft import Draft
from bot.builds.proposing.draft_builder import Built, DraftBuilder, FailedDraftError
from bot.builds.proposing.older_commits import extend_back
from bot.builds.proposing.run_commands import InputFinder, compiles_a_repro, library_commands, starts
from bot.builds.sources.pypi_index import list_releases
from bot.git.tags import Tags
from bot.host.text_files import read_text
from bot.model.case import Watcher
from bot.model.problems import ProblemKind, UnavailableError
from bot.sandbox.interface import Sandbox
from config.schema import PypiBuild

_MAX_PROGRAMS = 20
_MAX_TAG_PATTERNS = 4


@dataclass(frozen=True)
class Proof:
    """The best config that was found, and what was seen of it."""

    draft: Draft
    seen: list[str] = field(default_factory=list)  # sentences for the config's heading
    error: UnavailableError | None = None  # why no build worked


def prove(folder: Path, cache: Path, sandbox: Sandbox, watcher: Watcher, history_minutes: float) -> Proof:
    """Try each way to build a checkout's HEAD until one gives something that runs, and then try older commits."""
    drafts = drafts_for(folder)
    failures: list[FailedDraftError] = []
    with ExitStack() as holds:
        builder = DraftBuilder(folder.resolve(), cache, sandbox, watcher, holds)
        prover = _Prover(builder)
        for draft in drafts:
            if failures and failures[-1].draft.system == draft.system:  # what it lacked, this one lacks too
                tools = tuple(dict.fromkeys([*failures[-1].draft.tools, *draft.tools]))
                draft = replace(draft, tools=tools, libraries=failures[-1].draft.libraries)
            watcher.step(f"Trying {draft.system}")
            try:
                at_head = prover.prove(draft)
            except FailedDraftError as failure:
                failures.append(failure)
                if failure.error.problem.is_ours and not isinstance(failure.error, BuildError):
                    break
            else:
                extended, reach = extend_back(builder, at_head, history_minutes)
                return Proof(extended, [f"It built {builder.describe(builder.head)} with {draft.system}.", *reach])
    return Proof(failures[0].draft, error=failures[0].error)


class _Prover:
    def __init__(self, builder: DraftBuilder) -> None:
        self._builder = builder
        self._tracked = builder.repository.paths(builder.head)
        readmes = [path for path in sorted(builder.folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*")) if path.is_file()]
        self._readme = "\n".join(map(read_text, readmes))

    def prove(self, draft: Draft) -> Built:
        """Make one draft work on HEAD, and fill in what its build shows."""
        built = self._builder.build_and_install(draft, self._builder.head)
        return replace(built, draft=self._with_releases(self._with_programs_and_commands(built)))

    def _with_programs_and_commands(self, built: Built) -> Draft:
        """Keep the programs that start and the commands that work. Fail if a repro could use nothing of the build."""
        self._builder.watcher.step("Trying what was built")
        draft = built.draft
        with self._builder.session(built) as session:
            programs = [name for name in self._main_first(built.programs)[:_MAX_PROGRAMS] if starts(session, name)]
            run = InputFinder(session, self._builder.folder, self._tracked, self._readme).commands(programs)
            compiling = library_commands(built.root, built.library_files(), is_cpp=self._builder.is_cpp()) or draft.run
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
            raise FailedDraftError(draft, UnavailableError(f"The build ended, but {problem}", ProblemKind.BUILD_FAILED))
        names = dict.fromkeys([self._builder.name, *built.modules[:1]])
        return replace(draft, programs=tuple(programs), run=run, names=tuple(names))

    def _main_first(self, programs: list[str]) -> list[str]:
        """Order programs: the one that is named as the project, and then by how often the README names them."""

        def rank(program: str) -> tuple[bool, int]:
            mentions = re.findall(rf"(?<![\w-]){re.escape(program)}(?![\w-])", self._readme)
            return program.lower() != self._builder.name.lower(), -len(mentions)

        return sorted(programs, key=rank)

    def _with_releases(self, draft: Draft) -> Draft:
        """Read the tags. Keep the name on PyPI only if its releases are this project's, and not a namesake's."""
        names = tuple(filter(None, (*draft.names, draft.published_as, *draft.programs[:1])))
        tags = Tags(self._builder.project(replace(draft, names=names)))
        published: set[Version] = set()
        if draft.published_as:
            with suppress(UnavailableError, ValueError):
                listed = list_releases(self._builder.cache, PypiBuild(pypi=(draft.published_as,)), draft.published_as)
                published = set(map(Version, listed))
        shared = published & set(map(Version, tags.commits))
        is_ours = len(shared) > 1 and len(shared) * 2 >= min(len(published), len(tags.commits))
        patterns = tuple(tags.patterns()[:_MAX_TAG_PATTERNS])
        return replace(draft, tags=patterns, published_as=draft.published_as if is_ours else None)
