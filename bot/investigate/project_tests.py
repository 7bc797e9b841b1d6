"""Turns one file of a project's test suite into candidates, by the format that the file has."""

import re
import shlex
import textwrap
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath

from bot.investigate.pytest_cases import IsNew, pytest_cases
from bot.model.repro import Repro, ReproFile
from config.schema import RepoConfig

# Expected output and build files lie among the tests, but are no input.
_NO_INPUT_ENDINGS = (
    ".expected", ".golden", ".out", ".output", ".stdout", ".stderr", ".snap", ".exp", ".ref", ".result", ".rst",
    "README.md", ".cmake", "CMakeLists.txt", "Makefile", ".am", ".build", ".bazel", "BUILD", ".cfg", "conftest.py",
    "__init__.py",
)  # fmt: skip
_RUN_LINES_TRIED = 3
# // -----
_SEPARATOR = re.compile(r"^(?://|#|;) ?-{5}$")
# [case testEmptyTuple]
_CASE_START = re.compile(r"^\[case \S+\]")
# [file helper.py]
_SECTION = re.compile(r"^\[(\w+)(?: ([\w./-]+))?\]$")
# # flags: --strict
_FLAGS = re.compile(r"^# flags: (.*)$", re.MULTILINE)
# // RUN: mlir-opt %s | FileCheck %s
_RUN_LINE = re.compile(r"^[ \t]{0,8}(?://|;|#|!|--) ?RUN:(.*)$", re.MULTILINE)
# statement ok
# query II rowsort
_SQL_RECORD = re.compile(r"^(?:statement (?:ok|error|maybe)|query [A-Z]+)\b", re.MULTILINE)
# ```py
_FENCED_BLOCK = re.compile(r"^```\w+[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)
# test_load.py
_PYTEST_MODULE = re.compile(r"\A(?:test_.*|.*_tests?|tests)\.py")
# python3 {file}
_RUNS_PYTHON = re.compile(r"\b(?:python[\d.]*(?: -[A-Za-z]\b)*|pytest\b.*) \{file\}")
# not --crash
_EXPECTS_FAILURE = re.compile(r"^not (?:--crash )?")
# a | b, but not a || b
_PIPE = re.compile(r"(?<!\|)\|(?!\|)")
# %clang, or %{compiler}
_TOOL = re.compile(r"^%\{?([\w+-]+)\}?")
_LIT_SUBSTITUTIONS = {
    "%clang_cc1": "clang -cc1",
    "%clangxx": "clang++",
    "%python": "python",
    "%S": ".",
    "%p": ".",
    "%t": "temporary",
}


def is_test_input(path: str, config: RepoConfig) -> bool:
    """Tell whether a file among the tests may be something to run."""
    return path.endswith(tuple(config.run)) or not path.endswith(_NO_INPUT_ENDINGS)


def cases_in(test: ReproFile, added_lines: set[int] | None, config: RepoConfig) -> Iterator[Repro]:
    """Yield the cases that hold one of the added lines, or all cases if `added_lines` is None."""

    def is_new(first: int, last: int) -> bool:
        return added_lines is None or not added_lines.isdisjoint(range(first, last + 1))

    lines = test.content.split("\n")
    if _RUN_LINE.search(test.content):
        return _lit_cases(test, is_new)
    if _SQL_RECORD.search(test.content):
        return _sql_logic_cases(test, max(added_lines or [len(lines)]))
    if config.tests.split:
        return _split_cases(test, _chunks(lines, re.compile(config.tests.split), is_new), config)
    if any(map(_CASE_START.match, lines)):
        return (_sectioned_case(chunk, config) for chunk in _chunks(lines, _CASE_START, is_new))
    if test.name.endswith(".md") and ".md" not in config.run:
        return _split_cases(test, _fenced_blocks(test.content, is_new), config)
    if test.name.endswith(".py") and "def test" in test.content:
        return _python_cases(test, added_lines, is_new, config)
    if any(map(_SEPARATOR.match, lines)):
        return _split_cases(test, _chunks(lines, _SEPARATOR, is_new), config)
    return _stand_alone_cases(test, added_lines)


def _python_cases(test: ReproFile, added_lines: set[int] | None, is_new: IsNew, config: RepoConfig) -> Iterator[Repro]:
    """Yield the cases of a module with test functions. To a linter or a compiler of Python it may be an input."""
    is_an_input = ".py" in config.run and not _RUNS_PYTHON.search(config.run[".py"])
    if not is_an_input or _PYTEST_MODULE.fullmatch(test.name):
        yield from pytest_cases(test, is_new)
    if ".py" in config.run:
        yield from _stand_alone_cases(test, added_lines)


def _fenced_blocks(text: str, is_new: IsNew) -> Iterator[str]:
    """Yield the new ones among a Markdown file's blocks of code."""
    line, counted_to = 1, 0
    for block in _FENCED_BLOCK.finditer(text):
        line += text.count("\n", counted_to, block.start())
        counted_to = block.start()
        if is_new(line, line + block[1].count("\n")):
            yield block[1]


def _chunks(lines: list[str], start: re.Pattern[str], is_new: IsNew) -> Iterator[str]:
    """Yield the new ones among the parts of a file, each without the line that starts it.

    That line counts too, since a fix may only take a mark such as `skip` out of it.
    """
    starts = [number for number, line in enumerate(lines, 1) if start.match(line)]
    for before, after in zip([0, *starts], [*starts, len(lines) + 1], strict=True):
        text = "\n".join(lines[before : after - 1]).strip("\n")
        if text.strip() and is_new(before, after - 1):
            yield text + "\n"


def _split_cases(test: ReproFile, chunks: Iterator[str], config: RepoConfig) -> Iterator[Repro]:
    return (Repro((ReproFile(_input_name(test.name, config), chunk),)) for chunk in chunks)


def _input_name(name: str, config: RepoConfig) -> str:
    """A data file's own ending, such as `.test`, is not that of the inputs in it."""
    if name.endswith(tuple(config.run)) or not config.run:
        return name
    return PurePosixPath(name).stem + next(iter(config.run))


def _stand_alone_cases(test: ReproFile, added_lines: set[int] | None) -> Iterator[Repro]:
    """Yield the whole file, and then each run of new lines alone, in case the rest needs a harness."""
    command = f"bash {shlex.quote(test.name)}" if test.name.endswith(".sh") else None
    yield Repro((test,), command)
    numbered = enumerate(test.content.split("\n"), 1)
    for is_added, run in groupby(numbered, key=lambda pair: pair[0] in (added_lines or ())):
        text = textwrap.dedent("\n".join(line for _, line in run))
        if is_added and text.strip() not in ("", test.content.strip()):
            yield Repro((ReproFile(test.name, text + "\n"),), command)


def _lit_cases(test: ReproFile, is_new: IsNew) -> Iterator[Repro]:
    """Yield each new part of the file under its `RUN:` lines, the new ones first, without the check of the output."""
    commands = dict(_lit_commands(test))
    new_first = sorted(commands, key=lambda span: not is_new(*span))
    for chunk in _chunks(test.content.split("\n"), _SEPARATOR, is_new):
        for span in new_first[:_RUN_LINES_TRIED]:
            earlier = [command for other, command in commands.items() if other < span]
            set_up = [command for command in earlier if _LIT_SUBSTITUTIONS["%t"] in command]
            yield Repro((ReproFile(test.name, chunk),), "\n".join([*set_up, commands[span]]))


def _lit_commands(test: ReproFile) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield the first and last line of each command that does more than check output, and the command."""
    pieces: list[str] = []
    for number, line in enumerate(test.content.split("\n"), 1):
        run = _RUN_LINE.match(line)
        if run is None:
            continue
        pieces.append(run[1].strip().removesuffix("\\"))
        if not line.rstrip().endswith("\\"):
            if command := _lit_command(" ".join(pieces), test.name):
                yield (number - len(pieces) + 1, number), command
            pieces = []


def _lit_command(line: str, name: str) -> str:
    for placeholder, value in {**_LIT_SUBSTITUTIONS, "%s": shlex.quote(name)}.items():
        line = line.replace(placeholder, value)
    stages = [stage.strip() for stage in _PIPE.split(line) if "filecheck" not in stage.lower()]
    return " | ".join(_TOOL.sub(r"\1", _EXPECTS_FAILURE.sub("", stage)) for stage in stages)


def _sql_logic_cases(test: ReproFile, last_line: int) -> Iterator[Repro]:
    """Yield the statements up to the last new one, since each builds on those before it."""
    statements, line_number = [], 1
    for record in test.content.split("\n\n"):
        start = _SQL_RECORD.search(record)
        if start and line_number <= last_line:
            sql = record[start.start() :].partition("\n")[2].partition("\n----")[0]
            statements.append(sql.strip().removesuffix(";") + ";\n")
        line_number += record.count("\n") + 2
    yield Repro((ReproFile(f"{PurePosixPath(test.name).stem}.sql", "".join(statements)),))


def _sectioned_case(chunk: str, config: RepoConfig) -> Repro:
    """Read a `[case ...]`: its main input, and a further file for each `[file NAME]`. The other sections are output."""
    ending = next(iter(config.run), ".py")
    contents = {f"main{ending}": ""}
    name: str | None = f"main{ending}"
    for line in chunk.splitlines(keepends=True):
        if section := _SECTION.match(line.rstrip()):
            name = _file_named_by(section)
        elif name:
            contents[name.lstrip("/")] = contents.get(name.lstrip("/"), "") + line
    files = tuple(ReproFile(name, content) for name, content in contents.items())
    flags = _FLAGS.search(chunk)
    if flags is None or ending not in config.run:
        return Repro(files)
    return Repro(files, config.run[ending].replace("{file}", f"{flags[1]} main{ending}"))


def _file_named_by(section: re.Match[str]) -> str | None:
    kind, name = section[1], section[2]
    if kind != "file" or not name or ".." in name:
        return None
    return name
