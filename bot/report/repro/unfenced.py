"""Finds the code in text that has no fences: indented, or pasted between the sentences."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from bot.report.identity import Identity
from bot.report.repro.languages import starts_code
from bot.report.repro.lines import (
    MAX_LOOKED_AT,
    after_prompt,
    is_command,
    is_fed_input,
    is_output,
    is_own_command,
    is_prose,
)
from bot.report.repro.sessions import has_own_prompt, starts_session
from bot.report.repro.source_code import open_brackets
from bot.report.rules import Rules
from bot.report.text.markdown import Part

RULES = Rules("repro/blocks")

MAX_BLANK_LINES = 2  # inside open brackets
MAX_WORDS_IN_BRACKETS = 8  # of a line that looks like prose, but stands inside open brackets
_INDENTS = ("    ", "\t")


def split_unfenced(part: Part, crash_lines: Container[int], project: Identity) -> Iterator[tuple[Part, bool]]:
    """Yield the part in pieces, each with whether it is code."""
    part = replace(part, lines=tuple(_without_quotation(part.lines, project)))
    text = _UnfencedText(part, crash_lines, project)
    position = taken = 0
    while position < len(part.lines):
        end = text.end_of_code(position)
        if end > position:
            *code, last = part.lines[position:end]
            yield Part(part.start + taken, part.lines[taken:position]), False
            yield Part(part.start + position, (*code, RULES["glued_label"].sub("", last))), True
            taken = end
        position = max(end, position + 1)
    yield Part(part.start + taken, part.lines[taken:]), False


def _without_quotation(lines: Sequence[str], project: Identity) -> Iterator[str]:
    """Yield the lines, with a quoted shell session and a session at a mistyped Python prompt as they were meant."""
    for is_quoted, group in groupby(lines, lambda line: line.startswith(">")):
        run = list(group)
        bare = [line.removeprefix(">").removeprefix(" ") for line in run]
        if is_quoted and any(line.startswith("$ ") for line in bare):
            yield from bare
        elif is_quoted and len(bare) == 1 and is_own_command(bare[0], project, any_program=True):
            yield f"$ {bare[0]}"
        elif is_quoted and RULES["short_python_prompt"].match(run[0]):
            yield from (f">>> {line.lstrip('>').removeprefix(' ')}" for line in run)
        else:
            yield from run


class _UnfencedText:
    """Tells where each kind of code ends."""

    def __init__(self, part: Part, crash_lines: Container[int], project: Identity) -> None:
        self.lines, self.start, self.crash_lines, self.project = part.lines, part.start, crash_lines, project

    def end_of_code(self, start: int) -> int:
        """Return where the code that begins at `start` ends, or `start` itself if none begins there."""
        line = self._line(start)
        if not line or self._is_output(start):
            return start
        if RULES["diff_header"].match(line):
            return self._end(start, lambda at: bool(RULES["diff_line"].match(self.lines[at])))
        if starts_session(line) or has_own_prompt(line, self.project):
            return self._end(start, self._is_in_session)
        if self._is_command(line):
            return self._end_of_command(start)
        is_indented = line.startswith(_INDENTS) and not self._line(start - 1)
        if not (is_indented or starts_code(line)) or is_prose(line):
            return start
        if is_indented:
            return self._end(start, lambda at: self.lines[at].startswith(_INDENTS) or not self.lines[at])
        end = self._end_of_source(start)
        is_whole = end > start + 1 or line.endswith("}")
        if is_whole:
            return end
        return start

    def _line(self, position: int) -> str:
        if 0 <= position < len(self.lines):
            return self.lines[position][:MAX_LOOKED_AT]
        return ""

    def _end(self, start: int, goes_on: Callable[[int], bool]) -> int:
        end = start + 1
        while end < len(self.lines) and goes_on(end):
            end += 1
        return end

    def _is_output(self, position: int) -> bool:
        return self.start + position in self.crash_lines or is_output(self.lines[position])

    def _is_command(self, line: str) -> bool:
        return after_prompt(line, self.project) is not None or is_command(line, self.project) or is_fed_input(line)

    def _is_in_session(self, position: int) -> bool:
        return bool(self.lines[position]) or starts_session(self._line(position + 1))

    def _end_of_command(self, start: int) -> int:
        if RULES["shows_text"].match(self._line(start)):
            start = self._end(start, self._is_in_shown_file) - 1
        return self._end(start, self._belongs_to_command)

    def _is_in_shown_file(self, position: int) -> bool:
        following = self._line(position + 1)
        return bool(self.lines[position] or (following and not is_prose(following)))

    def _belongs_to_command(self, position: int) -> bool:
        line = self._line(position)
        if not line:
            return False
        is_continued = self.lines[position - 1].endswith("\\") or RULES["indented_option"].match(line)
        return bool(is_continued) or self._is_output(position) or has_own_prompt(line, self.project)

    def _end_of_source(self, start: int) -> int:
        depth, end = 0, start
        for position in range(start, len(self.lines)):
            line = self._line(position)
            if not line:
                continue
            is_abandoned = depth > 0 and position - end > MAX_BLANK_LINES
            if is_abandoned or self._is_output(position) or self._ends_source(line, in_brackets=depth > 0):
                break
            depth += open_brackets(line)
            if not line.startswith("# "):  # at the end, this is a heading
                end = position + 1
            if RULES["glued_label"].search(line):
                break
        return end

    def _ends_source(self, line: str, *, in_brackets: bool) -> bool:
        is_sentence = is_prose(line) and not line[0].isspace()
        if in_brackets:
            return line.startswith("$ ") or (is_sentence and len(line.split()) > MAX_WORDS_IN_BRACKETS)
        return is_sentence or self._is_command(line)
