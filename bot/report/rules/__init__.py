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
        self._groups: dict[str, dict[str, re.Pattern[str]]] = {}
        self._rows: dict[str, list[re.Pattern[str]]] = {}

    def __missing__(self, name: str) -> re.Pattern[str]:
        self[name] = compile_rule(self._rule(name))
        return self[name]

    def _rule(self, name: str) -> dict[str, Any]:
        group, _, member = name.partition(".")
        rule: dict[str, Any] = self.table[group]
        if member:
            rule = rule[member]
        return rule

    @cached_property
    def table(self) -> dict[str, Any]:
        """Return the whole file, for the lists that it holds beside its rules."""
        return load_table(self.topic)

    def group(self, group: str) -> dict[str, re.Pattern[str]]:
        """Return the rules called GROUP.NAME by their NAME, in the file's order."""
        if group not in self._groups:
            self._groups[group] = {name: self[f"{group}.{name}"] for name in self.table[group]}
        return self._groups[group]

    def classify(self, group: str, text: str) -> str | None:
        """Return the NAME of the first rule GROUP.NAME that is found in the text."""
        for name, pattern in self.group(group).items():
            if pattern.search(text):
                return name
        return None

    def count(self, name: str, text: str, most: int) -> int:
        """Count up to `most` matches of a rule, row by row, which is quicker if each row begins with fixed text."""
        if name not in self._rows:
            rule = self._rule(name)
            self._rows[name] = [compile_rule(rule | {"rows": [row]}) for row in rule["rows"]]
        matches = (row.finditer(text) for row in self._rows[name])
        return len(list(islice(chain.from_iterable(matches), most)))
