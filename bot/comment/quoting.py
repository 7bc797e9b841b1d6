"""Makes outside text harmless: it can't leave its place, mention, cross-link, forge the record or give a command."""

import re

_BREAK = "\N{ZERO WIDTH SPACE}"
_MIN_FENCE_TICKS = 3
_MAX_TICKS = 20
_MAX_LANGUAGE_CHARACTERS = 20
_READ_AHEAD = 4  # times the limit: white space collapses, so more is read than is kept

# Control characters, line separators, overrides of the text's direction, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~&$]
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore that is not inside a word
    | ^[-+=/]                     # a list, a heading's underline or a command
    | (?<=^\d)[.)](?=\ )          # a numbered list
    """,
    re.VERBOSE,
)
_LINKING = re.compile(r"@|#|:(?=//)|www(?=\.)|gh-(?=\d)", re.IGNORECASE)  # GitHub links these even if escaped
_HEADING_OR_COMMAND = re.compile(r"^(?=#|\\/)")
_RECORD = re.compile(r"<(?=!--\s*crashbot)", re.IGNORECASE)
_COMMAND = re.compile(r"^([ \t]*)(?=/[a-z][\w-]*(?:\s|$))", re.MULTILINE | re.IGNORECASE)
_CODE_SPAN = re.compile(r"`([^`]+)`")
_TICKS = re.compile(r"`+")
_NOT_IN_A_LANGUAGE = re.compile(r"[^A-Za-z0-9+]")


def plain(text: str, limit: int = 300) -> str:
    """Quote text as one line of prose."""
    line = _LINKING.sub(rf"\g<0>{_BREAK}", _one_line(text, limit))
    line = _MARKUP.sub(r"\\\g<0>", _without_record(line))
    return _HEADING_OR_COMMAND.sub(_BREAK, line)


def code(text: str, limit: int = 200) -> str:
    """Quote text as a span of code."""
    line = _without_record(_one_line(text, limit)) or " "
    ticks = "`" * (_longest_ticks(line) + 1)
    if "`" in line:
        line = f" {line} "
    return f"{ticks}{line}{ticks}"


def prose(text: str, limit: int = 600) -> str:
    """Quote a sentence of our own, whose `code` spans and other words may come from outside."""
    first_words, *rest = _CODE_SPAN.split(_one_line(text, limit))
    quoted = _with_outer_spaces(first_words, limit)
    for span, words in zip(rest[::2], rest[1::2], strict=True):
        if quoted.endswith("`"):  # two spans that touch would merge their ticks
            quoted += _BREAK
        quoted += code(span) + _with_outer_spaces(words, limit)
    return quoted


def fence(text: str, language: str = "", limit: int = 6000) -> str:
    """Quote text as a block of code."""
    body = _UNPRINTABLE.sub("", text).strip("\n")
    if len(body) > limit:
        body = body[:limit] + "\n[...]"
    body = _TICKS.sub(lambda run: run[0][:_MAX_TICKS], body)
    body = _COMMAND.sub(rf"\1{_BREAK}", _without_record(body))
    ticks = "`" * max(_MIN_FENCE_TICKS, _longest_ticks(body) + 1)
    tag = _NOT_IN_A_LANGUAGE.sub("", language)[:_MAX_LANGUAGE_CHARACTERS]
    return f"{ticks}{tag}\n{body}\n{ticks}"


def _without_record(text: str) -> str:
    return _RECORD.sub(f"<{_BREAK}", text)


def _with_outer_spaces(words: str, limit: int) -> str:
    """Quote the words between two spans of code, and keep the spaces that part them from those."""
    quoted = plain(words, limit)
    if words.startswith(" "):
        quoted = f" {quoted}"
    if words.endswith(" ") and words.strip():
        quoted += " "
    return quoted


def _one_line(text: str, limit: int) -> str:
    line = " ".join(_UNPRINTABLE.sub(" ", text[: limit * _READ_AHEAD]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def _longest_ticks(text: str) -> int:
    return max(map(len, _TICKS.findall(text)), default=0)
