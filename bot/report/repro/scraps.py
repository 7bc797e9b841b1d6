"""Inputs that stand in prose: code spans, and lines in a language that we don't know."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice

from bot.report.identity import Identity
from bot.report.repro.contents import Block
from bot.report.repro.file_names import name_in_lead
from bot.report.repro.languages import ending_of
from bot.report.repro.lines import MAX_LOOKED_AT, is_command, is_output, is_prose
from bot.report.rules import Rules
from bot.report.text.markdown import Part

RULES = Rules("repro/blocks")

MAX_SPANS = 10  # of one paragraph
MAX_VERB = 40  # characters before a code span that may call it an input
MAX_INTRODUCED_LINES = 200


def code_in_paragraph(paragraph: Sequence[str], project: Identity) -> list[str]:
    """Return a paragraph's lines that look like code, as one text, and then its code spans."""
    lines = "\n".join(filter(_may_be_code, paragraph))
    spans = islice(_spans_of_code("\n".join(paragraph)), MAX_SPANS)
    return [text for text in (lines, *spans) if text and not is_command(text, project, any_program=" " in text)]


def _may_be_code(line: str) -> bool:
    return bool(RULES["code_like"].match(line)) and not is_prose(line) and not is_output(line)


def _spans_of_code(text: str) -> Iterator[str]:
    pieces = text.split("`")
    for before, span in zip(pieces[::2], pieces[1:-1:2], strict=False):
        may_be_code = RULES["code_span"].fullmatch(span) or RULES["before_an_input"].search(before[-MAX_VERB:])
        if may_be_code and not is_output(span):
            yield span


def file_in_sentence(line: str, number: int) -> Block | None:
    """Return the file that a sentence such as "Put `x = 1` in `a.py`" names and spells out."""
    if "`" not in line or "." not in line:
        return None
    found = RULES["content_then_name"].search(line) or RULES["name_then_content"].search(line)
    name = found and name_in_lead(found["name"], None, is_tagged=False)
    if not (found and name):
        return None
    return Block(found["content"] + "\n", ending_of(name), name, number, is_file=True)


def file_in_paragraph(paragraph: Sequence[str], lead: str, start: int, crash_lines: Container[int]) -> Block | None:
    """Return the file that stands without a fence below words such as "with this a.conf file:"."""
    if not RULES["introduces_lines"].search(lead) or start in crash_lines:
        return None
    name = name_in_lead(lead, None, is_tagged=False)
    if not name or any(is_prose(line) or is_output(line) for line in paragraph):
        return None
    return Block("\n".join(paragraph) + "\n", ending_of(name), name, start, lead, is_file=True)


def introduced_lines(part: Part, crash_lines: Container[int]) -> Iterator[tuple[int, str]]:
    """Yield the start and the text of each run of lines between a colon or a heading and the next sentence."""
    start, taken = None, list[str]()
    for number, line in enumerate((*part.lines, "The end of the text."), part.start):
        text = line[:MAX_LOOKED_AT].removeprefix(">").removeprefix(" ")
        is_words = RULES["words"].match(text) or RULES["label"].fullmatch(text) or number in crash_lines
        if start is not None and not is_words and len(taken) < MAX_INTRODUCED_LINES:
            taken.append(text)
            continue
        content = "\n".join(taken).strip("\n")
        if start is not None and content and not is_output(content):
            yield start, content
        start, taken = None, []
        if is_words and RULES["introduces_lines"].search(text):
            start = number + 1
