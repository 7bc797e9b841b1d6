"""Takes candidates from the project's own tests: those that likely fixes add, and those nearest to the trace."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from itertools import islice
from pathlib import PurePosixPath
from posixpath import splitext

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchSet

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.history.fixes import likely_fixes
from bot.history.index import is_source
from bot.investigate.project_tests import cases_in, is_test_input
from bot.investigate.pytest_cases import SCRIPT, fixtures_for
from bot.model.repro import Repro, ReproFile, SourceTest
from bot.model.revision import Revision
from bot.report.crash.symbols import name_parts
from bot.signature.places import telling_frames
from bot.triage.investigation import Investigation

log = logging.getLogger(__name__)

FIXES_TRIED = 10
TESTS_OF_A_COMMIT = 4
CASES_OF_A_TEST = 4
EXISTING_TESTS_TRIED = 10
MAX_TEST_BYTES = 1024 * 1024

_FRAMES_SEARCHED = 4
_MIN_NAME_LENGTH = 4
_MAX_HELPERS = 5


def candidates(investigation: Investigation, revision: Revision, head: str | None = None) -> list[Repro]:
    """List the tests to try on a revision, likeliest first. They only run there, so no later commit is built."""
    repository, start = investigation.catalog.repository, investigation.catalog.commit_of(revision)
    if repository is None:
        return []
    investigation.case.watcher.step("Looking for a test that shows the crash")
    if start is None and revision.day:
        start = repository.commit_at(revision.day)
    if start is None:
        return []
    finder = _TestFinder(investigation, repository)
    try:
        proposed = finder.added_by(SourceTest("", head), since=start) if head else ()
        return [*proposed, *finder.of_likely_fixes(start), *finder.of_pull_requests(), *finder.nearest_the_trace(start)]
    except GitError as error:
        log.warning("could not read the project's tests: %s", error)
        return []


def changes_source(investigation: Investigation, repository: Repository, commit: str) -> bool:
    """Tell whether a commit changes more than tests, docs and release notes."""
    finder = _TestFinder(investigation, repository)
    paths = _changed_paths(repository, f"{commit}^", commit)
    return any(is_source(path) and not finder.is_among_tests(path) for path in paths)


def earlier_forms(investigation: Investigation, repository: Repository, commit: str, path: str) -> Iterator[Repro]:
    """Yield the cases of a test file that a commit changes or adds to, as they stood before it."""
    return _TestFinder(investigation, repository).before(commit, path)


class _TestFinder:
    """Reads tests from the repository. Their text is as untrusted as an issue's, and only ever runs in the sandbox."""

    def __init__(self, investigation: Investigation, repository: Repository) -> None:
        self.investigation = investigation
        self.case = investigation.case
        self.config = investigation.case.project.config
        self.repository = repository

    def of_likely_fixes(self, start: str) -> Iterator[Repro]:
        """Yield the tests that the best-ranked later commits add."""
        case = self.case
        for fix in likely_fixes(case.project, case.report, since=start, number=case.number, limit=FIXES_TRIED):
            if parent := self.repository.resolve(f"{fix.commit}^"):
                yield from self.added_by(SourceTest("", fix.commit), since=parent)

    def of_pull_requests(self) -> Iterator[Repro]:
        """Yield the tests that open pull requests to the crashing file add."""
        site = self.investigation.findings.site
        if site is None or self.case.fetch_pull_requests is None:
            return
        for number, head in self.case.fetch_pull_requests(site).items():
            if base := self.repository.merge_base(self.repository.head(), head):
                yield from self.added_by(SourceTest("", head, number), since=base)

    def added_by(self, source: SourceTest, since: str) -> Iterator[Repro]:
        """Yield the cases that the commit `source.added_by` has added or changed since an earlier one."""
        commit = source.added_by or ""
        paths = list(filter(self._is_test, _changed_paths(self.repository, since, commit)))
        for path in self._inputs_among(paths)[:TESTS_OF_A_COMMIT]:
            hunks = self._hunks(since, commit, path)
            added_lines = {line.target_line_no or 0 for hunk in hunks for line in hunk.target_lines()}
            yield from self._cases(commit, replace(source, path=path), added_lines or None)

    def before(self, commit: str, path: str) -> Iterator[Repro]:
        """Yield the cases of the parent's file that hold a line which the commit changes, or adds to."""
        lines: set[int] = set()
        for hunk in self._hunks(f"{commit}^", commit, path):
            lines.update(range(hunk.source_start, hunk.source_start + max(hunk.source_length, 1)))
        return self._cases(self.repository.commit(f"{commit}^"), SourceTest(path), lines or None)

    def nearest_the_trace(self, commit: str) -> Iterator[Repro]:
        """Yield the existing tests whose paths or contents name the crashing functions and files."""
        tests = self._inputs_among(list(filter(self._is_test, self.repository.paths(commit))))
        nearness: Counter[str] = Counter()
        for depth, name in enumerate(self._names_in_the_trace(), 1):
            holders = set(self._files_holding(name, commit, tests))
            holders.update(path for path in tests if name.lower() in path.lower())
            # A name that many tests hold says little of each.
            nearness.update({path: len(tests) // (depth * len(holders)) + 1 for path in holders})
        nearest = sorted(tests, key=lambda path: -nearness[path])
        for path in nearest[:EXISTING_TESTS_TRIED]:
            if nearness[path] or len(tests) <= EXISTING_TESTS_TRIED:
                yield from self._cases(commit, SourceTest(path), added_lines=None)

    def is_among_tests(self, path: str) -> bool:
        """Tell whether a file lies where the project keeps its tests."""
        if self.config.tests.paths:
            return any(fnmatch(path, glob) for glob in self.config.tests.paths)
        return any(word in path.lower() for word in ("test", "spec/", "regress", "fixtures", "fuzz", "crashes"))

    def _is_test(self, path: str) -> bool:
        return self.is_among_tests(path) and not path.startswith(".") and is_test_input(path, self.config)

    def _inputs_among(self, paths: list[str]) -> list[str]:
        """Put first what the config can run, and drop its namesakes: they hold its expected output or its options."""
        endings = tuple(self.config.run)
        runnable = [path for path in paths if path.endswith(endings)]
        stems = {splitext(path)[0] for path in runnable}
        return runnable + [path for path in paths if splitext(path)[0] not in stems]

    def _names_in_the_trace(self) -> list[str]:
        names: list[str] = []
        for frame in telling_frames(self.investigation.probe.judge.reported, _FRAMES_SEARCHED):
            names += name_parts(frame.function or "")[-1:]
            names.append(PurePosixPath(frame.file or "").stem)
        identifiers = filter(str.isidentifier, dict.fromkeys(names))
        return [name for name in identifiers if len(name) >= _MIN_NAME_LENGTH]

    def _files_holding(self, name: str, commit: str, tests: list[str]) -> Iterator[str]:
        folders = sorted({path.partition("/")[0] for path in tests})
        with suppress(GitError):  # which is also how git says that nothing matches
            listing = self.repository.run("grep", "-l", "-z", "-F", "-e", name, commit, "--", *folders)
            yield from {entry.removeprefix(f"{commit}:") for entry in listing.split("\0")}.intersection(tests)

    def _hunks(self, since: str, commit: str, path: str) -> list[Hunk]:
        """List the changes to a file, without their context. The list is empty if the diff does not tell."""
        diff = self.repository.run("diff-tree", "-p", "--no-ext-diff", "-U0", since, commit, "--", path)
        with suppress(UnidiffParseError):
            return [hunk for file in PatchSet(diff + "\n") for hunk in file]
        return []

    def _cases(self, commit: str, source: SourceTest, added_lines: set[int] | None) -> Iterator[Repro]:
        test = self._file(commit, source.path)
        if test is None:
            return
        for bare in islice(cases_in(test, added_lines, self.config), CASES_OF_A_TEST):
            case = self._with_fixtures(commit, source.path, bare)
            helpers = self._helpers(commit, source.path, case)
            yield replace(case, files=(*case.files, *helpers), origin="test", source=source, guessed=True)

    def _with_fixtures(self, commit: str, path: str, case: Repro) -> Repro:
        """Add the fixtures that a pytest function asks for, from the nearest `conftest.py` that has any of them."""
        script = case.files[0]
        if script.name != SCRIPT:
            return case
        for folder in PurePosixPath(path).parents:
            conftest = self._file(commit, str(folder / "conftest.py"))
            if conftest and (fixtures := fixtures_for(script.content, conftest.content)):
                return replace(case, files=(*case.files, fixtures))
        return case

    def _helpers(self, commit: str, path: str, case: Repro) -> list[ReproFile]:
        """Read the files beside a test and below it that it names, such as a module that it imports or its data."""
        text = "\n".join([case.command or "", *(file.content for file in case.files)])
        folder = path[: path.rfind("/") + 1]
        listing = self.repository.run("ls-tree", "-r", "-z", "--name-only", commit, "--", folder or ".")
        others = [each.removeprefix(folder) for each in listing.split("\0") if each not in ("", path)]
        named = [name for name in others if name not in case.contents and _is_named_in(name, text)]
        files = {name: self._file(commit, folder + name) for name in named[:_MAX_HELPERS]}
        return [replace(file, name=name) for name, file in files.items() if file]

    def _file(self, commit: str, path: str) -> ReproFile | None:
        text = self.repository.text(commit, path, MAX_TEST_BYTES)
        if text is None:
            return None
        return ReproFile(PurePosixPath(path).name, text)


def _changed_paths(repository: Repository, since: str, commit: str) -> list[str]:
    listing = repository.run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", since, commit)
    return list(filter(None, listing.split("\0")))


def _is_named_in(name: str, text: str) -> bool:
    stem = splitext(name)[0]
    spellings = (name, f"./{stem}", f"import {stem}", f"from {stem} ")
    return any(spelling in text for spelling in spellings)
