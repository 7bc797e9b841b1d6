"""What a report offers to hold against commits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from unicodedata import normalize

from bot.history.sites import Site, sites_in_log, sites_of, submodule_of
from bot.history.terms import RULES, terms_of, terms_of_prose
from bot.model.crash import Crash
from bot.model.report import Report

MAX_CHARACTERS = 40_000
MAX_LINE_CHARACTERS = 1000
MAX_FRAMES_AS_TEXT = 4


@dataclass(frozen=True)
class Clues:
    """A report's words and places."""

    text: str
    title_terms: set[str]
    body_terms: set[str]
    sites: list[Site]
    submodule: str | None
    number: int | None
    named_fixes: set[str]  # pull requests' numbers and commits' hashes that the thread calls a fix


def clues_of(
    report: Report,
    seen: Crash | None,
    number: int | None,
    repo: str | None,
    paths: Sequence[str],
    submodules: Sequence[str],
) -> Clues:
    """Gather the clues in a report, and in the crash that our own run has `seen`."""
    crashes = [crash for crash in (seen, report.crash) if crash]
    whole = normalize("NFC", report.text[:MAX_CHARACTERS])
    lines = [line[:MAX_LINE_CHARACTERS] for line in whole.split("\n")]
    without_banners = [line for line in lines if not RULES["banner_line"].search(line)]
    own_words = _without_pasted_flags("\n".join(filterfalse(RULES["trace_line"].search, without_banners)))
    sites = sites_of(crashes, _prose(own_words), paths)
    if not any(site.path for site in sites):  # the trace may be cut short, or in a form that is not known
        sites += sites_in_log("\n".join(without_banners), paths)

    messages = [crash.message or "" for crash in crashes]
    functions = [site.frame.function or "" for site in sites[:MAX_FRAMES_AS_TEXT]]
    text = RULES["folders"].sub(" ", RULES["link"].sub(" ", "\n".join([own_words, *messages, *functions])))
    commonplace = terms_of(RULES.table["commonplace"])
    title_terms = terms_of_prose(normalize("NFC", report.title[:MAX_LINE_CHARACTERS])) - commonplace
    return Clues(
        text=f"{report.title}\n{text}",
        title_terms=title_terms,
        body_terms=(terms_of(text) | terms_of_prose(_prose(text))) - title_terms - commonplace,
        sites=sites,
        submodule=next(filter(None, (submodule_of(crash, submodules) for crash in crashes)), None),
        number=number,
        named_fixes=set(_named_fixes(_prose(whole), repo)),
    )


def _without_pasted_flags(text: str) -> str:
    """Drop the flags of pasted commands, which mostly tell the reporter's habits. One that a sentence names stays."""
    outside_blocks = RULES["fenced_block"].sub(lambda block: RULES["flag"].sub(" ", block[0]), text)
    return RULES["command_line"].sub(lambda line: RULES["flag"].sub(" ", line[0]), outside_blocks)


def _prose(text: str) -> str:
    return RULES["fenced_block"].sub("", text)


def _named_fixes(prose: str, repo: str | None) -> Iterator[str]:
    for sentence in RULES["sentence_end"].split(prose):
        if not RULES["calls_it_a_fix"].search(sentence) or RULES["denies_a_fix"].search(sentence):
            continue
        for mention in RULES["mention"].finditer(sentence):
            is_elsewhere = mention["repo"] and repo and mention["repo"].lower() != repo.lower().partition("/")[2]
            if not is_elsewhere:
                yield mention["number"] or mention["pull"] or mention["hash"]
