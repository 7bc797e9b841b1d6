"""The data files that a script reads but does not write."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from bot.report.crash.symbols import base_name
from bot.report.repro.languages import DATA

MAX_PATHS = 100

_LITERAL = re.compile(r"""(["'])((?:\{\w+\}/)?[^"'\n{}*<>|%]{1,300}\.\w{1,12})\1""")
_WRITES = re.compile(
    r"""(?i:save|write|dump|export|sink_|\bto_\w+\(|create|retrieve|output|\bout\w* ?=|\bTO\s|remove|unlink|connect\("""
    r"""|ATTACH)|["'][wax]\+?b?["']"""
)
_READS = re.compile(
    r"(?i)read|load|open|scan|parse|session|from|import|file|path|dataset|model|input|=\s*r?$"
    r"|(?<!print)(?<!with)(?<!append)\([rf]?$| in [\[(]"
)
_OPENS = re.compile(r"(?:\bf?open|imread|\bread_\w+|from_file)\(r?$")
_TAKEN_IN = re.compile(r"(?i)(?:\bFROM |\b(?:(?:im)?read|load|scan)\w*\(r?)$")  # whatever else the line does
_LIBRARY = re.compile(r"\.(?:so|dll|dylib)\b|^/(?:proc|sys|dev|etc)/")
_FETCHES = re.compile(r"hf_hub|download|filename=")
_COMMENT = re.compile(r"\s*(?:#|//)")
_ASSIGNED = re.compile(r"^\s*\w+ ?=")
_KEPT = re.compile(r"\s*(\w+) ?= ?(?:r|Path\(|os\.path\.join\(.*)?$")


def data_files(code: str) -> dict[str, str]:
    """Each file's base name, with its path as the code spells it."""
    needed: dict[str, str] = {}
    written = set()
    for path, is_written in _accesses(code):
        if is_written:
            written.add(base_name(path))
        elif base_name(path) not in written:
            needed.setdefault(base_name(path), path)
    return needed


def made_files(code: str) -> set[str]:
    """The base names of those that it writes without having read them."""
    return {base_name(path) for path, _ in _accesses(code)} - set(data_files(code))


def _accesses(code: str) -> Iterator[tuple[str, bool]]:
    """Each path in turn, with whether it is written."""
    lines = [line for line in code[:100_000].split("\n") if len(line) < 2000 and not _COMMENT.match(line)]
    literals = ((number, literal) for number, line in enumerate(lines) for literal in _LITERAL.finditer(line))
    paths = ((number, literal) for number, literal in literals if _names_a_file(literal))
    for number, literal in islice(paths, MAX_PATHS):
        before, after = lines[number][: literal.start()], lines[number][literal.end() :]
        if not before.strip(" r"):
            before = _opening_of(lines, number)
        statement = f"{before} {after}"
        use = _first_use(before, lines[number + 1 : number + 200])
        if _TAKEN_IN.search(before):
            yield literal[2], False
        elif _WRITES.search(use or _ASSIGNED.sub("", statement)):
            yield literal[2], True
        elif _READS.search(before) and not _FETCHES.search(statement):
            yield literal[2], False


def _opening_of(lines: Sequence[str], number: int) -> str:
    """The line with the call, of which this line is an argument."""
    above = reversed(lines[max(number - 8, 0) : number])
    return next((line for line in above if not line.rstrip().endswith(",") or line.count("(") > line.count(")")), "")


def _names_a_file(literal: re.Match[str]) -> bool:
    """By its ending, or else by the call that takes it."""
    opened = _OPENS.search(literal.string, max(literal.start() - 20, 0), literal.start())
    return "://" not in literal[2] and bool(DATA.search(literal[2]) or (opened and not _LIBRARY.search(literal[2])))


def _first_use(before: str, later: Sequence[str]) -> str | None:
    """Where a path is only put in a variable, the next line with that variable tells what it is for."""
    variable = _KEPT.match(before)
    return next(filter(re.compile(rf"\b{variable[1]}\b").search, later), None) if variable else None
