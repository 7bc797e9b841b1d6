"""Whether a thread reports a crash, whatever words it uses."""

import re
from dataclasses import dataclass, replace

from bot.report import wording
from bot.report.crashes import Sighting
from bot.report.identity import Identity
from bot.report.model import Crash
from bot.report.traces.clue import Weight
from bot.report.wording import UNMISTAKABLE, says_crash, spoken_crash

_ORDINARY_ERROR = re.compile(r"(?:^|: )(?:fatal )?error(?:\[\w+\])?: |^[\w.]*Error: ", re.MULTILINE)
_BUILD_TOOL = re.compile(r"setup\.py|setuptools|distutils|/pip/|_in_process|scikit_build")


@dataclass(frozen=True)
class Words:
    title: str
    prose: str  # the first post without its code
    body: str  # all of the first post
    replies: str  # the comments' prose
    has_code: bool  # the first post holds code or a command


def reported_crash(words: Words, found: Sighting | None, project: Identity) -> Crash | None:
    """`found` is the best crash in all the thread's logs."""
    opening = words.prose[:1500]  # a thread says what it is for before its logs and tables
    happens = wording.HAPPENS.search(words.title)
    if wording.LABELLED.search(words.title) and not (found and happens):
        return None
    if wording.WISH_FORM.search(opening) or wording.STAGED.search(opening):
        return None
    wish = bool(wording.WISH.match(words.title) and not happens)
    if found and found.weight > Weight.STACK and not found.deliberate and _passed_through(found.crash, project):
        return None if _is_beside_the_point(found, words, wish, project) else found.crash
    other_matter = wording.QUESTION.match(words.title) or wording.BUILD_FAILURE.search(words.title)
    if wish or other_matter or wording.WRONG_RESULT.search(f"{words.title}\n{words.prose[:20_000]}"):
        return None
    return _from_words(words, found)


def _is_beside_the_point(found: Sighting, words: Words, wish: bool, project: Identity) -> bool:
    """A trace may be an example, the reporter's own doing, or what a wrong result leads to."""
    crash, title = found.crash, words.title
    wrong_result = wording.WRONG_RESULT.search(title)
    if found.weight < Weight.EXCEPTION and not crash.frames:  # no more than a signal
        asks = wording.QUESTION.match(title) and not (
            wording.HAPPENS.search(words.prose) or found.weight == Weight.BANNER
        )
        return bool(wish or asks or (wrong_result and not crash.internal))
    if wish and wording.ABOUT_REPORTING.search(title):
        return True
    if wrong_result and not crash.internal and not (says_crash(title) or spoken_crash(title)):
        return True
    building = wording.BUILD_FAILURE.search(title)
    if crash.kind == "exception" and not crash.internal:
        in_build_tool = building and any(_BUILD_TOOL.search(frame.file or "") for frame in crash.frames)
        return bool(wish or in_build_tool or wording.INTENDED.search(words.replies))
    # The compiler that builds the project crashed, not the project.
    return bool(building and "submit a full bug report" in words.body and project.names and not project.is_name("gcc"))


def _from_words(words: Words, found: Sighting | None) -> Crash | None:
    in_title = spoken_crash(words.title)
    if (found and found.weight > Weight.STACK) or (not in_title and wording.HANG.search(words.title)):
        return spoken_crash(words.title, UNMISTAKABLE)  # other words describe that error or hang, which is no crash
    shown = words.has_code or found is not None
    if wording.ABOUT_TOOLING.search(words.title) and not (shown or wording.HAPPENS.search(words.title)):
        return None
    told = (line for line in words.prose[:20_000].split("\n") if shown or wording.TELLS_OF_ONE.search(line))
    spoken = in_title or spoken_crash("\n".join(told), UNMISTAKABLE)
    if not spoken and not _ORDINARY_ERROR.search(words.body):
        unspecified = (
            Crash("signal", format="prose") if says_crash(words.title) or (found and says_crash(words.prose)) else None
        )
        spoken = (
            spoken_crash(words.prose, ("assertion", "panic", "fatal-error", "abort") if unspecified else ())
            or unspecified
        )
    if spoken and found:  # a backtrace without its signal
        return replace(found.crash, kind=spoken.kind) if found.guessed else found.crash
    return spoken


def _passed_through(crash: Crash, project: Identity) -> bool:
    """False for an exception in the reporter's own script, which never was in the project's code."""
    if crash.kind != "exception" or crash.internal or crash.format != "python" or not project.names:
        return True
    if any(project.owns_path(frame.file or "") for frame in crash.frames):
        return True
    top = crash.top_frame
    if top is None or (top.file or "").startswith("<"):
        return False
    return not (top.file == crash.frames[-1].file and crash.frames[-1].function == "<module>")
