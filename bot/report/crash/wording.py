"""What a thread's title and prose say in words: that something crashed, or only might."""

from collections.abc import Collection
from itertools import islice
from typing import cast

from bot.model.crash import Crash, Kind
from bot.report.rules import Rules

RULES = Rules("crash/wording")

PROSE = "prose"  # the stored format of a crash that is only told in words
MAX_PROSE = 20_000  # characters that are read
MAX_MENTIONS = 50  # of one kind of crash
DENIAL_REACH = 55  # characters before a crash's name that may deny it
FEW_WORDS = 8  # a line this short is a form's answer, and needs no verb

ALL_KINDS = cast(tuple[Kind, ...], tuple(RULES.table["kind"]))
# People use the other kinds' words for any error.
UNMISTAKABLE: tuple[Kind, ...] = ("stack-overflow", "memory-error", "segfault", "signal", "exception")
_KINDS_WITH_A_MESSAGE: tuple[Kind, ...] = ("assertion", "panic", "fatal-error", "exception")


def names_only_its_kind(crash: Crash) -> bool:
    """Tell whether a report has neither a trace nor a message that a run could be held against."""
    if crash.format == PROSE:
        return True
    has_message = crash.kind in _KINDS_WITH_A_MESSAGE and bool(crash.message)
    return crash.top_frame is None and not has_message


def testimony(prose: str, *, any_line: bool = False) -> str:
    """Return the lines that may tell what happened. Pass `any_line` if a stack bears them out."""
    lines = []
    for line in prose[:MAX_PROSE].split("\n"):
        if RULES["checklist"].match(line):
            continue
        sentences = RULES["sentence_end"].split(line)
        here_and_now = " ".join(sentence for sentence in sentences if not RULES["elsewhere"].search(sentence))
        if any_line or _tells_what_happened(here_and_now):
            lines.append(here_and_now)
    return "\n".join(lines)


def _tells_what_happened(line: str) -> bool:
    return len(line.split()) <= FEW_WORDS or bool(RULES["tells_of_one"].search(line)) or says_it_dies(line)


def spoken_crash(text: str, kinds: Collection[Kind] = ALL_KINDS) -> Crash | None:
    """Return the crash that the words name and don't deny."""
    for kind in ALL_KINDS:
        if kind in kinds and (words := _affirmed(f"kind.{kind}", text)):
            return Crash(kind, "Segmentation fault" if kind == "segfault" else words, format=PROSE)
    return None


def spoken_slip(text: str, *, beside_a_traceback: bool) -> Crash | None:
    """Return the Python exception that the words name, if it is one that code raises by accident."""
    words = _affirmed("slip", text)
    if beside_a_traceback:
        words = words or _affirmed("class_of_a_slip", text)
    if words:
        return Crash("exception", words, format=PROSE)
    return None


def says_crash(text: str) -> bool:
    """Tell whether the words say that something crashes, which may mean any error."""
    return bool(_affirmed("crash", text) or _affirmed("kills", text))


def names_a_crash(text: str) -> bool:
    """Tell whether the words say "crash", or name a kind of crash."""
    return says_crash(text) or spoken_crash(text) is not None


def says_it_dies(text: str) -> bool:
    """Tell whether the words say that the whole process dies."""
    return bool(_affirmed("death", text) or _affirmed("kills", text))


def says_it_aborts(title: str, prose: str) -> bool:
    """Tell whether the title says that a program aborts. Requests and transactions abort too."""
    return bool(_affirmed("aborts", title)) and not RULES["cancelling"].search(f"{title}\n{prose}")


def _affirmed(rule: str, text: str) -> str | None:
    """Return the first words that a rule finds which are neither denied nor only mentioned."""
    for found in islice(RULES[rule].finditer(text[:MAX_PROSE]), MAX_MENTIONS):
        before = RULES["conjunction"].split(text[max(found.start() - DENIAL_REACH, 0) : found.start()])[-1]
        if not RULES["denied"].search(before) and not RULES["only_mentioned"].match(text, found.end()):
            return found[0]
    return None
