"""Repairs a fragment of C or C++ that does not compile as it was posted."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from bot.investigate.repairs.c_headers import preambles
from bot.investigate.repairs.c_main import TEST_FRAMEWORK, with_main
from bot.investigate.repairs.editing import (
    AddedFlag,
    WrappedInMain,
    as_gamble,
    files_ending_in,
    with_command,
    with_content,
    without_elisions,
)
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro, ReproFile

_CPP_ENDINGS = (".cc", ".cpp", ".cxx", ".C")
_NEWER_C = ("-std=gnu2x",)
_NEWER_CPP = ("-std=c++20", "-std=c++2b", "-std=c++2c")
_NEWER_CPP_FOR_A_LIBRARY = ("-std=c++2b",)  # only a compiler's own crash is likely to depend on the very standard

# c++ -g repro.cpp
_COMPILER = re.compile(r"(?<![\w./+-])(?:g?cc|[cg]\+\+|clang(?:\+\+)?)(?:-\d+)?(?=\s)")
_STANDARD_FLAG = re.compile(r" --?std=\S+")
# int main(void) {
_MAIN = re.compile(r"\bmain ?\(")
# repro.c:1:10: fatal error: ../src/ring.h: No such file or directory
_NO_HEADER = re.compile(r"fatal error: '?([\w./+-]{1,200})'?:? (?:No such file|file not found)")
# error: unknown type name 'ring'
_UNDECLARED = re.compile(
    r"undeclared|unknown type name|not declared|does not name a type|implicit declaration|is not a member of"
    r"|has not been declared|incomplete type|no (?:member|template|type) named"
)
# repro.c:6:20: error: expected ';' before 'int'
_NO_SEMICOLON = re.compile(r"([^\s:]{1,200}):(\d{1,6}):(\d{1,6}): error: expected (?:.,. or )?.;. (?:before|after)")
# undefined reference to `sqrt'
_UNDEFINED_FUNCTION = re.compile(r"undefined reference to .(?!main\b)")


class AddedIncludes(Repair):
    """The fragment uses names whose headers it does not include."""

    wording = "added the missing includes to `{0}`"


class AddedSemicolon(Repair):
    """A statement lost its end when it was pasted."""

    wording = "added a missing semicolon to `{0}`"


class MovedInclude(Repair):
    """The header is installed under another path than the reporter's."""

    wording = "included `{1}` in place of `{0}`"


class DroppedInclude(Repair):
    """The header is the reporter's own, or its name is mistyped."""

    wording = "dropped the include of `{0}`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with each change that may let it compile."""
    if outcome.result is not Result.FAILS or not _COMPILER.search(repro.command or ""):
        return
    for file in files_ending_in(repro, ".c", *_CPP_ENDINGS)[:1]:
        if installation.headers and "(" not in file.content and "#include" not in file.content:
            return  # it uses nothing of the library, so it is rather an input
        yield from _source_repairs(repro, file, outcome.detail, installation)
        yield from _flag_repairs(repro, file, outcome.detail, installation)


def _source_repairs(repro: Repro, file: ReproFile, error: str, installation: Installation) -> Iterator[Repro]:
    missing = _NO_HEADER.search(error)
    if missing and not TEST_FRAMEWORK.search(f"#include <{missing[1]}>"):  # `with_main` does without those
        yield from _without_the_header(repro, file, missing[1], installation)
        return
    if installation.headers and _MAIN.search(file.content):
        yield from _with_semicolon(repro, file, error)
    # A project with headers is a library, so its repro has to run. A compiler's own input needs no `main`.
    lacks_main = not any(_MAIN.search(each.content) for each in repro.files)
    is_completed = any(isinstance(repair, WrappedInMain | AddedIncludes) for repair in repro.repairs)
    source = without_elisions(file.content)
    repair: Repair
    if lacks_main and (installation.headers or "main" in error):
        source, repair = with_main(source), WrappedInMain(file.name)
    elif _UNDECLARED.search(error) and not is_completed:
        repair = AddedIncludes(file.name)
    else:
        return
    for preamble in preambles(source, installation, is_cpp=_is_cpp(file)):
        yield with_content(repro, file, preamble + source, repair)


def _without_the_header(repro: Repro, file: ReproFile, missing: str, installation: Installation) -> Iterator[Repro]:
    """Include the project's header of that name or, where nobody has one, leave it to the other repairs to add some."""
    namesakes = [header for header in installation.headers if PurePosixPath(header).name == PurePosixPath(missing).name]
    for header in namesakes:
        if header != missing:
            yield with_content(repro, file, file.content.replace(missing, header), MovedInclude(missing, header))
    if installation.headers and not namesakes and not installation.project_file(missing):
        source = re.sub(rf'(?m)^ {{0,80}}# ?include ?[<"]{re.escape(missing)}[>"]', "", file.content)
        if source != file.content:
            yield as_gamble(with_content(repro, file, source, DroppedInclude(missing)))


def _with_semicolon(repro: Repro, file: ReproFile, error: str) -> Iterator[Repro]:
    """The compiler points either just past the statement that lacks its end, or at the start of the next one."""
    place = _NO_SEMICOLON.match(error)
    if not place or place[1] != file.name:
        return
    lines = file.content.split("\n")
    number, column = int(place[2]) - 1, int(place[3]) - 1
    if number < len(lines) and column < len(lines[number].rstrip()):
        number = max((above for above in range(number) if lines[above].strip()), default=0)
    if number < len(lines) and not lines[number].rstrip().endswith(";"):
        lines[number] = lines[number].rstrip() + ";"
        yield with_content(repro, file, "\n".join(lines), AddedSemicolon(file.name))


def _flag_repairs(repro: Repro, file: ReproFile, error: str, installation: Installation) -> Iterator[Repro]:
    command = repro.command or ""
    if any(isinstance(repair, AddedFlag) for repair in repro.repairs):
        return
    if _UNDEFINED_FUNCTION.search(error):
        libraries = "-lm -lpthread -ldl"
        linked = f" {libraries} -o ".join(command.rsplit(" -o ", 1))  # an earlier `-o` may be one of `find`
        yield with_command(repro, linked, AddedFlag(libraries))
    elif "error" in error:
        standards = _NEWER_CPP if _is_cpp(file) else _NEWER_C
        if installation.headers and _is_cpp(file):
            standards = _NEWER_CPP_FOR_A_LIBRARY
        for standard in standards:
            newer = _COMPILER.sub(rf"\g<0> {standard}", _STANDARD_FLAG.sub("", command))
            yield as_gamble(with_command(repro, newer, AddedFlag(standard)))


def _is_cpp(file: ReproFile) -> bool:
    return file.name.endswith(_CPP_ENDINGS)
