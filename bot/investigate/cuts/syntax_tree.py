"""Cuts along the syntax tree, for the languages whose grammar we have."""

from collections import deque
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from pathlib import PurePosixPath

from tree_sitter import Language, Node, Parser

from bot.investigate.cuts.text import Keep
from bot.model.repro import ReproFile

MAX_PARSED_BYTES = 50_000  # a larger file is first cut by lines

# Each grammar's package, with the endings that it reads.
_GRAMMARS = {
    "tree_sitter_cpp": (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp"),
    "tree_sitter_javascript": (".js", ".mjs"),
    "tree_sitter_python": (".py", ".pyi"),
    "tree_sitter_ruby": (".rb",),
    "tree_sitter_rust": (".rs",),
    "tree_sitter_bash": (".sh",),
}
_LIFTED_TRIED = 4  # of a node's parts, to take its place
_LIFTED_DEPTH = 3
_PLACEHOLDERS = (b"0", b"pass")  # where something has to stand; the one that the grammar refuses costs no run


def breaks_grammar(file: ReproFile) -> bool | None:
    """Tell whether a file breaks its language's grammar. Return None if we have no grammar for it."""
    root = _parse(file)
    return root.has_error if root else None


def cut_syntax_tree(name: str, text: str, keep: Keep) -> None:
    """From the root down, drop each node, or put one of its parts or a placeholder in its place."""
    file, place = ReproFile(name, text), 0
    nodes = _breadth_first(_parse(file))
    while place < len(nodes):
        smaller = (data.decode("utf-8", "surrogateescape") for data in _edits(file.data, nodes[place]))
        kept = next(filter(keep, smaller), None)
        if kept is None:
            place += 1
        else:  # the nodes before this place are still the same ones
            file = ReproFile(name, kept)
            nodes = _breadth_first(_parse(file))


def _edits(data: bytes, node: Node) -> Iterator[bytes]:
    before, after = data[: node.start_byte], data[node.end_byte :]
    yield before.rstrip(b" ") + after
    if after.startswith(b","):
        yield before + after[1:].lstrip(b" ")
    elif before.rstrip().endswith(b","):
        yield before.rstrip()[:-1] + after
    if node.named_child_count:
        yield from (before + placeholder + after for placeholder in _PLACEHOLDERS)
    for part in _parts(node)[:_LIFTED_TRIED]:
        yield before + _moved_left(data, part, node) + after


def _parts(node: Node) -> list[Node]:
    """List the nodes a few levels below this one, the largest first."""
    parts: list[Node] = []
    level = [node]
    for _ in range(_LIFTED_DEPTH):
        level = [child for parent in level for child in parent.named_children]
        parts += level
    return sorted(parts, key=lambda part: part.start_byte - part.end_byte)


def _moved_left(data: bytes, part: Node, node: Node) -> bytes:
    """Return a part's text, indented as the node is whose place it takes."""
    text = data[part.start_byte : part.end_byte]
    if part.start_point.row == node.start_point.row:
        return text
    shift = max(part.start_point.column - node.start_point.column, 0)
    return text.replace(b"\n" + b" " * shift, b"\n")


def _breadth_first(root: Node | None) -> list[Node]:
    """List the nodes level by level. In each, later ones come first, since uses can go before their definitions."""
    nodes = []
    waiting = deque([root] if root else [])
    while waiting:
        children = waiting.popleft().named_children[::-1]
        nodes += children
        waiting += children
    return nodes


@lru_cache(maxsize=2)
def _parse(file: ReproFile) -> Node | None:
    ending = PurePosixPath(file.name).suffix
    grammar = next((package for package, endings in _GRAMMARS.items() if ending in endings), None)
    if grammar is None or len(file.data) > MAX_PARSED_BYTES:
        return None
    return Parser(_language(grammar)).parse(file.data).root_node


@cache
def _language(package: str) -> Language:
    return Language(import_module(package).language())
