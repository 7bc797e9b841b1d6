"""Where it crashed: the system, the processor and the Python. Never the compile target, nor where it works."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from bot.report.revision.mentions import TITLE, Line, clause, worked
from bot.report.rules import Rules

RULES = Rules("revision/platform")

System = Literal["linux", "macos", "windows"]
SYSTEMS: tuple[System, ...] = get_args(System)

# Votes for a system, by where it shows.
IN_THE_POST, IN_PASSING, IN_THE_TRACE, IN_A_FIELD = 1, 2, 3, 4
OVER_WINDOWS = 3  # more for WSL, which is Linux however often Windows is named beside it
MAX_MARKS_IN_THE_TRACE, MAX_MARKS_IN_THE_POST = 3, 2
MAX_SEARCHED = 50_000  # characters of the first post


def find_system(lines: Sequence[Line], trace: str, text: str) -> System | None:
    """Return the system. The crash's own paths tell best; then the reporter's words; then any path in the post."""
    votes: Counter[System] = Counter()
    for system in reversed(SYSTEMS):
        votes[system] += IN_THE_TRACE * RULES.count(f"marks.{system}", trace, MAX_MARKS_IN_THE_TRACE)
        votes[system] += IN_THE_POST * RULES.count(f"marks.{system}", text[:MAX_SEARCHED], MAX_MARKS_IN_THE_POST)
    for line in lines:
        if RULES["hints_at_a_system"].search(line.text.lower()):
            votes.update(_votes_in(line))
    system, count = votes.most_common(1)[0]
    if count > 0:
        return system
    return None


def _votes_in(line: Line) -> dict[System, int]:
    names = {system: RULES[f"names.{system}"].search(line.text) for system in SYSTEMS}
    return {system: _votes_of(line, name) for system, name in names.items() if name}


def _votes_of(line: Line, name: re.Match[str]) -> int:
    before, after = clause(line.text, name.start(), name.end())
    if RULES["target"].search(before) and "Default target" not in before:
        return int(line.text.startswith("Target: "))  # a compiler's default is its host
    if worked(before, after) or RULES["doubted"].search(before + after.partition("(")[0]):
        return 0
    is_wsl = "WSL" in name[0].upper()
    if not is_wsl and RULES.classify("names", before):
        return 0  # of several, the first counts
    is_in_a_field = RULES["field"].search(f"{line.heading} {before}") or after.startswith(("/amd64", "/arm64"))
    votes = IN_PASSING
    if is_in_a_field:
        votes = IN_A_FIELD
    return votes + OVER_WINDOWS * is_wsl - (line.post > 0)


def find_arch(lines: Sequence[Line], trace: str) -> str | None:
    """Return the processor that the trace's libraries, or else the posts, name. One on which it works is left out."""
    libraries = RULES["library_folder"].findall(trace)[:1]
    stated = [line.text for line in lines if line.post != TITLE]
    for text in (*libraries, *filter(RULES["hints_at_an_arch"].search, stated)):
        arch = RULES.classify("arch", text)
        if arch and not RULES["target"].search(text) and not worked(text, ""):
            return arch
    return None


def find_python(lines: Sequence[Line], trace: str) -> str | None:
    """Return Python's version from the trace's paths, or else from a field, or else from any path."""
    if "ython" in trace and (version := _in_a_path(trace)):
        return version
    lines = [line for line in lines if "ython" in line.text + line.heading]
    title_last = sorted(lines, key=lambda line: line.post == TITLE)
    found = [*map(_stated_python, title_last), *(_in_a_path(line.text) for line in lines)]
    return next(filter(None, found), None)


def _stated_python(line: Line) -> str | None:
    answers = list(RULES["python_field"].finditer(line.text))
    if "python" in line.heading.lower() and (answer := RULES["python_answer"].match(line.text)):
        answers = [answer]
    for found in answers:
        if not worked(*clause(line.text, found.start(), found.end())):
            return found[1]
    return None


def _in_a_path(text: str) -> str | None:
    path = RULES["python_path"].search(text)
    return path and ".".join(filter(None, path.groups()))
