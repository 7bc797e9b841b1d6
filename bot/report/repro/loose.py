"""Finds the code in text that has no fences: indented, or pasted between the sentences."""

import re
from collections.abc import Container, Iterator, Sequence

from bot.report.identity import Identity
from bot.report.repro import diffs
from bot.report.repro.languages import starts_code
from bot.report.repro.lines import OUTPUT, PROMPT, is_command, is_prose
from bot.report.repro.sessions import starts_session
from bot.report.text.markdown import Part

_GLUED_LABEL = re.compile(r"(?<=[)\]};])[A-Z][a-z]+(?: [a-z]+)?:$")  # a copied page runs `f()` into "Output:"
_STRINGS = re.compile(r"\"[^\"]*\"|'[^']*'|(?://|# ).*")


def code_runs(part: Part, crash_lines: Container[int], project: Identity) -> Iterator[tuple[Part, bool]]:
    """The part in pieces, each with whether it is code."""
    lines = list(part.lines)
    is_output = [part.start + at in crash_lines or bool(OUTPUT.match(line)) for at, line in enumerate(lines)]
    number = taken = 0
    while number < len(lines):
        end = (
            number
            if is_output[number] or not lines[number].strip()
            else _end_of_code(lines, number, is_output, project)
        )
        if end > number:
            lines[end - 1] = _GLUED_LABEL.sub("", lines[end - 1])
            yield Part(part.start + taken, tuple(lines[taken:number])), False
            yield Part(part.start + number, tuple(lines[number:end])), True
            taken = end
        number = max(end, number + 1)
    yield Part(part.start + taken, tuple(lines[taken:])), False


def _end_of_code(lines: Sequence[str], start: int, is_output: Sequence[bool], project: Identity) -> int:
    """Where the code that begins at `start` ends; `start` itself if none begins there."""
    line, end = lines[start][:2000], start + 1

    def goes_on(at: int) -> bool:
        return at < len(lines) and bool(lines[at].strip())

    if diffs.HEADER.match(line):
        while end < len(lines) and diffs.LINE.match(lines[end]):
            end += 1
    elif starts_session(line):
        while goes_on(end) or (goes_on(end + 1) and starts_session(lines[end + 1])):
            end += 1
    elif PROMPT.match(line) or is_command(line, project):
        if re.match(r"\s*\S* ?cat ", line):
            while goes_on(end) or (goes_on(end + 1) and not is_prose(lines[end + 1])):
                end += 1
        while goes_on(end) and (
            lines[end - 1].endswith("\\") or re.match(r"\s+--?[a-z]", lines[end]) or is_output[end]
        ):
            end += 1
    elif line.startswith(("    ", "\t")) and (start == 0 or not lines[start - 1].strip()) and not is_prose(line):
        while end < len(lines) and (lines[end].startswith(("    ", "\t")) or not lines[end].strip()):
            end += 1
    elif starts_code(line) and not is_prose(line):
        end = _end_of_source(lines, start, is_output, project)
        return end if end > start + 1 or line.rstrip().endswith("}") else start
    else:
        return start
    return end


def _end_of_source(lines: Sequence[str], start: int, is_output: Sequence[bool], project: Identity) -> int:
    depth, end = 0, start
    for at in range(start, len(lines)):
        line = lines[at][:2000]
        if not line.strip():
            continue
        if is_output[at] or PROMPT.match(line) or (at - end > 2 and depth > 0):
            break
        if (depth <= 0 and is_command(line, project)) or (
            is_prose(line) and (depth <= 0 or len(line.split()) > 8) and line[0] not in " \t"
        ):
            break
        bare = _STRINGS.sub("", line)
        depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
        if not line.startswith("# "):  # at the end, this is a heading
            end = at + 1
        if _GLUED_LABEL.search(line):
            break
    return end
