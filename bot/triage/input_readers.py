"""Gives a library the input that a thread shows, through a fuzz harness or one of the project's examples."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import PurePosixPath

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.model.report import Report
from bot.model.repro import Repair, Repro, ReproFile
from bot.model.revision import Revision
from bot.report.crash.symbols import name_parts
from bot.report.repro.data_files import reads_its_argument
from bot.report.repro.languages import are_kin, ending_of, looks_like
from bot.triage.investigation import Investigation

INPUTS_TRIED = 3
READERS_TRIED = 3

_MAX_FILES_READ = 100
_MAX_READER_BYTES = 100_000
_HARNESS_OR_EXAMPLE = re.compile(r"fuzz|example|sample|demo", re.IGNORECASE)


class UsedProjectsReader(Repair):
    """The thread shows an input, and no program that reads it."""

    wording = "gave the input to the project's `{0}`"


def candidates(investigation: Investigation, revision: Revision) -> Iterator[Repro]:
    """Yield each likely input beside each program that may read it: the thread's own, or else the repository's."""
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
        source = (repository.file(commit, path, _MAX_READER_BYTES) or b"").decode("utf-8", "surrogateescape")
        if reads_its_argument(source):
            readers[path] = source
    return readers


def _promise(path: str, source: str, report: Report) -> tuple[bool, int, bool]:
    """Rank a reader: one that the thread names, then by the trace's functions that it calls, and then a harness."""
    frames = report.crash.frames if report.crash else ()
    functions = {name for frame in frames for name in name_parts(frame.function or "")[-1:]} - {"main"}
    called = functions.intersection(re.findall(r"\w+", source))
    return PurePosixPath(path).name in report.text, len(called), "fuzz" in path
