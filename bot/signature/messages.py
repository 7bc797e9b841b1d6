"""When two messages are the same one, in another run, another release or a reporter's shortened form."""

from rapidfuzz.fuzz import ratio

from bot.model.crash import Crash
from bot.report.crash.symbols import exception_class
from bot.report.rules import Rules

RULES = Rules("messages")

MAX_GIST = 200  # characters
MIN_QUOTATION = 25  # characters that a shortened message must keep to stand for the whole
MIN_HEADER = 12  # characters, likewise, of a header above a cause
MIN_CAUSE_WORDS = 3  # fewer words after a header are only a value
SAME_CAUSE = 65  # percent of their words that two wordings of one cause share


def error_type(crash: Crash) -> str | None:
    """Return the class of an uncaught exception, without its module."""
    if crash.kind != "exception":
        return None
    return exception_class(crash.message or "")


def gist(crash: Crash) -> str:
    """Return the message without the paths, addresses, numbers and values that differ from run to run."""
    message = crash.message or ""
    if crash.kind == "assertion":
        message = RULES["around_an_assertion"].sub("", message)
    elif crash.kind == "exception":
        message = _without_quoted_values(message.partition(": ")[2])
    elif crash.kind == "panic":
        message = RULES["panic_value"].sub("_", RULES["panic_details"].sub(r"\1", message))
    words = RULES["varying"].sub("_", message).replace("( ", "(").split()
    return " ".join(words)[:MAX_GIST]


def _without_quoted_values(message: str) -> str:
    bare = RULES["quoted_value"].sub("_", message)
    if attribute := RULES["missing_attribute"].search(message):
        return f"{bare} {attribute[1] or attribute[2]}"
    return bare


def gists_agree(one: str, other: str, *, least: int) -> bool:
    """Tell whether two gists are one message. `least` is the similarity, out of 100, that counts."""
    if causes_differ(one, other):
        return False
    causes = _causes_under_one_header(one, other)
    if causes and (ratio(*causes) >= least or _is_shortened(*causes, MIN_HEADER)):
        return True
    return ratio(one, other) >= least or _is_shortened(one, other)


def causes_differ(one: str, other: str) -> bool:
    """Tell whether two gists give unrelated causes under one header."""
    causes = _causes_under_one_header(one, other)
    if causes is None or _is_shortened(*causes, MIN_HEADER):
        return False
    return ratio(causes[0].split(), causes[1].split()) < SAME_CAUSE


def _causes_under_one_header(one: str, other: str) -> tuple[str, str] | None:
    """Return what follows the headers that both messages share, as in "Verification failed: CAUSE"."""
    causes = None
    while True:
        header, _, one = one.partition(": ")
        other_header, _, other = other.partition(": ")
        if min(len(one.split()), len(other.split())) < MIN_CAUSE_WORDS:
            return causes
        if header != other_header and not _is_shortened(header, other_header, MIN_HEADER):
            return causes
        causes = one, other


def _is_shortened(one: str, other: str, at_least: int = MIN_QUOTATION) -> bool:
    """Tell whether one text is the other's start, or the start of a cause in it."""
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < at_least:
        return False
    shorter = shorter.rstrip(". …")
    return longer.startswith(shorter) or f": {shorter}" in longer
