"""Makes outside text harmless: it can't leave its place, mention, cross-link, forge the record or give a command."""

import re

_BREAK = "\N{ZERO WIDTH SPACE}"
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[-+=/]|(?<=^\d)[.)](?= )")
_LINKING = re.compile(r"@|#|:(?=//)|www(?=\.)|gh-(?=\d)", re.IGNORECASE)  # GitHub links these even if escaped
_RECORD = re.compile(r"<(?=!--\s*crashbot)", re.IGNORECASE)
_COMMAND = re.compile(r"^([ \t]*)(?=/[a-z][\w-]*(?:\s|$))", re.MULTILINE | re.IGNORECASE)


def plain(text: str, limit: int = 300) -> str:
    """One line of prose."""
    linkless = _LINKING.sub(lambda match: match[0] + _BREAK, _line(text, limit))
    return re.sub(r"^(?=#|\\/)", _BREAK, _MARKUP.sub(r"\\\g<0>", _RECORD.sub(f"<{_BREAK}", linkless)))


def code(text: str, limit: int = 200) -> str:
    line = _RECORD.sub(f"<{_BREAK}", _line(text, limit)) or " "
    ticks, pad = "`" * (_longest_ticks(line) + 1), " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def prose(text: str, limit: int = 600) -> str:
    """Our own sentence, whose `code` spans and other words may come from outside."""
    parts = re.split(r"`([^`]+)`", _line(text, limit))
    words = [code(part) if index % 2 else _spaced(part, limit) for index, part in enumerate(parts)]
    return "".join(word or _BREAK * (0 < index < len(words) - 1) for index, word in enumerate(words))


def fence(text: str, language: str = "", limit: int = 6000) -> str:
    body = _UNPRINTABLE.sub("", text).strip("\n")
    if len(body) > limit:
        body = body[:limit] + "\n[...]"
    body = _COMMAND.sub(rf"\1{_BREAK}", _RECORD.sub(f"<{_BREAK}", re.sub("`{20,}", "`" * 20, body)))
    ticks = "`" * max(3, _longest_ticks(body) + 1)
    return f"{ticks}{re.sub(r'[^A-Za-z0-9+]', '', language)[:20]}\n{body}\n{ticks}"


def _spaced(part: str, limit: int) -> str:
    return " " * part.startswith(" ") + plain(part, limit) + " " * (part.endswith(" ") and bool(part.strip()))


def _line(text: str, limit: int) -> str:
    line = " ".join(_UNPRINTABLE.sub(" ", text[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
