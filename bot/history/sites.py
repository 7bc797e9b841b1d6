"""The places in the repository that a report points to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.git.paths import matching_paths, parts_of
from bot.model.crash import Crash, Frame
from bot.report.crash.noise import is_noise
from bot.report.crash.symbols import name_parts

MAX_FRAMES = 12
MAX_NAMED_FILES = 8
MAX_NAMESAKES = 3  # a name that fits more files than this points nowhere

_FILE = re.compile(r"(?<![\w./\\-])([\w./\\-]{1,300}\.[a-z]{1,5})\b(?:(?::|#L|,? lines? )(\d{1,7}))?")


@dataclass(frozen=True)
class Site:
    frame: Frame
    path: str | None  # None where the trace names only a function
    line: int | None
    weight: float  # 1 for the blamed frame, less further out
    in_trace: bool = True

    @property
    def function(self) -> str | None:
        """As a definition spells it: without its scopes."""
        return name_parts(self.frame.function)[-1] if self.frame.function else None

    @property
    def owner(self) -> str:
        """The function's class, going by its capital letter; empty if it has none."""
        scope = "".join(name_parts(self.frame.function or "")[-2:-1])
        return scope if scope[:1].isupper() else ""


def sites_of(crashes: Sequence[Crash], prose: str, paths: Sequence[str]) -> list[Site]:
    """The frames that may be the project's own, innermost first, then the files that the prose names."""
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)

    def found(printed: str) -> list[str]:
        return matching_paths(printed, by_name.get("".join(parts_of(printed)[-1:]), ()))

    sites = []
    for crash in crashes:
        depth = 0
        for frame in frames_of(crash):
            own = found(frame.file) if frame.file else []
            if own and len(own) <= MAX_NAMESAKES:
                sites += [Site(frame, path, frame.line, 1 / (1 + depth) / len(own)) for path in own]
            elif frame.function and (own or not frame.file or frame.file.startswith("<")):
                sites.append(Site(frame, None, None, 1 / (1 + depth)))
            else:
                continue
            depth += 1
            if depth == MAX_FRAMES:
                break
    named = [
        Site(Frame(file=printed), path, int(line) if line else None, 1 / len(own), in_trace=False)
        for printed, line in dict.fromkeys(_FILE.findall(prose))
        if len(own := found(printed)) <= MAX_NAMESAKES
        for path in own
    ]
    return sites + named[:MAX_NAMED_FILES]


def frames_of(crash: Crash) -> list[Frame]:
    """From the blamed frame outwards, without support code and repeats."""
    frames = crash.frames[crash.frames.index(crash.top_frame) :] if crash.top_frame in crash.frames else crash.frames
    blamed = [crash.top_frame] if crash.top_frame else []
    return list(dict.fromkeys([*blamed, *(frame for frame in frames[:200] if not is_noise(frame))]))


def submodule_of(crash: Crash, submodules: Sequence[str]) -> str | None:
    """The submodule that holds the blamed file. It may have been built under another parent folder."""
    folders = parts_of(crash.top_frame.file)[:-1] if crash.top_frame and crash.top_frame.file else []
    spellings = {folder.replace("_", "-") for folder in folders}
    return next((path for path in submodules if path.rpartition("/")[2].replace("_", "-") in spellings), None)
