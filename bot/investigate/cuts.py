"""Ways to make a text smaller. Each offers smaller versions to `keep`, which says whether it took one."""

import re
from collections.abc import Callable, Iterator

Keep = Callable[[str], bool]
_Edits = Callable[[list[str], int], Iterator[list[str]]]

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_TOKEN = re.compile(rf"(?:{_STRING}|[%@$#]?\w+|\S)[ \t]*|\s+")
_SHELL_WORD = re.compile(r"""\s*(?:(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|<>()])+|\S)|\s+""", re.DOTALL)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


def cut_lines(text: str, keep: Keep) -> None:
    lines = drop_chunks(re.findall(r"[^\n]*\n|[^\n]+", text), lambda parts: keep("".join(parts)), smallest=2)
    _edit_backwards(lines, _block_edits, keep)


def cut_tokens(text: str, keep: Keep) -> None:
    _edit_backwards(_TOKEN.findall(text), _token_edits, keep)


def cut_long_lines(text: str, keep: Keep) -> None:
    """Halves its way through a binary file, or text that has too many tokens to try one by one."""
    if "\0" in text:
        drop_chunks(list(text), lambda parts: keep("".join(parts)), smallest=max(len(text) >> 10, 1))
    elif any(len(line) > 400 for line in text.split("\n")):
        drop_chunks(_TOKEN.findall(text), lambda parts: keep("".join(parts)), smallest=4)


def cut_flags(command: str, keep: Keep) -> None:
    _edit_backwards(_SHELL_WORD.findall(command), _flag_edits, keep)


def without_argument(command: str, name: str) -> str:
    words = _SHELL_WORD.findall(command)
    return "".join(word for word in words if word.strip().strip("'\"").removeprefix("./") != name)


def drop_chunks(parts: list[str], keep: Callable[[list[str]], bool], smallest: int = 1) -> list[str]:
    """Delta debugging: drops halves, then quarters and so on. From the end, where uses go before their definitions."""
    size = 1 << len(parts).bit_length()
    while size >= smallest:
        for end in range(len(parts), 0, -size):
            smaller = parts[: max(end - size, 0)] + parts[end:]
            if keep(smaller):
                parts = smaller
        size //= 2
    return parts


def _edit_backwards(parts: list[str], edits: _Edits, keep: Keep) -> None:
    place = len(parts) - 1
    while place >= 0:
        smaller = next((edited for edited in edits(parts, place) if keep("".join(edited))), None)
        if smaller is None:
            place -= 1
        else:
            place = min(place, len(smaller) - 1) if smaller[place:] != parts[place + 1 :] else place - 1
            parts = smaller


def _block_edits(lines: list[str], start: int) -> Iterator[list[str]]:
    """Drops a line with the block that it opens, or keeps only the block's body, or drops the line alone."""
    head, end = lines[:start], _block_end(lines, start)
    yield head + lines[end:]
    if end - start > 1:
        body = lines[start + 1 : end]
        extra = max(_indent(next((line for line in body if line.strip()), "")) - _indent(lines[start]), 0)
        lifted = [line[min(extra, _indent(line)) :] for line in body]
        if _depth(lines[start]) > 0:
            yield head + lifted[:-1] + lines[end:]
        yield head + lifted + lines[end:]
        if end < len(lines) and _indent(lines[end]) == _indent(lines[start]):  # `try` and `except`, `if` and `else`
            yield head + lifted + lines[_block_end(lines, end) :]
    yield head + lines[start + 1 :]
    yield head + lines[start + 2 :]


def _block_end(lines: list[str], start: int) -> int:
    depth, end = _depth(lines[start]), start + 1
    for place in range(start + 1, len(lines)):
        line = lines[place]
        if not line.strip():
            continue
        if depth <= 0 and _indent(line) <= _indent(lines[start]) and line.strip() != "{":
            break
        depth, end = depth + _depth(line), place + 1
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _depth(line: str) -> int:
    code = re.sub(_STRING, "", line)
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _token_edits(tokens: list[str], start: int) -> Iterator[list[str]]:
    """Drops a bracketed group, its content or its brackets, or a few tokens of a line."""
    head = tokens[:start]
    if tokens[start].isspace():
        return
    if end := _closer(tokens, start):
        yield head + tokens[end + 1 :]
        if end > start + 1:
            yield tokens[: start + 1] + tokens[end:]
        if head and head[-1].isidentifier():  # a call, replaced by its arguments
            yield head[:-1] + tokens[start + 1 : end] + tokens[end + 1 :]
    for count in (4, 2, 1):
        dropped = tokens[start : start + count]
        if not any(map(str.isspace, dropped)) and not _depth("".join(dropped)):
            yield head + tokens[start + count :]


def _closer(tokens: list[str], start: int) -> int | None:
    opener, depth = tokens[start].strip(), 0
    if opener in _CLOSERS:
        for place in range(start, len(tokens)):
            depth += {opener: 1, _CLOSERS[opener]: -1}.get(tokens[place].strip(), 0)
            if not depth:
                return place
    return None


def _flag_edits(words: list[str], place: int) -> Iterator[list[str]]:
    """Drops a flag with the word after it, or alone, or one item of the list that is its value."""
    head, word, rest = words[:place], words[place], words[place + 1 :]
    if not re.match(r"""\s*['"]?-""", word):
        return
    if "=" not in word and rest and re.match(r"[ \t]+[^-;&|<>()]", rest[0]):
        yield head + rest[1:]
    yield head + rest
    for item in (*re.finditer(r"(?<=[=('\"])[\w.+-]+,", word), *re.finditer(r",[\w.+-]+(?=[,)'\"]|$)", word)):
        yield [*head, word[: item.start()] + word[item.end() :], *rest]
