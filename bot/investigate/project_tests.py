"""Turns one file of a project's test suite into candidates, by the format that the file has."""

import ast
import re
import shlex
import textwrap
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import PurePosixPath

from bot.investigate.repairs.python_syntax import parse
from bot.investigate.repairs.uncalled import PYTEST
from bot.model.repro import Repro, ReproFile
from config.schema import RepoConfig

# Expected output and build files lie among the tests, but are no input.
_NO_INPUT_ENDINGS = (
    ".expected", ".golden", ".out", ".output", ".stdout", ".stderr", ".snap", ".exp", ".ref", ".result", ".md", ".rst",
    ".cmake", "CMakeLists.txt", "Makefile", ".am", ".build", ".bazel", "BUILD", ".cfg", "conftest.py", "__init__.py",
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
_LIT_SUBSTITUTIONS = {"%clang_cc1": "clang -cc1", "%clangxx": "clang++", "%S": ".", "%p": ".", "%t": "temporary"}

_IsNew = Callable[[int, int], bool]  # whether any line from the first number to the second is new
_Function = ast.FunctionDef | ast.AsyncFunctionDef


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
    if test.name.endswith(".py") and ".py" not in config.run and "def test" in test.content:
        return _pytest_cases(test, is_new)
    if any(map(_SEPARATOR.match, lines)):
        return _split_cases(test, _chunks(lines, _SEPARATOR, is_new), config)
    return _stand_alone_cases(test, added_lines)


def _chunks(lines: list[str], start: re.Pattern[str], is_new: _IsNew) -> Iterator[str]:
    """Yield the new ones among the parts of a file, each without the line that starts it."""
    starts = [number for number, line in enumerate(lines, 1) if start.match(line)]
    for before, after in zip([0, *starts], [*starts, len(lines) + 1], strict=True):
        text = "\n".join(lines[before : after - 1]).strip("\n")
        if text.strip() and is_new(before + 1, after - 1):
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


def _lit_cases(test: ReproFile, is_new: _IsNew) -> Iterator[Repro]:
    """Yield each new part of the file under each of its `RUN:` lines, without the check of the output."""
    script = "\n".join(line.strip() for line in _RUN_LINE.findall(test.content)).replace("\\\n", " ")
    commands = [_lit_command(line, test.name) for line in script.split("\n")]
    for chunk in _chunks(test.content.split("\n"), _SEPARATOR, is_new):
        for place, command in enumerate(commands[:_RUN_LINES_TRIED]):
            set_up = [earlier for earlier in commands[:place] if _LIT_SUBSTITUTIONS["%t"] in earlier]
            yield Repro((ReproFile(test.name, chunk),), "\n".join([*set_up, command]))


def _lit_command(line: str, name: str) -> str:
    stages = [stage.strip() for stage in line.split("|") if "FileCheck" not in stage]
    command = " | ".join(stages).removeprefix("not ").removeprefix("--crash ").replace("%s", shlex.quote(name))
    for placeholder, value in _LIT_SUBSTITUTIONS.items():
        command = command.replace(placeholder, value)
    return command.removeprefix("%")  # any other tool, as in `%clang`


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


def _pytest_cases(test: ReproFile, is_new: _IsNew) -> Iterator[Repro]:
    """Yield each new test function, in a file with only the imports and definitions that it uses."""
    tree = parse(test.content)
    for node in tree.body if tree else ():
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        for member in filter(_is_test_function, members):
            first_line = min(each.lineno for each in [member, *getattr(member, "decorator_list", ())])
            if tree and is_new(first_line, member.end_lineno or first_line):
                script = ast.unparse(_with_what_it_uses(tree, _only(node, member)))
                yield Repro(
                    (ReproFile("test_repro.py", script + "\n"),), f"{PYTEST} test_repro.py", packages=("pytest",)
                )


def _file_named_by(section: re.Match[str]) -> str | None:
    kind, name = section[1], section[2]
    if kind != "file" or not name or ".." in name:
        return None
    return name


def _is_test_function(node: ast.stmt) -> bool:
    return isinstance(node, _Function) and node.name.startswith("test")


def _only(node: ast.stmt, test: ast.stmt) -> ast.stmt:
    """Return a test function as it is, or its class without the other tests."""
    if not isinstance(node, ast.ClassDef):
        return node
    other_tests = set(filter(_is_test_function, node.body)) - {test}
    body = [member for member in node.body if member not in other_tests]
    return ast.ClassDef(**{**vars(node), "body": body})


def _with_what_it_uses(tree: ast.Module, test: ast.stmt) -> ast.Module:
    """The rest of the file may import names that the reported revision does not have yet."""
    needed = _names_used_by(test)
    kept: list[ast.stmt] = []
    for node in [*reversed(tree.body), *reversed(tree.body)]:  # twice, for a helper that uses a later one
        if node not in kept and not _is_test_function(node) and _names_bound_by(node) & needed:
            kept.append(node)
            needed |= _names_used_by(node)
    kept.sort(key=lambda node: node.lineno)
    return ast.Module([*(_trimmed(node, needed) for node in kept), test], [])


def _trimmed(node: ast.stmt, needed: set[str]) -> ast.stmt:
    if not isinstance(node, ast.ImportFrom):
        return node
    names = [alias for alias in node.names if (alias.asname or alias.name) in needed]
    return ast.ImportFrom(node.module, names, node.level)


def _names_used_by(node: ast.stmt) -> set[str]:
    parts = list(ast.walk(node))
    variables = {part.id for part in parts if isinstance(part, ast.Name)}
    fixtures = {part.arg for part in parts if isinstance(part, ast.arg)}
    return variables | fixtures | {"annotations", "*"}


def _names_bound_by(node: ast.stmt) -> set[str]:
    if isinstance(node, _Function | ast.ClassDef):
        return {node.name}
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.alias):
            names.add(part.asname or part.name.partition(".")[0])
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
    return names
