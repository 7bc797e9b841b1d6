"""Two shapes of frame line that several tools share."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.traces.clue import Clue, Log, frame, lines_like, without_nearest_exports

_BUILD_ID = re.compile(r" \(BuildId: \w+\)$| \(discriminator \d+\)$")
_MODULE = re.compile(r"\(([^()]*(?:\(x86\)[^()]*)?)\+0x[0-9a-fA-F]+\)$|\(<unknown module>\)$")
_SOURCE = re.compile(r"(?:^| )((?:[A-Za-z]:\\[^:<>]*|[^\s:()]*+(?<=[\w+?>])))(?::(\d+)(?::\d+)?)?$")
_COLUMNS = lines_like(
    r"^[ \t]*+(?P<number>\d{1,9})[ \t]+(\S+(?: [A-Za-z(]\S*){0,3})[ \t]+0x[0-9a-f]{8,16}\b(?: ([^\n]*))?"
)
_OFFSET = re.compile(r" \+ (\d{1,18})(?: \(([^():]+):(\d+)(?::\d+)?\))?(?: \[inlined\])?$")


def place_last(text: str) -> Frame:
    """`SYMBOL FILE:LINE:COLUMN (MODULE+0x1f)`, where each part may be absent."""
    text, module = _BUILD_ID.sub("", text.strip()), None
    if text.endswith(")") and (found := _MODULE.search(text, max(len(text) - 400, 0))):
        text, module = text[: found.start()].rstrip(), re.sub(r":(?:arm64e?|x86_64h?)$", "", found[1] or "")
    drive = text.rfind(":\\")  # only a Windows path is taken to hold spaces
    source = _SOURCE.search(text, max(drive - 2 if drive > 0 else text.rfind(" "), 0))
    if source and (source[2] or (source.start() and re.search(r"/|\.\w{1,3}$|<null>", source[1]))):
        return frame(text[: source.start()], source[1], source[2], module)
    return frame(re.sub(r"\+0x[0-9a-f]+$", "", text), module=module)


def columns(log: Log) -> Iterator[Clue]:
    """`3  MODULE  0x00001f SYMBOL + 24`, from macOS and from LLVM without a symbolizer."""
    offsets: list[int] = []

    def parse(match: re.Match[str]) -> Frame:
        symbol = match[3] or ""
        tail = _OFFSET.search(symbol)
        offsets.append(int(tail[1]) if tail else 0)
        symbol = symbol[: tail.start()] if tail else symbol
        return frame(None if symbol == match[2] else symbol, tail and tail[2], tail and tail[3], match[2])

    for stack in log.stacks(_COLUMNS, parse):
        yield replace(stack, frames=without_nearest_exports(list(stack.frames), offsets))
        offsets.clear()
