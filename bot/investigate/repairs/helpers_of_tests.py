"""Supplies what a repro takes from the project's own tests, among which it was written."""

import re
from collections.abc import Iterator

from bot.investigate.repairs.editing import files_ending_in, unknown_names, with_content
from bot.investigate.repairs.installation import DEFINING_WORDS, Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro
from bot.report.repro.languages import ending_of
from bot.report.repro.source_code import open_brackets

_MAX_DEFINITION_LINES = 200
_KEYWORDS = rf"(?:pub(?:\(\w{{1,9}}\))? )?(?:{DEFINING_WORDS})"


class TookTestHelper(Repair):
    """The repro uses a function, a type or a constant of the project's tests."""

    wording = "took `{0}` from the project's tests"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield a repro in Rust or Go with the definition of the first unknown name that the tests have."""
    files = files_ending_in(repro, ".rs", ".go")
    if outcome.result is not Result.FAILS or not files:
        return
    file = files[0]
    for name in unknown_names(outcome.detail):
        if TookTestHelper(name) in repro.repairs:
            continue
        for path, text in installation.files_defining(name, ending_of(file.name)).items():
            # A crate keeps its unit tests at the ends of its source files.
            tests = text if "test" in path else text.partition("#[cfg(test)]")[2]
            if definition := _definition(name, tests):
                is_a_macro = "macro_rules!" in definition  # which Rust knows only below its definition
                source = f"{definition}\n{file.content}" if is_a_macro else f"{file.content}\n{definition}"
                yield with_content(repro, file, source, TookTestHelper(name))
                return


def _definition(name: str, source: str) -> str | None:
    """Cut a name's definition out of a file, with the attributes above it."""
    start = re.search(rf"(?m)^(?: {{0,4}}#\[derive.*\n)? {{0,4}}{_KEYWORDS} {name}\b", source)
    if start is None:
        return None
    taken, depth = [], 0
    for line in source[start.start() :].splitlines(keepends=True)[:_MAX_DEFINITION_LINES]:
        taken.append(line)
        depth += open_brackets(line)
        if depth <= 0 and not line.rstrip().endswith((")]", "=")):
            return "".join(taken)
    return None
