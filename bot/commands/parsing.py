"""Finds the commands in a comment: lines of plain prose that start with a slash."""

import re
from collections.abc import Collection, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.github.model import Comment, Part
from bot.model.released_forms import stored_key

MAX_COMMANDS = 5  # in one comment
# Markdown's inline rules take quadratic time on some text, so of a longer paragraph only the first line is read.
MAX_PARAGRAPH_CHARACTERS = 4000

_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])
# Without `text_join`, an escaped slash stays a token of its own and starts no command.
_INLINE = MarkdownIt("commonmark").disable(["text_join", "emphasis", "link", "image"])
_QUOTING_TAG = re.compile(r"<(/?)(?:blockquote|code|details|kbd|pre|samp|tt)\b", re.IGNORECASE)
_FIRST_WORD = re.compile(r"^[^\S\n]*/([\w-]+)", re.MULTILINE)
# What phones make of `--` and `...`, and what pasting leaves behind.
_AS_TYPED = str.maketrans({"\N{EM DASH}": "--", "\N{EN DASH}": "--", "…": "...", "\ufeff": "", "\u200b": ""})


class CommandCall(Part):
    """One command, as somebody gave it."""

    name: str
    arguments: str
    comment: Comment

    @property
    def key(self) -> str:
        """Identify the call in the same way however it reaches us, so that it runs once."""
        return stored_key((self.comment.place, self.comment.id, self.name, self.arguments))


def find_calls(comment: Comment, short_names: Collection[str]) -> list[CommandCall]:
    """List a comment's commands. `/crashbot NAME` is ours whatever the name; `/NAME` only if among `short_names`."""
    text = comment.body.translate(_AS_TYPED)
    first_words = {word.lower() for word in _FIRST_WORD.findall(text)}
    if comment.user.is_bot or first_words.isdisjoint(["crashbot", *short_names]):
        return []
    calls = {}
    for line in _prose_lines(text):
        first, *words = line.split() or [""]
        if first.lower() == "/crashbot":
            name, *words = words or ["help"]
        elif first.startswith("/") and first[1:].lower() in short_names:
            name = first
        else:
            continue
        call = CommandCall(name=name.removeprefix("/").lower(), arguments=" ".join(words), comment=comment)
        calls[call.key] = call
        if len(calls) == MAX_COMMANDS:
            break
    return list(calls.values())


def has_code_block(text: str) -> bool:
    """Tell whether a comment holds a fenced or an indented block of code."""
    return any(token.type in ("fence", "code_block") for token in _BLOCKS.parse(text))


def _prose_lines(text: str) -> Iterator[str]:
    """Yield the lines of top-level paragraphs that begin with plain text, outside HTML that quotes."""
    depth = 0
    is_in_paragraph = False
    for block in _BLOCKS.parse(text):
        for line in _lines(block):
            starts_with_text = bool(line) and line[0].type == "text"
            if is_in_paragraph and starts_with_text and not depth:
                yield "".join(part.content for part in line if part.type != "html_inline")
            depth = _quoting_depth(line, depth)
        is_in_paragraph = block.type == "paragraph_open" and block.level == 0


def _quoting_depth(line: list[Token], depth: int) -> int:
    """Count the quoting tags that are still open after a line."""
    html = "".join(part.content for part in line if part.type.startswith("html"))
    for closes in _QUOTING_TAG.findall(html):
        depth = max(depth - 1, 0) if closes else depth + 1
    return depth


def _lines(block: Token) -> list[list[Token]]:
    if block.type != "inline":
        return [[block]]
    if len(block.content) <= MAX_PARAGRAPH_CHARACTERS:
        return _parse_lines(block.content)
    first, _, rest = block.content.partition("\n")
    only_its_tags = Token("html_block", "", 0, content=rest)
    return [*_parse_lines(first[:MAX_PARAGRAPH_CHARACTERS]), [only_its_tags]]


def _parse_lines(paragraph: str) -> list[list[Token]]:
    lines: list[list[Token]] = [[]]
    for part in _INLINE.parseInline(paragraph)[0].children or ():
        if part.type in ("softbreak", "hardbreak"):
            lines.append([])
        else:
            lines[-1].append(part)
    return lines
