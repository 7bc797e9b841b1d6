"""`assert` as glibc, musl, macOS, the BSDs, Android, MSVC, GLib and the C++ libraries print it."""

import re
from collections.abc import Iterator

from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, frame

RULES = Rules("traces/assertions")

NAME = "assertions"
CUES = ("ssert", "ASSERT", "nvariant ", "econdition ")

MAX_LEAD = 2_000  # characters before the words of an assertion that may hold its place
LINES_BELOW_A_BANNER = 3


def read(log: Log) -> Iterator[Clue]:
    """Yield the failed assertions in a known form, or else those of the project's own macros."""
    yield from list(_known_forms(log)) or _own_macros(log)


def _known_forms(log: Log) -> Iterator[Clue]:
    for form, pattern in RULES.group("form").items():
        for line, match in log.find(pattern):
            place = _place_of(form, match, log)
            if place is None:
                continue
            site = None
            if place:
                site = frame(place.get("function"), place["file"], place.get("line"))
            message = f"Assertion `{match['test'].strip()}' failed"
            yield Clue(line, line + match[0].count("\n"), Weight.CAUSE, "assertion", message, site)


def _place_of(form: str, match: re.Match[str], log: Log) -> dict[str, str | None] | None:
    """Return the file, line and function of an assertion. Return None if it is not in that form after all."""
    if form not in RULES.table["place"]:
        return match.groupdict()
    lead = log.text[max(match.start() - MAX_LEAD, 0) : match.start()]
    lines = lead.split("\n")
    lead = "\n".join(lines[-2:]) if form == "node" else lines[-1]
    if place := RULES[f"place.{form}"].search(lead):
        return place.groupdict()
    if form != "glibc":  # only its wording is unmistakable without a place
        return None
    if "(" in lead and RULES["end_of_a_signature"].search(lead):
        return {"function": lead.removesuffix(": ").rpartition(": ")[2], "file": None}
    return {}


def _own_macros(log: Log) -> Iterator[Clue]:
    """Yield lines with an assertion's words and a place in native code, which may also stand below a banner."""
    for line, match in log.find_near(RULES["own_macro"], *CUES):
        text = log.lines[line]
        if RULES["sentence"].search(text[: match.start()]):
            continue
        if place := RULES["own_place"].search(text):
            yield Clue(line, line, Weight.CAUSE, "assertion", text[match.start() :], frame(None, *place.groups()))
        elif not text[match.end() :].strip(" =*!:"):
            yield from _below_a_banner(match[0], line, log)


def _below_a_banner(banner: str, line: int, log: Log) -> Iterator[Clue]:
    below = log.between(line + 1, line + LINES_BELOW_A_BANNER).partition("```")[0]
    if place := RULES["own_place"].search(below):
        test = below[place.end() :].strip().partition("\n")[0]
        end = line + 1 + below.count("\n", 0, place.end())
        yield Clue(line, end, Weight.CAUSE, "assertion", f"{banner}: {test}", frame(None, *place.groups()))
