"""Shapes of frames and of places in native code that several tools share."""

import re
from collections.abc import Iterator

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, frame, without_nearest_exports

RULES = Rules("traces/native")

MAX_MODULE = 400  # characters of a module's path


def source_place(text: str) -> Frame | None:
    """Return the first file of native source, with its line, that a message names."""
    for file, line in RULES["place"].findall(text):
        if RULES["native_file"].search(file):
            return frame(None, file, line)
    return None


def frame_with_place_last(text: str) -> Frame:
    """Read `SYMBOL FILE:LINE:COLUMN (MODULE+0x1f)`, where each part may be absent."""
    text, module = RULES["build_id"].sub("", text.strip()), None
    if text.endswith(")") and (found := RULES["module"].search(text, max(len(text) - MAX_MODULE, 0))):
        text, module = text[: found.start()].rstrip(), RULES["architecture"].sub("", found[1] or "")
    drive = text.rfind(":\\")  # only a Windows path is taken to hold spaces
    start = drive - len(" C") if drive > 0 else text.rfind(" ")
    source = RULES["source"].search(text, max(start, 0))
    if source and _is_a_place(source):
        is_cut_off = not source[2] and "." not in source[1].rpartition("/")[2]  # a pasted log may end anywhere
        if is_cut_off:
            return frame(text[: source.start()], module=module)
        return frame(text[: source.start()], source[1], source[2], module)
    return frame(RULES["hex_offset"].sub("", text), module=module)


def _is_a_place(source: re.Match[str]) -> bool:
    follows_a_symbol = source.start() > 0
    return bool(source[2] or (follows_a_symbol and RULES["file_without_line"].search(source[1])))


def column_stacks(log: Log) -> Iterator[Clue]:
    """Yield stacks of `3  MODULE  0x00001f SYMBOL + 24`, from macOS and from LLVM without a symbolizer."""
    for start, end, matches in log.runs(RULES["columns"]):
        frames, offsets = zip(*map(_column_frame, matches), strict=True)
        yield Clue(start, end, frames=without_nearest_exports(frames, offsets))


def _column_frame(match: re.Match[str]) -> tuple[Frame, int]:
    module, symbol = match[2], match[3] or ""
    offset, file, line = "0", None, None
    if tail := RULES["decimal_offset"].search(symbol):
        symbol = symbol[: tail.start()]
        offset, file, line = tail.groups()
    return frame(None if symbol == module else symbol, file, line, module), int(offset)
