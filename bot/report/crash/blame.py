"""Picks the frame to blame."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from bot.model.crash import Frame
from bot.report.crash.noise import (
    RUNTIMES,
    is_called_to_give_up,
    is_handler,
    is_helper,
    is_noise,
    language_of,
    may_give_up,
    runtime_of,
)
from bot.report.crash.symbols import base_name, file_of
from bot.report.identity import Identity, is_installed

MAX_UNNAMED = 2  # below more frames without a name than this, a named one is only some entry point
MAX_HANDLER_DEPTH = 40  # frames among which a handler is looked for
MAX_ABORT_DEPTH = 4  # frames below a handler among which `abort` is looked for


def blame(frames: Sequence[Frame], site: Frame | None, project: Identity) -> Frame | None:
    """Return the innermost frame that is no support code. `site` is the place that the failure's message gives."""
    top = _innermost(frames, project) or _in_a_runtime(frames, project)
    if site is None or _is_skipped(site, project):
        return top
    if site.file:
        return _at_the_site(frames, top, site, project)
    return top or (site if site.function else None)


def _in_a_runtime(frames: Sequence[Frame], project: Identity) -> Frame | None:
    """Blame a runtime's own code, where the stack has nothing else and the project may be that runtime."""
    if not project.names:
        return _innermost(frames, replace(project, names=RUNTIMES))
    for frame in frames:
        is_own = frame.line and runtime_of(frame) in project.names
        if is_own and frame.function and not is_helper(frame.function):
            return frame
    return None


def _at_the_site(frames: Sequence[Frame], top: Frame | None, site: Frame, project: Identity) -> Frame | None:
    """Join what the message and the stack say. Where they disagree, the message wins."""
    in_the_file = [frame for frame in frames if base_name(file_of(frame)) == base_name(file_of(site))]
    exact = next((frame for frame in in_the_file if frame.line == site.line), None)
    if exact:
        if _is_skipped(exact, project):
            return top
        return exact
    if top is None or language_of(top) != language_of(site):
        return site
    if top in in_the_file and top.line:
        return replace(top, line=site.line)
    is_named_alike = (top.function or "").endswith(site.function or "")
    if is_named_alike and (not top.file or top in in_the_file):
        return replace(top, file=site.file, line=site.line)
    return site


def _innermost(frames: Sequence[Frame], project: Identity) -> Frame | None:
    blamable, unnamed = _blamable(_before_the_fault(frames), project)
    if not blamable or unnamed > MAX_UNNAMED:
        return None
    top = blamable[0]
    if unnamed and top.function == "main":
        return None
    if is_installed(top.file or ""):  # a dependency's, perhaps
        return next((frame for frame in blamable if project.owns_path(file_of(frame))), top)
    return top


def _blamable(frames: Sequence[Frame], project: Identity) -> tuple[list[Frame], int]:
    """List the frames up to the first native one that may be blamed, and count those without a name above them."""
    blamable: list[Frame] = []
    unnamed = 0
    for frame in frames:
        if _is_skipped(frame, project):
            if frame.module or not frame.function:  # what lies above a system library was a part of it
                unnamed = 0
        elif frame.function or frame.line:
            blamable.append(frame)
            if language_of(frame) == "native":
                break
        elif not blamable:
            unnamed += 1
    return blamable, unnamed


def _before_the_fault(frames: Sequence[Frame]) -> Sequence[Frame]:
    """Drop the handlers, what they called, and the wrappers through which the program gave up."""
    functions = [frame.function or "" for frame in frames[:MAX_HANDLER_DEPTH]]
    handlers = [depth for depth, function in enumerate(functions) if is_handler(function)]
    frames = frames[max(handlers, default=0) :]
    for depth, frame in enumerate(frames[:MAX_ABORT_DEPTH]):
        if is_called_to_give_up(frame):
            return list(dropwhile(may_give_up, frames[depth + 1 :])) or frames[depth:]
    return frames


def _is_skipped(frame: Frame, project: Identity) -> bool:
    if is_noise(frame) or runtime_of(frame) not in (None, *project.names):
        return True
    texts = [text for text in (frame.function, frame.file) if text]
    return any(re.search(pattern, text) for pattern in project.config.skip_frames for text in texts)
