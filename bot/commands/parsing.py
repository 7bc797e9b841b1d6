"""Finds the commands in a comment: lines of plain prose that start with a slash."""

import re
from collections.abc import Collection, Iterator
from hashlib import sha256

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.github.model import Comment, Part

MAX_COMMANDS = 5  # in one comment

# Without `text_join`, an escaped slash stays a token of its own and starts no command.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["text_join", "emphasis"])
_QUOTING_TAG = re.compile(r"<(/?)(?:blockquote|code|details|kbd|pre|samp|tt)\b", re.IGNORECASE)
# What phones make of `--` and `...`, and what pasting leaves behind.
_AS_TYPED = str.maketrans({"\N{EM DASH}": "--", "\N{EN DASH}": "--", "…": "...", "\ufeff": "", "\u200b": ""})


class Order(Part):
    """One command, as somebody gave it."""

    name: str
    arguments: str
    comment: Comment

    @property
    def key(self) -> str:
        """The same however the order reaches us, so that it runs once."""
        return sha256(ascii((self.comment.place, self.comment.id, self.name, self.arguments)).encode()).hexdigest()[:16]


def find_orders(comment: Comment, short_names: Collection[str]) -> list[Order]:
    """`/crashbot NAME` is ours whatever the name; `/NAME` only if it is among `short_names`."""
    if "/" not in comment.body or comment.user.is_bot:
        return []
    orders = {}
    for line in _prose_lines(comment.body.translate(_AS_TYPED)):
        first, *words = line.split() or [""]
        if first.lower() == "/crashbot":
            name, *words = words or ["help"]
        elif first.startswith("/") and first[1:].lower() in short_names:
            name = first
        else:
            continue
        order = Order(name=name.removeprefix("/").lower(), arguments=" ".join(words), comment=comment)
        orders[order.key] = order
    return list(orders.values())[:MAX_COMMANDS]


def has_code_block(text: str) -> bool:
    return any(token.type in ("fence", "code_block") for token in _MARKDOWN.parse(text))


def _prose_lines(text: str) -> Iterator[str]:
    """The lines of top-level paragraphs that begin with plain text, outside HTML that quotes."""
    depth = 0
    previous = Token("", "", 0)
    for block in _MARKDOWN.parse(text):
        is_prose = previous.type == "paragraph_open" and previous.level == 0
        previous = block
        for line in _lines(block):
            if is_prose and not depth and line and line[0].type == "text":
                yield "".join(part.content for part in line if part.type != "html_inline")
            for part in line:
                for closes in _QUOTING_TAG.findall(part.content if part.type.startswith("html") else ""):
                    depth = max(depth - 1, 0) if closes else depth + 1


def _lines(block: Token) -> list[list[Token]]:
    lines: list[list[Token]] = [[]]
    for part in block.children or [block]:
        if part.type in ("softbreak", "hardbreak"):
            lines.append([])
        else:
            lines[-1].append(part)
    return lines
