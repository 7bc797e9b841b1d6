"""Cuts that know no language: lines, blocks by brackets and indentation, tokens and bytes."""

import re
from collections.abc import Callable, Iterator

from bot.report.repro.source_code import open_brackets

Keep = Callable[[str], bool]
_Edits = Callable[[list[str], int], Iterator[list[str]]]

_LONG_LINE = 400  # characters; its tokens are too many to try one by one
_PIECES_OF_A_BINARY_FILE = 1024  # the finest that it is cut into
_TOKENS_DROPPED_TOGETHER = (4, 2, 1)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_TOKEN = re.compile(
    r"""(?: "(?:\\.|[^"\\\n]){0,200}" | '(?:\\.|[^'\\\n]){0,200}'  # a string
          | [%@$\#]?\w+                                          # a name or a number, with its sigil
          | \S
        ) [ \t]*
        | \s+""",
    re.VERBOSE,
)


def cut_lines(text: str, keep: Keep) -> None:
    """Drop runs of lines."""
    drop_chunks(_LINE.findall(text), _joined(keep), smallest=2)


def cut_blocks(text: str, keep: Keep) -> None:
    """Drop blocks, their wrapping, and single lines."""
    _edit_backwards(_LINE.findall(text), _block_edits, keep)


def cut_tokens(text: str, keep: Keep) -> None:
    """Drop bracketed groups and single tokens."""
    _edit_backwards(_TOKEN.findall(text), _token_edits, keep)


def cut_long_lines(text: str, keep: Keep) -> None:
    """Drop runs of bytes from a binary file, and runs of tokens from very long lines."""
    if "\0" in text:
        drop_chunks(list(text), _joined(keep), smallest=max(len(text) // _PIECES_OF_A_BINARY_FILE, 1))
    elif any(len(line) > _LONG_LINE for line in text.split("\n")):
        drop_chunks(_TOKEN.findall(text), _joined(keep), smallest=max(_TOKENS_DROPPED_TOGETHER))


def drop_chunks(parts: list[str], keep: Callable[[list[str]], bool], smallest: int = 1) -> list[str]:
    """Drop halves, then quarters and so on, as in delta debugging, and return the parts that are left.

    It works from the end, where uses can go before their definitions.
    """
    size = 1 << len(parts).bit_length()
    while size >= smallest:
        for end in range(len(parts), 0, -size):
            smaller = parts[: max(end - size, 0)] + parts[end:]
            if keep(smaller):
                parts = smaller
        size //= 2
    return parts


def _joined(keep: Keep) -> Callable[[list[str]], bool]:
    return lambda parts: keep("".join(parts))


def _edit_backwards(parts: list[str], edits: _Edits, keep: Keep) -> None:
    place = len(parts) - 1
    while place >= 0:
        smaller = next(filter(_joined(keep), edits(parts, place)), None)
        if smaller is None:
            place -= 1
            continue
        has_new_part_here = smaller[place:] != parts[place + 1 :]
        place = min(place, len(smaller) - 1) if has_new_part_here else place - 1
        parts = smaller


def _block_edits(lines: list[str], start: int) -> Iterator[list[str]]:
    """Drop a line with the block that it opens, or keep only the block's body, or drop the line alone."""
    head, end = lines[:start], _block_end(lines, start)
    yield head + lines[end:]
    if end - start > 1:
        body = _dedented(lines[start + 1 : end], _indent(lines[start]))
        if open_brackets(lines[start]) > 0:
            yield head + body[:-1] + lines[end:]
        yield head + body + lines[end:]
        if end < len(lines) and _indent(lines[end]) == _indent(lines[start]):  # `try` and `except`, `if` and `else`
            yield head + body + lines[_block_end(lines, end) :]
    yield head + lines[start + 1 :]
    yield head + lines[start + 2 :]


def _dedented(body: list[str], indent: int) -> list[str]:
    first = next(filter(str.strip, body), "")
    extra = max(_indent(first) - indent, 0)
    return [line[min(extra, _indent(line)) :] for line in body]


def _block_end(lines: list[str], start: int) -> int:
    depth, end = open_brackets(lines[start]), start + 1
    for place in range(start + 1, len(lines)):
        line = lines[place]
        if not line.strip():
            continue
        if depth <= 0 and _indent(line) <= _indent(lines[start]) and line.strip() != "{":
            break
        depth += open_brackets(line)
        end = place + 1
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _token_edits(tokens: list[str], start: int) -> Iterator[list[str]]:
    """Drop a bracketed group, its content or its brackets, or a few tokens of a line."""
    head = tokens[:start]
    if tokens[start].isspace():
        return
    if end := _closer(tokens, start):
        content, tail = tokens[start + 1 : end], tokens[end + 1 :]
        yield head + tail
        if content:
            yield [*head, tokens[start], tokens[end], *tail]
        if head and head[-1].isidentifier():  # a call, replaced by its arguments
            yield head[:-1] + content + tail
        else:
            yield head + content + tail
    for count in _TOKENS_DROPPED_TOGETHER:
        dropped = tokens[start : start + count]
        if not any(map(str.isspace, dropped)) and open_brackets("".join(dropped)) == 0:
            yield head + tokens[start + count :]


def _closer(tokens: list[str], start: int) -> int | None:
    opener = tokens[start].strip()
    if opener not in _CLOSERS:
        return None
    depth = 0
    for place in range(start, len(tokens)):
        depth += {opener: 1, _CLOSERS[opener]: -1}.get(tokens[place].strip(), 0)
        if depth == 0:
            return place
    return None
