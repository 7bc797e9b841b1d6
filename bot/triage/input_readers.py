"""Gives a library the input that a thread shows, through a fuzz harness, an example, or a driver of our own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import PurePosixPath

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.investigate.gates import names_only_its_kind
from bot.model.report import Report
from bot.model.repro import Repair, Repro, ReproFile
from bot.model.revision import Revision
from bot.report.crash.symbols import name_parts
from bot.report.repro.data_files import reads_its_argument
from bot.report.repro.languages import are_kin, ending_of, looks_like
from bot.triage.drivers import Driver, drivers
from bot.triage.investigation import Investigation

INPUTS_TRIED = 3
READERS_TRIED = 3
DRIVERS_TRIED = 3

_MAX_FILES_READ = 100
_MAX_READER_BYTES = 100_000
_HARNESS_OR_EXAMPLE = re.compile(r"fuzz|example|sample|demo", re.IGNORECASE)
_READS_TEXT = re.compile(r"parse|load|decode|unmarshal|from_?(?:str|slice|bytes)|compile|eval", re.IGNORECASE)
_MEMORY_SAFE_ENDINGS = (".rs", ".go")


class UsedProjectsReader(Repair):
    """The thread shows an input, and no program that reads it."""

    wording = "gave the input to the project's `{0}`"


class WroteDriver(Repair):
    """The thread shows an input, and the project has no program that reads it."""

    wording = "wrote a program that gives the input to `{0}`"


def candidates(investigation: Investigation, revision: Revision) -> Iterator[Repro]:
    """Yield each likely input beside each program that may read it: the thread's own, or the repository's, or ours."""
    config, report = investigation.case.project.config, investigation.case.report
    compiled_endings = config.compiled_endings
    inputs = _inputs(report, compiled_endings)[:INPUTS_TRIED]
    is_for_a_program = config.input_endings and "fuzz" not in report.text.lower()
    if is_for_a_program or not (inputs and compiled_endings):
        return
    posted = [file for file in report.repro.files if reads_its_argument(file.content)]
    for reader, file in product(posted, inputs):
        yield Repro((reader, file), guessed=True)
    repository, commit = investigation.catalog.repository, investigation.catalog.commit_of(revision)
    if posted or not (repository and commit):
        return
    readers = {}
    with suppress(GitError):
        readers = _readers(repository, commit, tuple(compiled_endings))
    likeliest = sorted(readers, key=lambda path: _promise(path, readers[path], report), reverse=True)
    for path, file in product(likeliest[:READERS_TRIED], inputs):
        reader = ReproFile(PurePosixPath(path).name, readers[path])
        yield Repro((reader, file), guessed=True).with_repair(UsedProjectsReader(path))
    ending = compiled_endings[0]
    for driver, file in product(_likeliest_drivers(repository, commit, ending, report), inputs):
        reader = ReproFile(f"driver{ending}", driver.source)
        yield Repro((reader, file), guessed=True).with_repair(WroteDriver(driver.function))


def _inputs(report: Report, compiled_endings: list[str]) -> list[ReproFile]:
    """List the candidates' lone files that are no source code. Text in no known language may bear a source's ending."""
    found = {}
    for file in (candidate.files[0] for candidate in report.candidates if len(candidate.files) == 1):
        if not any(are_kin(looks_like(file.content), ending) for ending in compiled_endings):
            ending = "" if ending_of(file.name) in compiled_endings else ending_of(file.name)
            found[file.content] = ReproFile(f"input{ending}", file.content)
    return list(found.values())


def _readers(repository: Repository, commit: str, endings: tuple[str, ...]) -> dict[str, str]:
    """Map the path of each harness or example that takes a file to its source."""
    paths = [path for path in repository.paths(commit) if path.endswith(endings) and _HARNESS_OR_EXAMPLE.search(path)]
    readers = {}
    for path in sorted(paths, key=lambda path: "fuzz" not in path)[:_MAX_FILES_READ]:
        source = repository.text(commit, path, _MAX_READER_BYTES) or ""
        if reads_its_argument(source):
            readers[path] = source
    return readers


def _promise(path: str, source: str, report: Report) -> tuple[bool, int, bool]:
    """Rank a reader: one that the thread names, then by the trace's functions that it calls, and then a harness."""
    called = _functions_in_the_trace(report).intersection(re.findall(r"\w+", source))
    return PurePosixPath(path).name in report.text, len(called), "fuzz" in path


def _likeliest_drivers(repository: Repository, commit: str, ending: str, report: Report) -> list[Driver]:
    """List drivers for the functions that the trace or the thread names, and then for those named as parsers."""
    if report.crash is None or (names_only_its_kind(report.crash) and ending not in _MEMORY_SAFE_ENDINGS):
        return []  # a wrong call of a C function crashes too, and only a signature tells that from the reported crash
    in_the_trace, words = _functions_in_the_trace(report), set(re.findall(r"\w+", report.text))

    def evidence(driver: Driver) -> tuple[bool, bool, bool]:
        name = re.split(r"::|\.", driver.function)[-1]
        is_named = driver.function in report.text and name in words and not driver.function.isalpha()
        return name in in_the_trace, is_named, bool(_READS_TEXT.search(name))

    found: list[Driver] = []
    with suppress(GitError):  # which is also how git says that nothing matches
        found = [driver for driver in dict.fromkeys(drivers(repository, commit, ending)) if any(evidence(driver))]
    # Of equals, the shortest name is the likeliest to be the library's main function.
    return sorted(found, key=lambda driver: (evidence(driver), -len(driver.function)), reverse=True)[:DRIVERS_TRIED]


def _functions_in_the_trace(report: Report) -> set[str]:
    frames = report.crash.frames if report.crash else ()
    return {name for frame in frames for name in name_parts(frame.function or "")[-1:]} - {"main"}
