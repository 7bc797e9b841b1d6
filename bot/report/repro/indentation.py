"""Gives Python code back the indentation that a mail program or a web page took away."""

import ast
from dataclasses import dataclass, field

from bot.report.repro.source_code import open_brackets, parse_python, toggles_long_string, without_strings
from bot.report.rules import Rules

RULES = Rules("repro/python_files")

MAX_DEPTH = 20
INDENT = "    "

_ENDED = "ended"  # stands for a keyword after `return` and the like, which no statement can follow
_JUMPS = ("return", "raise", "pass", "break", "continue")
_CONTINUES = {
    "elif": ("if", "elif"),
    "else": ("if", "elif", "for", "while", "except"),
    "except": ("try", "except"),
    "finally": ("try", "except", "else"),
    "case": ("case",),
}


@dataclass
class _Suite:
    """The body of a compound statement that is still open."""

    keyword: str
    name: str = ""  # of a class or function
    bound: set[str] = field(default_factory=set)  # the names that it binds
    is_empty: bool = True


@dataclass(frozen=True)
class _LogicalLine:
    lines: list[str]
    bare: str  # without strings and comments

    @property
    def keyword(self) -> str:
        """Return the statement's first word."""
        return "".join(RULES["name"].findall(self.bare.removeprefix("async "))[:1])

    @property
    def names(self) -> set[str]:
        """Return the names that the statement uses, apart from attributes."""
        return set(RULES["name"].findall(self.bare))


def restore_indentation(code: str) -> str | None:
    """Return the code indented, or None unless it has no indented line, needs some, and compiles once it has them."""
    if ":" not in code or RULES["indented_line"].search(code) or not isinstance(parse_python(code), IndentationError):
        return None
    suites: list[_Suite] = []
    result: list[str] = []
    waiting: list[str] = []  # blank lines, comments and decorators go with the statement after them
    for statement in _logical_lines(code):
        if not statement.bare or statement.bare.startswith("@"):
            waiting += statement.lines
            continue
        _close_suites(suites, statement, waiting)
        indent = INDENT * len(suites)
        result += [(indent + line).rstrip() for line in (*waiting, statement.lines[0])]
        result += [indent + INDENT + line for line in statement.lines[1:]]
        waiting = []
        _record(suites, statement)
        if len(suites) > MAX_DEPTH:
            return None
    restored = "\n".join(result + waiting)
    if isinstance(parse_python(restored), ast.Module):
        return restored
    return None


def _logical_lines(code: str) -> list[_LogicalLine]:
    statements = []
    lines: list[str] = []
    bare, depth, in_string = "", 0, False
    for line in code.split("\n"):
        lines.append(line)
        toggles = toggles_long_string(line)
        if in_string or toggles:
            bare += "''"
        else:
            bare += without_strings(line)
            depth += open_brackets(line)
        in_string ^= toggles
        if depth <= 0 and not in_string and not line.endswith("\\"):
            statements.append(_LogicalLine(lines, bare.strip()))
            lines, bare, depth = [], "", 0
    if lines:
        statements.append(_LogicalLine(lines, bare))
    return statements


def _close_suites(suites: list[_Suite], statement: _LogicalLine, above: list[str]) -> None:
    """Close the suites that the statement does not belong to. `above` are the blank lines and decorators before it."""
    if not suites or suites[-1].is_empty:
        return
    del suites[_depth_of(statement, suites, above) :]
    if suites and suites[-1].keyword == _ENDED:
        suites.pop()


def _depth_of(statement: _LogicalLine, suites: list[_Suite], above: list[str]) -> int:
    keyword, after_blank = statement.keyword, "" in above
    if keyword in _CONTINUES and statement.bare.endswith(":"):
        continued = [depth for depth, suite in enumerate(suites) if suite.keyword in _CONTINUES[keyword]]
        return max(continued, default=len(suites))
    is_decorated = not after_blank and any(line.startswith("@") for line in above)
    if keyword == "def" and (statement.names & {"self", "cls"} or is_decorated):
        return max((depth for depth, suite in enumerate(suites, 1) if suite.keyword == "class"), default=0)
    if keyword in ("def", "class") or "__name__" in statement.names:
        return 0
    return _depth_of_simple(statement, suites, after_blank=after_blank)


def _depth_of_simple(statement: _LogicalLine, suites: list[_Suite], *, after_blank: bool) -> int:
    """Guess by the names that a statement uses: it stays inside whatever binds them."""
    names, innermost = statement.names, suites[-1]
    uses_locals = any(names & suite.bound for suite in suites if suite.keyword != "class")
    may_leave = statement.keyword != "return" and not uses_locals
    if may_leave and (after_blank or suites[0].name in names):
        return 0
    if innermost.keyword == _ENDED:
        depth = len(suites) - 2
        is_in_a_class = depth > 0 and suites[depth - 1].keyword == "class"
        if is_in_a_class:
            return 0
        return depth
    leaves_the_loop = innermost.keyword in ("for", "while") and not names & innermost.bound
    return len(suites) - leaves_the_loop


def _record(suites: list[_Suite], statement: _LogicalLine) -> None:
    """Note the names that a statement binds, and the suite that it opens or ends."""
    if suites:
        suites[-1].is_empty = False
        targets, equals, _ = statement.bare.partition(" = ")
        if equals:
            suites[-1].bound.update(RULES["word"].findall(targets))
    if statement.bare.endswith(":"):
        names = RULES["word"].findall(statement.bare.removeprefix("async ").partition(" in ")[0])[1:]
        defined = ""
        if names and statement.keyword in ("def", "class"):
            defined = names.pop(0)
        suites.append(_Suite(statement.keyword, defined, set(names)))
    elif suites and statement.keyword in _JUMPS:
        suites.append(_Suite(_ENDED, is_empty=False))
