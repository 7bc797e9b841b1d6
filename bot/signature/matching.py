"""Holds the crash of our own run against the reported one."""

from enum import Enum

from bot.model.crash import Crash, Frame, Kind
from bot.report.crash.noise import language_of
from bot.report.crash.wording import PROSE
from bot.report.rules import Rules
from bot.signature.messages import causes_differ, error_type, gist, gists_agree
from bot.signature.places import Place, follows_unnamed, helpers_on_top, overlap, places, telling_frames

RULES = Rules("messages")

SAME_MESSAGE = 80  # the similarity, out of 100, from which two messages are one
MIN_DISTINCT_WORDS = 6  # of a message that identifies an exception whose function was renamed
NEAR_FRAMES = 4  # the blamed frame and its nearest callers
FAR_FRAMES = 8  # as deep as a recursion's cycle, or a run of inlined functions, may reach
SAME_STATEMENT = 3  # lines that one call may span

# The message of these kinds tells which check failed.
STATED: set[Kind] = {"assertion", "panic", "fatal-error", "exception"}
# The process died, and which of these it shows as depends on assertions, sanitizers, the platform and luck.
_DEATHS: set[Kind] = {"segfault", "abort", "signal", "memory-error", "stack-overflow", "undefined-behavior", "race"}
_WILD_ACCESSES: set[Kind] = {"segfault", "signal", "memory-error"}
_CORRUPTIONS: set[Kind] = {"memory-error", "undefined-behavior", "race"}


class Match(Enum):
    """How a crash that we saw relates to the reported one."""

    SAME = "same"
    FITS = "fits"  # they can't be compared, but the kind fits
    DIFFERENT = "different"


def compare(reported: Crash, seen: Crash) -> Match:
    """Tell whether the crash that we saw is the reported one."""
    if reported.format == PROSE:  # only the reporter's words: "segfaults", "crashes"
        return _fits_if(_fits_the_words(reported, seen))
    if _are_two_errors_for_a_wild_size(reported, seen):
        return _fits_if(_compare_places(reported, seen) is not Match.DIFFERENT)
    if reported.kind in STATED and seen.kind in STATED:
        return _compare_failed_checks(reported, seen)
    if not _kinds_fit(reported, seen):
        return Match.DIFFERENT
    return _compare_deaths(reported, seen)


def _fits_if(condition: bool) -> Match:
    if condition:
        return Match.FITS
    return Match.DIFFERENT


def _fits_the_words(reported: Crash, seen: Crash) -> bool:
    if seen.kind == "exception" and not seen.internal:
        return reported.kind == "exception" and error_type(reported) in (None, error_type(seen))
    if reported.kind in ("signal", "fatal-error"):  # "it crashes" and "internal error" may mean any kind
        return True
    return {reported.kind, seen.kind} <= STATED or _kinds_fit(reported, seen)


def _are_two_errors_for_a_wild_size(reported: Crash, seen: Crash) -> bool:
    both = all(RULES["bad_size"].search(crash.message or "") for crash in (reported, seen))
    return both and error_type(reported) != error_type(seen)


def _kinds_fit(reported: Crash, seen: Crash) -> bool:
    kinds = {reported.kind, seen.kind}
    if len(kinds) == 1 or kinds <= _DEATHS:
        return True
    if seen.kind in _DEATHS:
        return _may_show_as(reported, seen.kind)
    return reported.kind in _DEATHS and _may_show_as(seen, reported.kind)


def _may_show_as(crash: Crash, death: Kind) -> bool:
    """Tell whether another build may show a failed check or an exception as this kind of death."""
    if crash.kind == "leak":
        return False
    if crash.kind == "assertion":
        return True
    if crash.kind == "exception" and crash.format in ("python", "jvm", "node"):
        # A C extension that misuses the interpreter gets a SystemError from one build and a signal from another.
        overflows = error_type(crash) == "RecursionError" and death == "stack-overflow"
        return overflows or error_type(crash) == "SystemError"
    return death == "abort" or (crash.format == "go" and death == "segfault")


def _compare_deaths(reported: Crash, seen: Crash) -> Match:
    kinds = {reported.kind, seen.kind}
    where = _compare_places(reported, seen)
    if len(kinds) == 1 and reported.kind != "memory-error":
        return where
    if kinds & STATED and kinds & _WILD_ACCESSES:
        return Match.FITS  # without the check, the program runs on and dies somewhere else
    if where is Match.DIFFERENT and kinds & _CORRUPTIONS:
        both_watched = reported.format == seen.format and reported.format in ("sanitizers", "valgrind")
        return _fits_if(not both_watched)  # unwatched, corrupt memory is noticed anywhere later
    return where


def _compare_failed_checks(reported: Crash, seen: Crash) -> Match:
    where = _compare_places(reported, seen)
    if _says_nothing(reported) or _says_nothing(seen):
        if reported.kind == seen.kind:
            return where
        return Match.FITS
    if causes_differ(gist(reported), gist(seen)):
        return Match.DIFFERENT
    agree = gists_agree(gist(reported), gist(seen), least=SAME_MESSAGE)
    if len({error_type(reported), error_type(seen)} - {None}) > 1:
        # An uncaught C++ exception in one release is translated into a Python one in another.
        return _fits_if(agree and bool(gist(reported)) and where is not Match.DIFFERENT)
    if where is Match.DIFFERENT:
        return _fits_if(agree and (_may_have_moved(reported, seen) or _show_only_the_way_in(reported, seen)))
    if not agree:
        return _compare_other_words(reported, seen, where)
    if where is Match.SAME or _message_identifies(reported, seen):
        return Match.SAME
    return Match.FITS


