"""The place in native source that a message names."""

import re

from bot.model.crash import Frame
from bot.report.traces.clue import frame

PATH = r"((?:[A-Za-z]:)?[\w./\\+@~-]{1,300}+)(?<=[a-z])"

_PLACE = re.compile(rf"(?<![\w./\\+@~-]){PATH}(?:\"?, line |\"?:|\()(\d+)")
_NATIVE = re.compile(r"\.(?:c|cc|cpp|cxx|cu|cuh|h|hh|hpp|inc|mm?|rs|zig|d)$")


def source_place(text: str) -> Frame | None:
    return next((frame(None, *place) for place in _PLACE.findall(text) if _NATIVE.search(place[0])), None)
