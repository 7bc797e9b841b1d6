"""Short pieces of a thread that may be an input, though nothing marks them as one. Only a run can tell."""

from collections.abc import Iterator, Sequence
from itertools import islice

from bot.report.repro.assembly import Material
from bot.report.repro.contents import Block
from bot.report.repro.encoded import bytes_in_sentences, unescaped
from bot.report.repro.languages import SOURCES
from bot.report.repro.lines import is_command, is_output, is_prose
from bot.report.repro.mentioned_commands import MAX_PROSE_LINES, tells_of_an_empty_file
from bot.report.repro.ranking import is_about_output
from bot.report.rules import Rules

RULES = Rules("repro/loose_inputs")

MAX_INPUTS = 8
MAX_LENGTH = 300  # characters of one input
MAX_LOOKED_AT = 200  # pieces of a thread
MAX_LIST_LINES = 10  # of a block that may list one input on each line
MAX_BLOCKS = 10


def loose_inputs(material: Material) -> tuple[str, ...]:
    """List the pieces that may be an input, the likeliest first."""
    prose = [line for post in material.posts for line in post.prose][:MAX_PROSE_LINES]
    trace = material.crash.text if material.crash else ""
    sentences = [material.title, *(line for line in prose if not is_output(line) and line.strip() not in trace)]
    pieces = islice(_pieces(sentences, material.blocks[:MAX_BLOCKS]), MAX_LOOKED_AT)
    found = [piece for piece in pieces if _may_be_an_input(piece) and not is_command(piece, material.project)]
    empty = [""] if tells_of_an_empty_file(sentences) else []
    meant = [text for piece in found for text in (unescaped(piece), piece)]
    return tuple(dict.fromkeys([*empty, *bytes_in_sentences(sentences), *meant]))[:MAX_INPUTS]


def _pieces(sentences: Sequence[str], blocks: Sequence[Block]) -> Iterator[str]:
    title, *prose = sentences
    for sentence in sentences:
        yield from (found[found.lastindex or 0] for found in RULES["quoted"].finditer(sentence))
    if not RULES["quoted"].search(title):
        yield from _ends_of_a_title(title)
    yield from (line.strip() for line in prose if not is_prose(line) and not RULES["layout"].search(line))
    for block in blocks:
        lines = block.content.strip().split("\n")
        if block.ending not in SOURCES and 1 < len(lines) <= MAX_LIST_LINES and not is_about_output(block):
            yield from map(str.strip, lines)


def _ends_of_a_title(title: str) -> Iterator[str]:
    """Yield a title from its first word with a sign, and from the word before that, which may be a keyword."""
    words = RULES["title_tags"].sub("", title).split()
    first = next((place for place, word in enumerate(words) if RULES["sign"].search(word)), None)
    if first is not None:
        yield " ".join(words[first:])
        yield words[first]
    if first:
        yield " ".join(words[first - 1 :])


def _may_be_an_input(piece: str) -> bool:
    is_only_a_name = RULES["name"].fullmatch(piece.strip())
    return 0 < len(piece) <= MAX_LENGTH and not (is_only_a_name or is_output(piece) or is_prose(piece))
