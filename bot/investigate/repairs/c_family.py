"""Repairs a fragment of C or C++ that does not compile as it was posted."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import PurePosixPath

from bot.investigate.repairs.editing import (
    AddedFlag,
    WrappedInMain,
    as_gamble,
    files_ending_in,
    with_command,
    with_content,
)
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro, ReproFile

_CPP_ENDINGS = (".cc", ".cpp", ".cxx", ".C")
_C_HEADERS = ("assert.h", "limits.h", "stdbool.h", "stdint.h", "stdio.h", "stdlib.h", "string.h")
_CPP_HEADERS = ("algorithm", "functional", "iostream", "map", "memory", "sstream", "string", "utility", "vector")
_NEWER_C = ("-std=gnu2x",)
_NEWER_CPP = ("-std=c++20", "-std=c++2b", "-std=c++2c")
_MAX_PROJECT_HEADERS = 8

# c++ -g repro.cpp
_COMPILER = re.compile(r"(?<![\w./+-])(?:g?cc|[cg]\+\+|clang(?:\+\+)?)(?:-\d+)?(?=\s)")
_STANDARD_FLAG = re.compile(r" --?std=\S+")
# int main(void) {
_MAIN = re.compile(r"\bmain ?\(")
# static void test_parse(void) {
_PLAIN_FUNCTION = re.compile(r"^(?:static )?(?:void|int|bool) (\w+) ?\((?:void)?\)\s?\{", re.MULTILINE)
# repro.c:1:10: fatal error: ../src/ring.h: No such file or directory
_NO_HEADER = re.compile(r"fatal error: '?([\w./+-]{1,200})'?:? (?:No such file|file not found)")
# error: unknown type name 'ring'
_UNDECLARED = re.compile(
    r"undeclared|unknown type name|not declared|does not name a type|implicit declaration|is not a member of"
    r"|has not been declared|no (?:member|template|type) named"
)
# undefined reference to `sqrt'
_UNDEFINED_FUNCTION = re.compile(r"undefined reference to .(?!main\b)")


class AddedIncludes(Repair):
    """The fragment uses names whose headers it does not include."""

    wording = "added the missing includes to `{0}`"


class MovedInclude(Repair):
    """The header is installed under another path than the reporter's."""

    wording = "included `{1}` in place of `{0}`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with each change that may let it compile."""
    if outcome.result is not Result.FAILS or not _COMPILER.search(repro.command or ""):
        return
    for file in files_ending_in(repro, ".c", *_CPP_ENDINGS)[:1]:
        yield from _source_repairs(repro, file, outcome.detail, installation)
        yield from _flag_repairs(repro, file, outcome.detail)


def _source_repairs(repro: Repro, file: ReproFile, error: str, installation: Installation) -> Iterator[Repro]:
    if missing := _NO_HEADER.search(error):
        for header in installation.headers:
            if PurePosixPath(header).name == PurePosixPath(missing[1]).name and header != missing[1]:
                yield with_content(
                    repro, file, file.content.replace(missing[1], header), MovedInclude(missing[1], header)
                )
        return
    includes = _includes(file, installation)
    # A project with headers is a library, so its repro has to run. A compiler's own input needs no `main`.
    lacks_main = not any(_MAIN.search(each.content) for each in repro.files)
    if lacks_main and (installation.headers or "main" in error):
        for program in _with_main(file.content):
            yield with_content(repro, file, includes + program, WrappedInMain(file.name))
    elif includes and _UNDECLARED.search(error):
        yield with_content(repro, file, includes + file.content, AddedIncludes(file.name))


def _flag_repairs(repro: Repro, file: ReproFile, error: str) -> Iterator[Repro]:
    command = repro.command or ""
    if any(isinstance(repair, AddedFlag) for repair in repro.repairs):
        return
    if _UNDEFINED_FUNCTION.search(error):
        libraries = "-lm -lpthread -ldl"
        yield with_command(repro, command.replace(" -o ", f" {libraries} -o ", 1), AddedFlag(libraries))
    elif "error" in error:
        for standard in _NEWER_CPP if _is_cpp(file) else _NEWER_C:
            newer = _COMPILER.sub(rf"\g<0> {standard}", _STANDARD_FLAG.sub("", command))
            yield as_gamble(with_command(repro, newer, AddedFlag(standard)))


def _is_cpp(file: ReproFile) -> bool:
    return file.name.endswith(_CPP_ENDINGS)


def _includes(file: ReproFile, installation: Installation) -> str:
    """Write the include lines that the file lacks: the usual ones of its language, and the project's main ones."""
    standard = (*_C_HEADERS, *_CPP_HEADERS) if _is_cpp(file) else _C_HEADERS
    own = [header for header in installation.headers if _is_cpp(file) or header.endswith(".h")]
    # A library with many headers has one that is named after it, and that includes the others.
    named = [header for header in own if PurePosixPath(header).stem.lower() in _project_names(installation)]
    if len(own) > _MAX_PROJECT_HEADERS:
        own = named[:_MAX_PROJECT_HEADERS]
    lines = [f"#include <{header}>\n" for header in (*standard, *named, *own)]
    return "".join(line for line in dict.fromkeys(lines) if line not in file.content)


def _project_names(installation: Installation) -> set[str]:
    folders = [header.partition("/")[0] for header in installation.headers if "/" in header]
    return {name.lower() for name in (*installation.config.names, *installation.programs, *folders)}


def _with_main(source: str) -> Iterator[str]:
    """Yield the source with a `main` that calls its functions, and then with one that holds its statements."""
    source = textwrap.dedent(source)
    if functions := _PLAIN_FUNCTION.findall(source):
        calls = "".join(f"    {name}();\n" for name in functions if source.count(f"{name}(") == 1)
        yield f"{source}\nint main(void) {{\n{calls}    return 0;\n}}\n"
    directives = [line for line in source.splitlines() if line.startswith("#")]
    statements = [f"    {line}" for line in source.splitlines() if not line.startswith("#")]
    yield "\n".join([*directives, "int main(int argc, char **argv) {", *statements, "    return 0;", "}", ""])
