"""Picks the frame to blame."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from bot.model.crash import Frame
from bot.report.crash.noise import (
    GIVING_UP,
    HANDLER,
    RUNTIMES,
    is_helper,
    is_noise,
    language_of,
    may_give_up,
    runtime_of,
)
from bot.report.crash.symbols import base_name
from bot.report.identity import Identity

MAX_UNNAMED = 2  # below more frames without a name than this, a named one is only some entry point

_INSTALLED = re.compile(r"(?:site|dist)-packages|node_modules")


def blame(frames: Sequence[Frame], site: Frame | None, project: Identity) -> Frame | None:
    """The innermost frame that is no support code. `site` is the place that the failure's message gives."""
    top = _innermost(frames, project)
    if top is None and not project.names:  # whose crash this is was not said, so it may be the runtime's own
        top = _innermost(frames, replace(project, names=RUNTIMES))
    if top is None:  # a runtime's library is support code even in its own repository, unless there is nothing else
        own = (frame for frame in frames if runtime_of(frame) in project.names)
        top = next((frame for frame in own if frame.function and frame.line and not is_helper(frame.function)), None)
    if site is None or _is_skipped(site, project):
        return top
    if not site.file:
        return top or (site if site.function else None)
    at_site = [frame for frame in frames if frame.file and base_name(frame.file) == base_name(site.file)]
    exact = next((frame for frame in at_site if frame.line == site.line), None)
    if exact:
        return top if _is_skipped(exact, project) else exact
    if top is None or language_of(top) != language_of(site):
        return site
    if top in at_site and top.line:
        return replace(top, line=site.line)
    named_alike = not site.function or (top.function or "").endswith(site.function)
    if named_alike and (not top.file or top in at_site):
        return replace(top, file=site.file, line=site.line)
    return site


def _innermost(frames: Sequence[Frame], project: Identity) -> Frame | None:
    unnamed = 0
    candidates = []
    for frame in _before_the_fault(frames):
        if _is_skipped(frame, project):
            unnamed = unnamed if frame.function and not frame.module else 0
        elif frame.function or frame.line:
            candidates.append(frame)
            if language_of(frame) == "native":
                break
        elif not candidates:
            unnamed += 1
    if not candidates or unnamed > MAX_UNNAMED or (unnamed and candidates[0].function == "main"):
        return None
    top = candidates[0]
    if _INSTALLED.search(top.file or ""):  # a dependency's, perhaps
        return next((frame for frame in candidates if project.owns_path(frame.file or "")), top)
    return top


def _before_the_fault(frames: Sequence[Frame]) -> Sequence[Frame]:
    """Without the handlers, what they called, and the wrappers through which the program gave up."""
    handlers = [place for place, frame in enumerate(frames[:40]) if HANDLER.search(frame.function or "")]
    start = handlers[-1] if handlers else 0
    for place, frame in enumerate(frames[start : start + 4], start):
        if GIVING_UP.search(frame.function or "") and is_noise(frame):
            return list(dropwhile(may_give_up, frames[place + 1 :])) or frames[place:]
    return frames[start:]


def _is_skipped(frame: Frame, project: Identity) -> bool:
    runtime = runtime_of(frame)
    if is_noise(frame) or (runtime and runtime not in project.names):
        return True
    return any(
        re.search(skip, text) for skip in project.config.skip_frames for text in (frame.function, frame.file) if text
    )
