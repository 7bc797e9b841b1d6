"""The reader's patterns and word lists, which are kept in the TOML files of this folder.

A rule is a table with `rows`. Each row is a regular expression and a sample that it must find, which a test checks. The
rule matches where any of its rows does. `within` wraps the rows in a common pattern, at `%s`. `flags` holds `i` to
ignore case, `m` to let `^` and `$` match at every line, and `s` to let `.` match a line break.
"""

import re
import tomllib
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent

_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}


@cache
def load_table(topic: str) -> dict[str, Any]:
    """Return all that the file TOPIC.toml holds."""
    return tomllib.loads((FOLDER / f"{topic}.toml").read_text("utf-8"))


def compile_rule(rule: dict[str, Any]) -> re.Pattern[str]:
    """Join a rule's rows into one pattern."""
    alternatives = "|".join(pattern for pattern, _sample in rule["rows"])
    flags = sum(_FLAGS[letter] for letter in rule.get("flags", ""))
    return re.compile(rule.get("within", "%s").replace("%s", alternatives), flags)


class Rules(dict[str, re.Pattern[str]]):
    """The rules of one file, by name. Each is compiled when it is first used, since a thread needs few of them."""

    def __init__(self, topic: str) -> None:
        self.topic = topic

    def __missing__(self, name: str) -> re.Pattern[str]:
        rule = self.table
        for key in name.split(".", 1):
            rule = rule[key]
        self[name] = compile_rule(rule)
        return self[name]

    @cached_property
    def table(self) -> dict[str, Any]:
        """Return the whole file, for the lists that it holds beside its rules."""
        return load_table(self.topic)

    def group(self, group: str) -> dict[str, re.Pattern[str]]:
        """Return the rules called GROUP.NAME by their NAME, in the file's order."""
        return {name: self[f"{group}.{name}"] for name in self.table[group]}

    def count(self, name: str, text: str, most: int) -> int:
        """Count up to `most` matches of a rule, row by row, which is quicker if each row begins with fixed text."""
        group, _, key = name.partition(".")
        matches = (re.finditer(pattern, text) for pattern, _sample in self.table[group][key]["rows"])
        return len(list(islice(chain.from_iterable(matches), most)))

    def classify(self, group: str, text: str) -> str | None:
        """Return the NAME of the first rule GROUP.NAME that is found in the text."""
        for name in self.table[group]:
            if self[f"{group}.{name}"].search(text):
                name_found: str = name
                return name_found
        return None
