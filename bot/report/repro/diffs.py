"""The tests that a diff adds. Changes to the project's own source are no repro."""

from collections.abc import Iterator, Sequence

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from bot.report.crash.symbols import base_name
from bot.report.repro.contents import Block
from bot.report.repro.languages import ending_of
from bot.report.rules import Rules

RULES = Rules("repro/blocks")

HEADER_LINES = 8  # within which a diff's header must come
_CONTEXT, _ADDED, _REMOVED = " ", "+", "-"


def is_diff(lines: Sequence[str]) -> bool:
    """Tell whether a block is a unified diff."""
    return any(map(RULES["diff_header"].match, lines[:HEADER_LINES]))


def added_tests(lines: Sequence[str], start: int) -> Iterator[Block]:
    """Yield the lines that a diff adds to each test, and each new file in the top folder."""
    try:
        patch = PatchSet(_recounted(lines))
    except (UnidiffParseError, UnboundLocalError, AttributeError):  # unidiff raises all three for misplaced headers
        return
    for file in patch:
        is_new_at_the_top = file.source_file == "/dev/null" and "/" not in file.path
        if (is_new_at_the_top or RULES["test_path"].search(file.path)) and file.added:
            yield Block(_added_text(file), ending_of(file.path), base_name(file.path), start, is_file=True)


def _added_text(file: PatchedFile) -> str:
    """Return the added lines, with the line that says how the test is run."""
    kept = []
    for hunk in file:
        for line in hunk.target_lines():
            if line.is_added or "RUN:" in line.value:
                kept.append(line.value)
    return RULES["leading_separator"].sub("", "".join(kept)).strip("\n") + "\n"


def _recounted(lines: Sequence[str]) -> list[str]:
    """Give each hunk its true length, as `git apply --recount` does, since people trim the diffs that they paste."""
    result = []
    old = new = 0
    for line in reversed(lines):
        if line.startswith("@@"):
            line, old, new = f"@@ -1,{old} +1,{new} @@", 0, 0
        elif RULES["diff_file_line"].match(line):
            old = new = 0
        elif not line.startswith("\\"):
            if not line.startswith((_CONTEXT, _ADDED, _REMOVED)):
                line = _CONTEXT + line
            old += not line.startswith(_ADDED)
            new += not line.startswith(_REMOVED)
        result.append(line + "\n")
    return result[::-1]