def _says_nothing(crash: Crash) -> bool:
    return not crash.message or bool(RULES["banner_alone"].match(crash.message))


def _may_have_moved(reported: Crash, seen: Crash) -> bool:
    """Tell whether the function may have been renamed or moved, in which case it keeps its nearest caller."""
    is_distinct = reported.kind == "exception" and len(gist(reported).split()) >= MIN_DISTINCT_WORDS
    return is_distinct and overlap(places(reported, 2)[1:], places(seen, 2)[1:])


def _show_only_the_way_in(reported: Crash, seen: Crash) -> bool:
    """Tell whether the interpreter itself gave up both times. Its frames then show only which call led there."""
    return reported.format == seen.format == "faulthandler"


def _message_identifies(reported: Crash, seen: Crash) -> bool:
    """Tell whether the message is enough. An assertion inside a cast or a container is the same for every caller."""
    hides_the_culprit = reported.kind == "assertion" and None in (reported.top_frame, seen.top_frame)
    return bool(gist(reported)) and not hides_the_culprit


def _compare_other_words(reported: Crash, seen: Crash, where: Match) -> Match:
    """Compare two failed checks whose messages differ and whose places don't."""
    if reported.kind != seen.kind:
        return _fits_if(where is Match.SAME)
    if reported.kind == "exception":  # one bug words its error by the input
        return where
    line, other_line = ((crash.top_frame or Frame()).line for crash in (reported, seen))
    if where is Match.SAME and line and line == other_line:
        return Match.SAME
    return Match.DIFFERENT


def _compare_places(reported: Crash, seen: Crash) -> Match:
    if reported.top_frame is None or seen.top_frame is None:
        return Match.FITS
    if language_of(reported.top_frame) != language_of(seen.top_frame):
        return Match.FITS
    if "stack-overflow" in (reported.kind, seen.kind) or error_type(reported) == "RecursionError":
        in_one_cycle = overlap(places(reported, FAR_FRAMES), places(seen, FAR_FRAMES))
        if in_one_cycle:
            return Match.SAME
        return Match.DIFFERENT
    ours, theirs = places(reported, NEAR_FRAMES), places(seen, NEAR_FRAMES)
    if "<module>" in (ours[0].function, theirs[0].function):
        return Match.FITS  # the repro's own top level, under whatever name it was saved
    if ours[0].is_like(theirs[0]) or _moved_to_another_file(ours, theirs):
        return Match.SAME
    inlined = _compare_inlined(reported, seen) or _compare_inlined(seen, reported)
    return inlined or _fits_if(_are_beyond_comparing(reported, seen))


def _moved_to_another_file(ours: list[Place], theirs: list[Place]) -> bool:
    same_name = bool(ours[0].function) and ours[0].function == theirs[0].function
    return same_name and overlap(ours[1:2], theirs[1:2])


def _compare_inlined(deep: Crash, shallow: Crash) -> Match | None:
    """Compare two native stacks of which `deep` has a helper or two on top. Return None for any other pair."""
    longer, shorter = telling_frames(deep, FAR_FRAMES), telling_frames(shallow, NEAR_FRAMES)
    if language_of(shorter[0]) != "native" or not shorter[0].function:
        return None
    helpers = helpers_on_top(list(map(Place.of, longer)), list(map(Place.of, shorter)))
    if not helpers:
        return None
    top, call = shorter[0], longer[helpers]
    has_callers = len(shorter) > 1
    if not (top.line and call.line):
        if has_callers:
            return Match.SAME
        return Match.FITS
    # Without a frame of its own, the helper's fault has the line of its call, or its own line.
    if top.line in [frame.line for frame in longer[:helpers]] or abs(top.line - call.line) <= SAME_STATEMENT:
        return Match.SAME
    # The function dies in another line than that of the call. If its file has not changed, that is another bug.
    file_is_unchanged = has_callers and _is_same_line_of(Place.of(top).file, shorter[1], longer[helpers + 1])
    return _fits_if(not file_is_unchanged)


def _is_same_line_of(file: str | None, one: Frame, other: Frame) -> bool:
    return Place.of(one).file == file and one.line == other.line


def _are_beyond_comparing(reported: Crash, seen: Crash) -> bool:
    """Tell whether the blamed frames may differ only because one of the traces shows too little."""
    ours, theirs = places(reported, NEAR_FRAMES), places(seen, NEAR_FRAMES)
    both_named = ours[0].name and theirs[0].name
    both_in_files = ours[0].file and theirs[0].file
    if not (both_named or both_in_files):
        return True
    has_one_frame = min(len(ours), len(theirs)) == 1
    if "faulthandler" in (reported.format, seen.format) and (has_one_frame or overlap(ours, theirs)):
        return True  # Python's frames tell only from where the native code was entered
    return _lacks_the_frame(reported, seen) or _lacks_the_frame(seen, reported)


def _lacks_the_frame(poor: Crash, rich: Crash) -> bool:
    """Without debug information, an inlined or static function's frame goes by its caller's name, or by none."""
    if poor.top_frame and poor.top_frame.line:
        return False
    return overlap(places(poor, 1), places(rich, FAR_FRAMES)) or follows_unnamed(poor)
