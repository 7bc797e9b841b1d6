"""Function names as every tool would agree on them: demangled, without types, parameters or hashes."""

from functools import lru_cache
from itertools import count

from bot.model.crash import Frame
from bot.report.rules import Rules

RULES = Rules("crash/symbols")

_OPENING, _CLOSING = "<([{", ">)]}"


@lru_cache(maxsize=4096)
def function_name(symbol: str) -> str | None:
    """Return a symbol's qualified name: `void a::B<int>::c(long) const` gives `a::B::c`.

    A lambda gives the function around it. Return None for a placeholder such as `??`.
    """
    symbol = symbol.strip()
    if RULES["mangled"].match(symbol):
        from demangle import demangle  # slow to load, and few traces need it

        symbol = demangle(symbol)
    if symbol.startswith(("-[", "+[")) or RULES["plain_name"].fullmatch(symbol):  # the first is Objective-C
        return symbol
    symbol, operators = _without_operators(RULES["decoration"].sub("", symbol))
    name = _with_operators(_bare_name(symbol), operators)
    if RULES["start_of_a_name"].match(name):
        return name
    return None


def _without_operators(symbol: str) -> tuple[str, list[str]]:
    """Put each operator aside under its number, since the brackets in `operator<` are none."""
    if "operator" not in symbol:
        return symbol, []
    numbers = count()
    return RULES["operator"].sub(lambda _: f"operator\0{next(numbers)}", symbol), RULES["operator"].findall(symbol)


def _with_operators(name: str, operators: list[str]) -> str:
    if not operators:
        return name
    spelled = {str(number): " " * operator[0].isalpha() + operator for number, operator in enumerate(operators)}
    return RULES["operator_number"].sub(lambda number: spelled.get(number[1], ""), name)


def _bare_name(symbol: str) -> str:
    name = RULES["qualifier"].sub("", _outside_brackets(symbol))
    if name.startswith("::") and (owner := RULES["rust_impl"].match(symbol)):
        name = owner[1] + name
    name = RULES["closure"].sub("", RULES["empty_scope"].sub("", name))
    words = [word for word in name.split() if word.strip("*&.")]  # the return type comes first
    if words:
        return words[-1].lstrip("*&:")
    return ""


def _outside_brackets(text: str) -> str:
    kept, depth = [], 0
    for part in filter(None, RULES["bracket"].split(text)):
        if part in _OPENING:
            depth += 1
        elif part in _CLOSING:
            depth = max(depth - 1, 0)
        elif not depth:
            kept.append(part)
    return "".join(kept)


@lru_cache(maxsize=4096)
def name_parts(function: str) -> tuple[str, ...]:
    """Return a name's scopes and its last part, in any language's spelling, without closures' numbers."""
    name = RULES["no_part"].sub("", function.rpartition("/")[2] or function)
    parts = []
    for part in RULES["scope_separator"].split(RULES["java_lambda"].sub(r"\1", name)):
        bare = part if "operator" in part else part.strip("(*)")
        if bare and not bare.isdigit():
            parts.append(bare)
    return tuple(parts) or (name,)


def exception_class(message: str) -> str | None:
    """Return the class, without its module, with which an exception's message begins."""
    named = RULES["exception_class"].match(message)
    return named and named[1]


def file_of(frame: Frame | None) -> str:
    """Return a frame's file, or an empty string if there is no frame or no file."""
    if frame:
        return frame.file or ""
    return ""


def base_name(path: str) -> str:
    """Return the last part of a path from any system."""
    return path.replace("\\", "/").rpartition("/")[2]
