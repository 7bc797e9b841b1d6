"""The context in which a thread names a version or a commit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from bot.report.rules import Rules

RULES = Rules("revision/mentions")

TITLE = -1  # stands for a post's number
MAX_MENTIONS = 2_000  # of versions, and of hashes
MAX_LINES = 5_000  # of one thread; stack frames are not counted
MAX_LINE = 1_000  # characters
MAX_HEADING = 200
WORDS_BEFORE, WORDS_AFTER = 160, 100  # characters around a mention that may speak of it
NEAR = 60  # characters before a mention that may call it a fix or a cause

_FULL_WIDTH = str.maketrans({"\uff1a": ": ", "\uff08": " (", "\uff09": ")", "\uff0c": ", ", "\u3002": ". "})


@dataclass(frozen=True)
class Line:
    """A line that may name a revision, with what stands above it."""

    text: str
    post: int
    heading: str = ""  # the heading or command of which this line is the first answer, if any
    previous: str = ""
    columns: tuple[str, ...] = ()  # the headers of the table of which this line is a row

    def column_at(self, position: int) -> str:
        """Return the header above a position in a table's row, or an empty string."""
        column = self.text[:position].lstrip(" |").count("|")
        if column < len(self.columns):
            return self.columns[column]
        return ""


def aliases_in(text: str) -> dict[str, str]:
    """Map each alias under which a module is imported to the module, if the text asks any module for its version."""
    if ".__version__" not in text:
        return {}
    return {alias: module for module, alias in RULES["alias"].findall(text)}


def lines_of(title: str, posts: Sequence[Sequence[str]], aliases: Mapping[str, str]) -> list[Line]:
    """List the title and the posts' lines, each with its context."""
    return [Line(title, TITLE), *islice(_lines(posts, aliases), MAX_LINES - 1)]


def _lines(posts: Sequence[Sequence[str]], aliases: Mapping[str, str]) -> Iterator[Line]:
    heading = previous = ""
    columns: tuple[str, ...] = ()
    for post, texts in enumerate(posts):
        for text in chain.from_iterable(map(_question_and_answer, texts)):
            if not text or text.lstrip().startswith(("```", "<details", "</details")):
                continue
            text = _plain(text[:MAX_LINE], aliases)
            if "|" not in text:
                columns = ()
            elif RULES["table_rule"].match(text):
                columns = tuple(cell.strip(" *`") for cell in previous.lstrip(" |").split("|"))
            yield Line(text, post, heading, previous, columns)
            heading, previous = _heading_in(text), text


def _question_and_answer(text: str) -> Sequence[str]:
    """Split a form's question from an answer that was typed on its line, since it is that answer's heading."""
    answered = "?" in text and RULES["answered_question"].match(text[:MAX_LINE])
    if answered:
        return answered.groups()
    return (text,)


def _plain(text: str, aliases: Mapping[str, str]) -> str:
    if ".__version__" in text:
        text = RULES["asked_module"].sub(lambda name: aliases.get(name[0], name[0]), text)
    if "e.g." in text:
        text = RULES["example"].sub("", text)
    if text.isascii():
        return text
    return text.translate(_FULL_WIDTH)


def _heading_in(text: str) -> str:
    found = RULES["heading"].match(text[:MAX_HEADING])
    if found:
        return found[found.lastindex or 0]
    return ""


def mentions(lines: Sequence[Line], pattern: re.Pattern[str], cue: re.Pattern[str]) -> list[tuple[Line, re.Match[str]]]:
    """List what a pattern finds. `cue` is quicker to look for, and is in every line that `pattern` is in."""
    cued = (line for line in lines if cue.search(line.text))
    return list(islice(((line, found) for line in cued for found in pattern.finditer(line.text)), MAX_MENTIONS))


def clause(text: str, start: int, end: int) -> tuple[str, str]:
    """Return the words before and after a mention, as far as they speak of it."""
    before, after = text[max(start - WORDS_BEFORE, 0) : start], text[end : end + WORDS_AFTER]
    if text.startswith("|"):  # a table's row is one statement
        before, after = before.replace("|", " "), after.replace("|", " ")
    return RULES["clause_end"].split(before)[-1], RULES["clause_end"].split(after, 1)[0]


def worked(before: str, after: str) -> bool:
    """Tell whether the words around a mention say that it does not crash."""
    words = f"{before} {after}"
    return bool(RULES["worked"].search(words)) and not RULES["did_not_work"].search(words)


def heads_a_crash(text: str, start: int, end: int) -> bool:
    """Tell whether a mention begins an entry in a list or a table of what was tried, as in "1.2.0: segfault"."""
    before = text[:start].rpartition("] ")[2] if text.startswith("[") else text[:start]  # a title may have a tag
    return not before.strip("`*-| v") and bool(RULES["crashes"].match(text, end))


def is_history(before: str, after: str) -> bool:
    """Tell whether a mention is of a fix, or of the change that brought the bug in."""
    return bool(RULES["history_before"].search(before[-NEAR:]) or RULES["history_after"].match(after))
