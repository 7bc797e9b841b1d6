"""Splits shell text into statements, commands and words, with tree-sitter's grammar for Bash."""

from dataclasses import dataclass, field
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_SHELL = 50_000  # characters; longer text is not parsed

_SEQUENCES = {"program", "list", "redirected_statement", "negated_command", "ERROR"}
_COMMANDS = {"command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments"}
_REDIRECTS = {"file_redirect", "herestring_redirect"}


@dataclass(frozen=True)
class Word:
    """A word with its quotes, or a redirection's operator, and where it stands in the source's bytes."""

    text: str
    start: int
    end: int


@dataclass
class Statement:
    """A command, a pipeline or a compound such as a loop. `&&`, `||`, `;` and a line break each end one."""

    source: bytes
    start: int
    end: int
    is_compound: bool
    commands: list[list[Word]] = field(default_factory=list)

    def edited(self, edits: dict[Word, str], end: int | None = None) -> str:
        """Return the text up to `end` with some words replaced. An empty replacement removes its word."""
        pieces, position = [], self.start
        for word in sorted(edits, key=lambda word: word.start):
            gap = self.source[position : word.start]
            if not edits[word]:
                gap = gap.rstrip(b" ")
            pieces += [_decode(gap), edits[word]]
            position = word.end
        pieces.append(_decode(self.source[position : end or self.end]))
        return "".join(pieces).strip()


def parse_statements(text: str) -> list[Statement]:
    """Return the statements in shell text, in order. Text with a syntax error gives those that can be made out."""
    if len(text) > MAX_SHELL:
        return []
    source = _encode(text)
    statements: list[Statement] = []
    waiting = [_parser().parse(source).root_node]
    while waiting:
        node = waiting.pop()
        if node.type in _SEQUENCES:
            waiting += reversed(node.named_children)
        elif node.type in _REDIRECTS and statements:
            statements[-1].end = node.end_byte
            statements[-1].commands[-1] += _words(node, source)
        elif commands := _commands_in(node, source):
            is_compound = node.type not in (*_COMMANDS, "pipeline")
            statements.append(Statement(source, node.start_byte, node.end_byte, is_compound, commands))
    return statements


def is_complete(text: str) -> bool:
    """Tell whether shell text is whole, with no quotation, loop or condition left open."""
    return len(text) <= MAX_SHELL and not _parser().parse(_encode(text)).root_node.has_error


def _commands_in(statement: Node, source: bytes) -> list[list[Word]]:
    commands: list[list[Word]] = []
    waiting = [statement]
    while waiting:
        node = waiting.pop()
        if node.type in _COMMANDS:
            commands.append(_words(node, source))
        elif node.type in _REDIRECTS and commands:
            commands[-1] += _words(node, source)
        else:
            waiting += reversed(node.named_children)
    return [words for words in commands if words]


def _words(node: Node, source: bytes) -> list[Word]:
    """Return a command's or a redirection's words. `2>` is one word, and so is `2>&1`."""
    if node.type == "variable_assignment":
        return [_word(source, node.start_byte, node.end_byte)]
    words: list[Word] = []
    for child in node.children:
        if child.type in _REDIRECTS:
            words += _words(child, source)
        elif words and _goes_on(words[-1], child):
            words[-1] = _word(source, words[-1].start, child.end_byte)
        elif child.end_byte > child.start_byte:
            words.append(_word(source, child.start_byte, child.end_byte))
    return words


def _goes_on(word: Word, node: Node) -> bool:
    return word.end == node.start_byte and not word.text.endswith(("<", ">"))


def _word(source: bytes, start: int, end: int) -> Word:
    return Word(_decode(source[start:end]), start, end)


def _parser() -> Parser:
    """Make a parser for one use, since threads can't share one."""
    return Parser(_bash())


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "replace")
