"""The data files that a script reads but does not write."""

import re

from bot.report.repro.languages import DATA
from bot.report.symbols import base_name

MAX_PATHS = 100

_LITERAL = re.compile(r"""(["'])([^"'\n{}*<>|]{1,300}\.\w{1,12})\1""")
_WRITES = re.compile(
    r"""(?i:save|write|dump|export|sink_|\bto_\w+\(|create|output|\bout\w* ?=|\bTO\s|remove|unlink|connect\("""
    r"""|ATTACH)|["'][wax]\+?b?["']"""
)
_READS = re.compile(r"(?i)read|load|open|scan|parse|session|from|import|file|path|dataset|model|input|=\s*r?$")


def data_files(code: str) -> dict[str, str]:
    """Each file's base name, with its path as the code spells it."""
    needed: dict[str, str] = {}
    written, count = set(), 0
    lines = [
        line for line in code[:100_000].split("\n") if len(line) < 2000 and not line.lstrip().startswith(("#", "//"))
    ]
    for number, line in enumerate(lines):
        for literal in _LITERAL.finditer(line):
            path = literal[2]
            if not DATA.search(path) or "://" in path:
                continue
            if (count := count + 1) > MAX_PATHS:
                return needed
            before = line[: literal.start()] if line[: literal.start()].strip(" r") else lines[number - 1]
            statement = before + " " + line[literal.end() :]
            variable = re.match(r"\s*(\w+) ?= ?(?:r|Path\(|os\.path\.join\(.*)?$", before)
            uses = [
                other
                for other in lines[number + 1 : number + 200]
                if variable and re.search(rf"\b{variable[1]}\b", other)
            ]
            name = base_name(path)
            if _WRITES.search(uses[0] if uses else re.sub(r"^\s*\w+ ?=", "", statement)):
                written.add(name)
            elif (
                name not in written and _READS.search(before) and not re.search(r"hf_hub|download|filename=", statement)
            ):
                needed.setdefault(name, path)
    return needed
