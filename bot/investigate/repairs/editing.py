"""Small edits that repairs share."""

import re
from collections import Counter
from dataclasses import replace

from bot.model.repro import Repair, Repro, ReproFile
from bot.report.repro.python_files import echo_runner
from bot.report.repro.source_code import open_brackets

# ...
_ELISION = re.compile(r"^[ \t]{0,80}(?:\.\.\.+|\N{HORIZONTAL ELLIPSIS});?[ \t]{0,80}$", re.MULTILINE)
# error[E0425]: cannot find function `check` in this scope
# repro/main.go:5:2: undefined: check
_UNKNOWN_NAME = re.compile(
    r"(?:cannot find [a-z, ]{0,60}`|use of un(?:declared|resolved) [a-z ]{1,40}`|undefined: )(\w{1,80})(?![\w.])"
)
_WORD = re.compile(r"\w+")


class WrappedInMain(Repair):
    """The fragment has no `main`."""

    wording = "added a `main` to `{0}`"


class AddedFlag(Repair):
    """The command lacks a flag of the compiler's."""

    wording = "compiled it with `{0}`"


def files_ending_in(repro: Repro, *endings: str) -> list[ReproFile]:
    """List the repro's files that have one of these endings. A runner that the reader added is none of them."""
    return [file for file in repro.files if file.name.endswith(endings) and file != echo_runner()]


def with_content(repro: Repro, file: ReproFile, content: str, repair: Repair) -> Repro:
    """Return the repro with new content for one of its files, and the repair on record."""
    files = list(repro.files)
    files[files.index(file)] = ReproFile(file.name, content)
    return replace(repro, files=tuple(files)).with_repair(repair)


def with_command(repro: Repro, command: str, repair: Repair) -> Repro:
    """Return the repro with another command, and the repair on record."""
    return replace(repro, command=command).with_repair(repair)


def as_gamble(repro: Repro) -> Repro:
    """Mark a repair that may have changed what the repro does. A crash after it still counts, but a pass does not."""
    return replace(repro, partial=True)


def without_elisions(source: str) -> str:
    """Empty the lines on which only dots stand for code that was left out. The reader has marked such a repro."""
    return _ELISION.sub("", source)


def split_after_functions(source: str, function_start: re.Pattern[str]) -> tuple[str, str]:
    """Split code with braces after its last top-level function. What follows is meant to stand in `main`."""
    lines = source.splitlines(keepends=True)
    depth = end = 0
    is_in_function = False
    for number, line in enumerate(lines, 1):
        if depth == 0 and function_start.match(line):
            is_in_function = True
        depth += open_brackets(line)
        code = line.partition("//")[0].rstrip()
        if depth == 0 and code.endswith(("}", ";")):
            if is_in_function and code.endswith("}"):
                end = number
            is_in_function = False
    return "".join(lines[:end]), "".join(lines[end:])


def unused_functions(source: str, definition: re.Pattern[str]) -> list[str]:
    """List the functions that a pattern finds by their name, and that the source names nowhere else."""
    mentions = Counter(_WORD.findall(source))
    return [name for name in definition.findall(source) if mentions[name] == 1]


def unknown_names(error: str) -> list[str]:
    """List the names that the compiler of Rust or Go does not know."""
    return list(dict.fromkeys(_UNKNOWN_NAME.findall(error)))
