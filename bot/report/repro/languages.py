"""Tells a block's language, as the ending that its file would have."""

from bot.report.crash.symbols import base_name
from bot.report.rules import Rules

RULES = Rules("repro/languages")
_NAMES = Rules("repro/endings").table

SAMPLE = 4_000  # characters at a block's start that are enough to tell its language

_ENDING_OF_TAG = {tag: ending for ending, tags in _NAMES["tags"].items() for tag in tags}
_FAMILIES: list[set[str]] = [set(family) for family in _NAMES["families"]]

SOURCES: set[str] = set(_NAMES["tags"]).union(*_FAMILIES)
SETTINGS: set[str] = set(_NAMES["settings"])
DATA: set[str] = set(_NAMES["data"])
BINARY: set[str] = set(_NAMES["binary"])
DATABASES: set[str] = set(_NAMES["databases"])
SHELL_TAGS: set[str] = set(_NAMES["shell_tags"])
PLAIN_TAGS: set[str] = set(_NAMES["plain_tags"])
INTERPRETERS: dict[str, str] = _NAMES["interpreters"]
SCRIPTS = {".sh", ".bash"}


def ending_of(name: str) -> str:
    """Return a file's ending in lower case, with its dot, or an empty string."""
    stem, _, ending = base_name(name).rpartition(".")
    if stem and ending:
        return f".{ending.lower()}"
    return ""


def is_known_file(name: str) -> bool:
    """Tell whether a name ends like source code or like data."""
    return ending_of(name) in SOURCES or ending_of(name) in DATA


def are_kin(one: str | None, other: str | None) -> bool:
    """Tell whether one text may have either ending, as with `.c` and `.cpp`."""
    return one == other or any({one, other} <= family for family in _FAMILIES)


def tagged_language(tag: str) -> str | None:
    """Return the ending that a fence's tag stands for, if it is a known language."""
    return _ENDING_OF_TAG.get(tag)


def looks_like(text: str) -> str | None:
    """Guess the language: it is the one with most lines that only it could have. Of equals, the first wins."""
    without_embedded = RULES["long_string"].sub("", text[:SAMPLE])  # Python may hold IR or SQL in a string
    sample = "\n".join(line.rstrip() for line in without_embedded.split("\n"))
    counts = {f".{name}": len(signs.findall(sample)) for name, signs in RULES.group("signs").items()}
    ending = max(counts, key=counts.__getitem__)
    if not counts[ending]:
        return None
    superset: str | None = _NAMES["supersets"].get(ending)
    if superset and counts[superset]:
        return superset
    return ending


def starts_code(line: str) -> bool:
    """Tell whether a line is one that only code holds."""
    start = line[:SAMPLE].rstrip()
    return any(signs.match(start) for signs in RULES.group("signs").values())


def language_of(text: str, tag: str) -> str | None:
    """Return a block's ending, by its tag unless the text plainly belies it."""
    tagged = tagged_language(tag)
    if tagged and tagged not in _NAMES["borrowed_for_colours"]:
        return tagged
    seen = looks_like(text)
    if tagged and seen not in _NAMES["without_colours"]:
        return tagged
    return seen
