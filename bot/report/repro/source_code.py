"""Small facts about source code that several steps of the reader need."""

import ast
import warnings
from functools import lru_cache

from bot.report.rules import Rules

RULES = Rules("repro/source_code")

MAX_PARSED = 50_000  # characters of Python


def imported_modules(code: str) -> list[str]:
    """List the top-level modules that Python code imports, also at a prompt."""
    return RULES["import"].findall(code)


def without_strings(line: str) -> str:
    """Return a line of code with its strings emptied, and without its comment."""
    return RULES["string_or_comment"].sub(lambda found: "''" if found["string"] else "", line)


def open_brackets(code: str) -> int:
    """Count the brackets that code opens, less those that it closes. Strings and comments don't count."""
    bare = without_strings(code)
    return sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))


def toggles_long_string(line: str) -> bool:
    """Tell whether a line opens or closes a string in triple quotes."""
    return (line.count('"""') + line.count("'''")) % 2 == 1


@lru_cache(maxsize=16)  # each candidate asks again
def parse_python(code: str) -> ast.Module | SyntaxError | None:
    """Return the syntax tree, or the error that the code has. Return None if it is too long or too deep to tell."""
    if len(code) > MAX_PARSED:
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError):
            return None  # too deep for this parser, which may be the very bug
