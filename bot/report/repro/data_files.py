"""The data files that a script reads and writes."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from bot.report.crash.symbols import base_name
from bot.report.repro.languages import DATA, ending_of
from bot.report.repro.lines import MAX_LOOKED_AT
from bot.report.repro.source_code import open_brackets
from bot.report.rules import Rules

RULES = Rules("repro/data_files")

MAX_PATHS = 100  # in one script
MAX_SEARCHED = 100_000  # characters of a script
MAX_ARGUMENT_LINES = 8  # between a call and a path that is one of its arguments
MAX_LINES_TO_USE = 200  # between a path and the first use of the variable that holds it
CALL_LENGTH = 20  # characters before a path that hold the call which opens it


def reads_its_argument(code: str) -> bool:
    """Tell whether a compiled program takes its input's name from its first argument, as a fuzzer's harness does."""
    return bool(RULES["first_argument"].search(code))


def files_read(code: str) -> dict[str, str]:
    """Map the base name of each file that a script reads without having written it to its path in the script."""
    needed: dict[str, str] = {}
    written = set()
    for path, is_written in _accesses(code):
        if is_written:
            written.add(base_name(path))
        elif base_name(path) not in written:
            needed.setdefault(base_name(path), path)
    return needed


def files_made(code: str) -> set[str]:
    """Return the base names of the files that a script writes without having read them."""
    return {base_name(path) for path, _ in _accesses(code)} - set(files_read(code))


@lru_cache(maxsize=32)  # each candidate asks again
def _accesses(code: str) -> list[tuple[str, bool]]:
    """List each path in turn, with whether it is written."""
    lines = [line for line in code[:MAX_SEARCHED].split("\n") if _is_statement(line)]
    accesses = []
    for number, literal in islice(_paths(lines), MAX_PATHS):
        before, after = lines[number][: literal.start()], lines[number][literal.end() :]
        if not before.strip(" r"):
            before = _opening_of_call(lines, number)
        statement = f"{before} {after}"
        use = _first_use(before, lines[number + 1 : number + MAX_LINES_TO_USE])
        if RULES["surely_reads"].search(before):
            accesses.append((literal["path"], False))
        elif RULES["writes"].search(use or RULES["assignment"].sub("", statement)):
            accesses.append((literal["path"], True))
        elif RULES["reads"].search(before) and not RULES["downloads"].search(statement):
            accesses.append((literal["path"], False))
    return accesses


def _is_statement(line: str) -> bool:
    return len(line) < MAX_LOOKED_AT and not line.lstrip().startswith(("#", "//"))


def _paths(lines: Sequence[str]) -> Iterator[tuple[int, re.Match[str]]]:
    for number, line in enumerate(lines):
        for literal in RULES["path_literal"].finditer(line):
            if "://" not in literal["path"] and _names_a_file(literal):
                yield number, literal


def _names_a_file(literal: re.Match[str]) -> bool:
    """Tell a file's name by its ending, or else by the call that takes it."""
    if ending_of(literal["path"]) in DATA:
        return True
    is_opened = RULES["opens"].search(literal.string, max(literal.start() - CALL_LENGTH, 0), literal.start())
    return bool(is_opened) and not RULES["system_file"].search(literal["path"])


def _opening_of_call(lines: Sequence[str], number: int) -> str:
    """Return the line with the call of which this line is an argument."""
    for line in reversed(lines[max(number - MAX_ARGUMENT_LINES, 0) : number]):
        if not line.rstrip().endswith(",") or open_brackets(line) > 0:
            return line
    return ""


def _first_use(before: str, later: Sequence[str]) -> str | None:
    """Return the next line that uses the variable into which a path is put, since it tells what the path is for."""
    variable = RULES["kept_in_a_variable"].match(before)
    if not variable:
        return None
    for line in later:
        if variable[1] in line and variable[1] in RULES["name"].findall(line):
            return line
    return None
