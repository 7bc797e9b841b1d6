"""Function names as every tool would agree on them: demangled, without types, parameters or hashes."""

import re
from functools import lru_cache
from itertools import count

from bot.report.rules import Rules

_MANGLED = re.compile(r"_?_[ZR][A-Za-z0-9][\w$.]+$|\?[\w?$]+@")
_DECORATION = re.compile(
    r"\(anonymous (?:namespace|class)\)::|\{anonymous\}::|`anonymous namespace'::|\[abi:\w+\]|\[[0-9a-f]{5,16}\]"
    r"|::h[0-9a-f]{16}\b|\.(?:llvm|constprop|isra|part|lto_priv|__uniq)\.\d+|\.(?:cold|localalias)\b(?:\.\d+)?"
    r"|@@?[A-Z][\w.]+$|@plt$|^non-virtual thunk to |\bdecltype ?(?=\()"
)
_OPERATOR = re.compile(
    r"\boperator ?(\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?|(?:new|delete)(?:\[\])?|bool\b|[-+*/%^&|~!=]+)"
)
_BRACKET = re.compile(r"(->|[<>()\[\]{}])")
_QUALIFIERS = re.compile(r"(?<=[ \w\0])\s+(?:const|volatile|noexcept|&&?)(?=\s*$|::|\s+(?:const|&))")
_CLOSURE = re.compile(r"::(?:\$_\d+|'(?:lambda|unnamed)\d*'|_*lambda_?\w*|(?=::|$)).*")
_RUST_IMPL = re.compile(r"<(?:&(?:mut )?|dyn )*([\w:]+)")


@lru_cache(maxsize=4096)
def function_name(symbol: str) -> str | None:
    """`void a::B<int>::c(long) const` gives `a::B::c`; a lambda gives the function around it."""
    symbol = symbol.strip()
    if _MANGLED.match(symbol):
        from demangle import demangle  # slow to load, and few traces need it

        symbol = demangle(symbol)
    if symbol.startswith(("-[", "+[")):  # Objective-C
        return symbol
    symbol = _DECORATION.sub("", symbol)
    operators = _OPERATOR.findall(symbol) if "operator" in symbol else []
    if operators:  # their brackets are none: each is put aside under its number
        numbers = count()
        symbol = _OPERATOR.sub(lambda _: f"operator\0{next(numbers)}", symbol)
    name = _QUALIFIERS.sub("", _outside_brackets(symbol))
    if name.startswith("::") and (owner := _RUST_IMPL.match(symbol)):
        name = owner[1] + name
    name = re.sub(r"::(?=::\w+$)(?!::operator)", "", name)  # what was `a::<impl T>::b`
    words = [word for word in _CLOSURE.sub("", name).split() if word.strip("*&.")]
    name = words[-1].lstrip("*&:") if words else ""
    name = re.sub(r"\0(\d{1,4})", lambda place: _spelled(operators, int(place[1])), name)
    return name if re.match(r"[A-Za-z_~$]", name) and not name.startswith("___lldb_unnamed") else None


def _spelled(operators: list[str], place: int) -> str:
    operator = operators[place] if place < len(operators) else ""
    return f" {operator}" if operator[:1].isalpha() else operator


def _outside_brackets(text: str) -> str:
    kept, depth = [], 0
    for part in _BRACKET.split(text):
        if part in ("<", "(", "[", "{"):
            depth += 1
        elif part in (">", ")", "]", "}"):
            depth = max(depth - 1, 0)
        elif not depth:
            kept.append(part)
    return "".join(kept)


def name_parts(function: str) -> tuple[str, ...]:
    """A name's scopes and its last part, in any language's spelling, without closures' numbers."""
    function = re.sub(
        r"\[[^\]]*\]|(?:\.func\d+|\.gowrap\d+|\.\d+)+$|\.<locals>", "", function.rpartition("/")[2] or function
    )
    function = re.sub(r"lambda\$(\w+)\$\d+", r"\1", function)
    parts = (part.strip("(*)") if "operator" not in part else part for part in re.split(r"::|[.$]", function))
    return tuple(part for part in parts if part and not part.isdigit()) or (function,)


def exception_class(message: str) -> str | None:
    """Return the class, without its module, with which an exception's message begins."""
    named = Rules("messages")["exception_class"].match(message)
    return named and named[1]


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
