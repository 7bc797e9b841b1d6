"""Gives the project a thread's input: through its program, a fuzz harness, an example, or a driver of our own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, pairwise, zip_longest
from pathlib import PurePosixPath

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.investigate.commands import failed_to_compile
from bot.model.outcome import Outcome
from bot.model.report import Report
from bot.model.repro import Repair, Repro, ReproFile
from bot.model.revision import Revision
from bot.report.crash.symbols import name_parts
from bot.report.crash.wording import names_only_its_kind
from bot.report.repro.data_files import reads_its_argument
from bot.report.repro.languages import are_kin, looks_like
from bot.triage.drivers import Driver, drivers
from bot.triage.investigation import Investigation
from bot.triage.open_inputs import INPUT, examples, with_variable_defined

BLOCKS_TRIED = 3
READERS_TRIED = 3
DRIVERS_TRIED = 3
EXAMPLES_TRIED = 2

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


class UsedDocsExample(Repair):
    """The thread shows an input, and the docs show the calls that such an input goes through."""

    wording = "put the input into an example from `{0}`"


def for_the_program(investigation: Investigation) -> Iterator[Repro]:
    """Yield each loose input as a file, for a project that has a program."""
    config = investigation.case.project.config
    if config.input_endings or config.programs:
        name = f"{INPUT}{next(iter(config.input_endings), '.txt')}"
        for text in investigation.case.report.loose_inputs:
            is_a_line = bool(text) and text.isprintable()
            yield Repro((ReproFile(name, f"{text}\n" if is_a_line else text),), guessed=True)


def candidates(investigation: Investigation, revision: Revision) -> Iterator[Repro]:
    """Yield the likeliest input beside each program that may read it: the thread's own, the repository's, or ours."""
    for file in _inputs(investigation)[:1]:
        for reader in _all_readers(investigation, revision):
            yield replace(reader, files=(*reader.files, file), guessed=True)


def with_next_input(investigation: Investigation, repro: Repro, outcome: Outcome) -> Iterator[Repro]:
    """Yield a reader that compiles with the next input, and code that lacks only its input with the first.

    These follow a reader's repairs, so that those are found once and not again for each input.
    """
    if repro.origin != "thread" or not repro.files or not (inputs := _inputs(investigation)):
        return
    if failed_to_compile(repro, outcome, investigation.case.project.config):
        for reader in with_variable_defined(repro, outcome):
            yield replace(reader, files=(*reader.files, inputs[0]))
        return
    for current, following in pairwise(inputs):
        if current in repro.files[1:]:
            yield replace(repro, files=tuple(following if file == current else file for file in repro.files))


def _inputs(investigation: Investigation) -> list[ReproFile]:
    """List a library's possible inputs: the candidates' lone files that are no source code, and the loose ones."""
    config, report = investigation.case.project.config, investigation.case.report
    is_for_a_program = config.input_endings and "fuzz" not in report.text.lower()
    if is_for_a_program or not config.compiled_endings:
        return []
    alone = [candidate.files[0].content for candidate in report.candidates if len(candidate.files) == 1]
    texts = [text for text in alone if not any(are_kin(looks_like(text), each) for each in config.compiled_endings)]
    # A block adds a line end, which an input of one line seldom had.
    texts = [text.removesuffix("\n") if text.count("\n") == 1 else text for text in texts[:BLOCKS_TRIED]]
    return [ReproFile(INPUT, text) for text in dict.fromkeys([*texts, *report.loose_inputs])]


def _all_readers(investigation: Investigation, revision: Revision) -> Iterator[Repro]:
    report, endings = investigation.case.report, investigation.case.project.config.compiled_endings
    posted = [file for file in report.repro.files if reads_its_argument(file.content)]
    yield from (Repro((file,)) for file in posted)
    repository, commit = investigation.catalog.repository, investigation.catalog.commit_of(revision)
    if posted or not (repository and commit and report.crash):
        return
    readers = {}
    with suppress(GitError):
        readers = _readers(repository, commit, tuple(endings))
    for path in sorted(readers, key=lambda path: _promise(path, readers[path], report), reverse=True)[:READERS_TRIED]:
        yield _reader(PurePosixPath(path).name, readers[path], UsedProjectsReader(path))
    ending = endings[0]
    if names_only_its_kind(report.crash) and ending not in _MEMORY_SAFE_ENDINGS:
        return  # a wrong call of a C function crashes too, and only a signature tells that from the reported crash
    written = (
        _reader(f"driver{ending}", driver.source, WroteDriver(driver.function))
        for driver in _likeliest_drivers(repository, commit, ending, report)
    )
    documented = (
        _reader(f"example{ending}", source, UsedDocsExample(path))
        for path, source in islice(examples(repository, commit, ending), EXAMPLES_TRIED)
    )
    yield from filter(None, chain.from_iterable(zip_longest(written, documented)))


def _reader(name: str, source: str, repair: Repair) -> Repro:
    return Repro((ReproFile(name, source),), repairs=(repair,))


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
