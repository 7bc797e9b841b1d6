"""Holds the crash of our own run against the reported one."""

import re
from enum import Enum

from bot.model.crash import Crash, Kind
from bot.report.crash.noise import language_of
from bot.signature.similarity import Place, error_type, follows_unnamed, gist, gists_agree, places

# The process died, and which of these it shows as depends on assertions, sanitizers, the platform and luck.
_DEATHS: set[Kind] = {"segfault", "abort", "signal", "memory-error", "stack-overflow", "undefined-behavior", "race"}
_STATED: set[Kind] = {"assertion", "panic", "fatal-error", "exception"}


# What the C++ library throws for a wild size or index depends on its value, and bindings rename it.
_BAD_SIZE = re.compile(r"std::(?:bad_alloc|bad_array_new_length|length_error|out_of_range)|vector::|basic_string")


class Match(Enum):
    SAME = "same"
    FITS = "fits"  # they can't be compared, but the kind fits
    DIFFERENT = "different"


def compare(reported: Crash, seen: Crash) -> Match:
    if reported.format == "prose":  # only the reporter's words: "segfaults", "crashes"
        return _against_words(reported, seen)
    if error_type(reported) != error_type(seen) and all(
        _BAD_SIZE.search(str(crash.message)) for crash in (reported, seen)
    ):
        return Match.DIFFERENT if _same_place(reported, seen) is Match.DIFFERENT else Match.FITS
    if reported.kind in _STATED and seen.kind in _STATED:
        return _both_stated(reported, seen)
    if not _kinds_fit(reported, seen):
        return Match.DIFFERENT
    where = _same_place(reported, seen)
    if reported.kind == seen.kind and reported.kind != "memory-error":
        return where
    if {reported.kind, seen.kind} & _STATED and {reported.kind, seen.kind} & {"segfault", "signal", "memory-error"}:
        return Match.FITS  # without the check, the program runs on and dies somewhere else
    if where is Match.DIFFERENT and {reported.kind, seen.kind} & {"memory-error", "undefined-behavior", "race"}:
        both_watched = reported.format == seen.format and reported.format in ("sanitizers", "valgrind")
        return Match.DIFFERENT if both_watched else Match.FITS  # corrupt memory is noticed anywhere later
    return where


def _against_words(reported: Crash, seen: Crash) -> Match:
    plain_exception = seen.kind == "exception" and not seen.internal
    if plain_exception:
        return (
            Match.FITS
            if reported.kind == "exception" and error_type(reported) in (None, error_type(seen))
            else Match.DIFFERENT
        )
    unspecific = reported.kind in ("signal", "fatal-error") or (reported.kind in _STATED and seen.kind in _STATED)
    return Match.FITS if unspecific or _kinds_fit(reported, seen) else Match.DIFFERENT


def _kinds_fit(reported: Crash, seen: Crash) -> bool:
    kinds = {reported.kind, seen.kind}
    if len(kinds) == 1 or kinds <= _DEATHS:
        return True
    other = reported if seen.kind in _DEATHS else seen
    death = seen if other is reported else reported
    if death.kind not in _DEATHS or other.kind == "leak":
        return False
    if other.kind == "assertion":
        return True
    if other.kind == "exception" and other.format in ("python", "jvm", "node"):
        # A C extension that misuses the interpreter gets a SystemError from one build and a signal from another.
        return error_type(other) == "SystemError" or (
            error_type(other) == "RecursionError" and death.kind == "stack-overflow"
        )
    return death.kind == "abort" or (other.format == "go" and death.kind == "segfault")


def _both_stated(reported: Crash, seen: Crash) -> Match:
    types = error_type(reported), error_type(seen)
    where = _same_place(reported, seen)
    gists = gist(reported), gist(seen)
    if not (reported.message and seen.message) or any(
        str(crash.message).startswith("INTERNAL ERROR") for crash in (reported, seen)
    ):
        return where if reported.kind == seen.kind else Match.FITS  # a banner alone is shared by unrelated bugs
    agree = gists_agree(*gists, least=80)
    if all(types) and types[0] != types[1]:
        # An uncaught C++ exception in one release is translated into a Python one in another.
        return Match.FITS if agree and gists[0] and where is not Match.DIFFERENT else Match.DIFFERENT
    if where is Match.DIFFERENT:
        moved = agree and len(gists[0].split()) >= 6 and _shares_a_caller(reported, seen)
        return Match.FITS if moved else Match.DIFFERENT
    if agree:
        return (
            Match.SAME if where is Match.SAME or (gists[0] and not _hides_the_culprit(reported, seen)) else Match.FITS
        )
    if reported.kind != seen.kind:
        return Match.FITS if where is Match.SAME else Match.DIFFERENT
    if reported.kind == "exception":  # one bug words its error by the input
        return where
    tops = reported.top_frame, seen.top_frame
    same_line = where is Match.SAME and tops[0] and tops[1] and tops[0].line and tops[0].line == tops[1].line
    return Match.SAME if same_line else Match.DIFFERENT


def _hides_the_culprit(reported: Crash, seen: Crash) -> bool:
    """An assertion inside a cast or a container is the same for every caller."""
    return reported.kind == "assertion" and None in (reported.top_frame, seen.top_frame)


def _shares_a_caller(reported: Crash, seen: Crash) -> bool:
    """A function that was renamed or moved keeps its nearest caller."""
    ours, theirs = places(reported, 2)[1:], places(seen, 2)[1:]
    return reported.kind == "exception" and _overlap(ours, theirs)


def _same_place(reported: Crash, seen: Crash) -> Match:
    one, other = reported.top_frame, seen.top_frame
    if one is None or other is None or language_of(one) != language_of(other):
        return Match.FITS
    if "stack-overflow" in (reported.kind, seen.kind) or error_type(reported) == "RecursionError":
        return Match.SAME if _overlap(places(reported, 8), places(seen, 8)) else Match.DIFFERENT
    ours, theirs = places(reported, 4), places(seen, 4)
    if any(place.name[-1:] == ("<module>",) for place in (ours[0], theirs[0])):
        return Match.FITS  # the repro's own top level, under whatever name it was saved
    if ours[0].is_like(theirs[0]):
        return Match.SAME
    if ours[0].name and ours[0].name[-1:] == theirs[0].name[-1:] and _overlap(ours[1:2], theirs[1:2]):
        return Match.SAME  # the function moved to another file
    if not ((ours[0].name and theirs[0].name) or (ours[0].file and theirs[0].file)):
        return Match.FITS
    if "faulthandler" in (reported.format, seen.format) and (
        _overlap(ours, theirs) or min(len(ours), len(theirs)) == 1
    ):
        return Match.FITS  # Python's frames tell only from where the native code was entered
    # Without debug information, an inlined or static function's frame goes by its caller's name, or by none.
    for poor, rich in ((reported, seen), (seen, reported)):
        has_lines = poor.top_frame and poor.top_frame.line
        if not has_lines and (_overlap(places(poor, 1), places(rich, 8)) or follows_unnamed(poor)):
            return Match.FITS
    return Match.DIFFERENT


def _overlap(ours: list[Place], theirs: list[Place]) -> bool:
    return any(place.is_like(other) for place in ours for other in theirs)
