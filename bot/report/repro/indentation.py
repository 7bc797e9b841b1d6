"""Gives Python code back the indentation that a mail program or a web page took away."""

import ast
import re
import warnings
from dataclasses import dataclass, field

MAX_CHARACTERS = 50_000

_STRINGS = re.compile(r"""\"\"\"|'''|"(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)'|#.*""")
_OPENERS = {
    "elif": ("if", "elif"),
    "else": ("if", "elif", "for", "while", "except"),
    "except": ("try", "except"),
    "finally": ("try", "except", "else"),
    "case": ("case",),
}


@dataclass
class _Block:
    keyword: str
    name: str = ""  # of a class or function
    names: set[str] = field(default_factory=set)  # those that it binds
    empty: bool = True


def syntax_error(code: str) -> SyntaxError | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(code if len(code) <= MAX_CHARACTERS else "")
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError):
            pass  # too deep for this parser, which may be the very bug
    return None


def restore_indentation(code: str) -> str | None:
    """None unless the code has no indented line, needs some, and compiles once it has them."""
    if re.search(r"^[ \t]+\S", code, re.MULTILINE) or not isinstance(syntax_error(code), IndentationError):
        return None
    blocks: list[_Block] = []
    result: list[str] = []
    waiting: list[str] = []  # blank lines, comments and decorators go with the statement after them
    for statement, bare in _statements(code):
        if not bare or bare.startswith("@"):
            waiting += statement
            continue
        _close_blocks(blocks, bare, after_blank="" in waiting, decorated=any(line.startswith("@") for line in waiting))
        indent = "    " * len(blocks)
        result += [indent + line if line else "" for line in (*waiting, statement[0])]
        result += [indent + "    " + line for line in statement[1:]]
        waiting = []
        _note(blocks, bare)
        if len(blocks) > 20:
            return None
    restored = "\n".join(result + waiting)
    return None if syntax_error(restored) else restored


def _statements(code: str) -> list[tuple[list[str], str]]:
    """Each statement's lines, and its text without strings and comments."""
    statements: list[tuple[list[str], str]] = []
    lines: list[str] = []
    bare, depth, in_string = "", 0, False
    for line in code.split("\n"):
        was_in_string = in_string
        in_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
        text = (
            "" if was_in_string or in_string else _STRINGS.sub(lambda found: "" if found[0][0] == "#" else "''", line)
        )
        depth += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        lines.append(line)
        bare += text or "''" * in_string
        if depth <= 0 and not in_string and not line.endswith("\\"):
            statements.append((lines, bare.strip()))
            lines, bare, depth = [], "", 0
    return [*statements, (lines, bare)] if lines else statements


def _close_blocks(blocks: list[_Block], bare: str, *, after_blank: bool, decorated: bool) -> None:
    if not blocks or blocks[-1].empty:
        return
    words = set(re.findall(r"(?<![\w.])[A-Za-z_]\w*", bare))
    keyword = re.split(r"\W", bare.removeprefix("async "), maxsplit=1)[0]
    keep = len(blocks)
    if keyword in _OPENERS and bare.endswith(":"):
        keep = max((at for at, block in enumerate(blocks) if block.keyword in _OPENERS[keyword]), default=keep)
    elif keyword == "def" and (words & {"self", "cls"} or (decorated and not after_blank)):
        keep = max((at + 1 for at, block in enumerate(blocks) if block.keyword == "class"), default=0)
    elif keyword in ("def", "class") or "__name__" in words:
        keep = 0
    else:
        outer = blocks[0]
        uses_locals = any(words & block.names for block in blocks if block.keyword != "class")
        if (outer.name in words and keyword != "return" and not uses_locals) or (
            after_blank and not uses_locals and keyword != "return"
        ):
            keep = 0
        elif blocks[-1].keyword == "ended":
            keep -= 2
            keep = 0 if keep > 0 and blocks[keep - 1].keyword == "class" else keep
        elif blocks[-1].keyword in ("for", "while") and not words & blocks[-1].names:
            keep -= 1
    del blocks[keep:]
    if blocks and blocks[-1].keyword == "ended":
        blocks.pop()


def _note(blocks: list[_Block], bare: str) -> None:
    keyword = re.split(r"\W", bare.removeprefix("async "), maxsplit=1)[0]
    if blocks:
        blocks[-1].empty = False
        blocks[-1].names.update(re.findall(r"\w+", bare.partition(" = ")[0]) if " = " in bare else ())
    if bare.endswith(":"):
        words = re.findall(r"\w+", bare.removeprefix("async ").partition(" in ")[0])[1:]
        defines = keyword in ("def", "class")
        blocks.append(_Block(keyword, words[0] if defines and words else "", set(words[defines:])))
    elif blocks and keyword in ("return", "raise", "pass", "break", "continue"):
        blocks.append(_Block("ended", empty=False))
