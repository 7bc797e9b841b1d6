"""What a report offers to hold against commits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

from bot.history.sites import Site, sites_of, submodule_of
from bot.history.words import terms_of, terms_of_prose
from bot.model.crash import Crash
from bot.model.report import Report

MAX_CHARACTERS = 40_000
MAX_FRAMES_AS_TEXT = 4

# Any crash report may have these, so sharing one with a commit says nothing of this crash.
_COMMONPLACE = terms_of(
    "bug crash segfault segmentation fault assert assertion abort fail failure error internal check compile trip "
    "give make cannot false not no after because only also should seems try up"
)
# A frame's words come from the parsed crash, which leaves out support code and the reporter's folders.
_TRACE_LINE = re.compile(
    r"^\s*(?:#\d+\s|\d+:?\s+\S*(?:::|\.so|\.dylib)|at \S+$|File \"|frame #|@\s+0x|\[bt\])|0x[0-9a-f]{8}|\.(?:exe|dll)!"
    r"|[Pp]lease (?:report|submit)|PLEASE|^Stack dump|Traceback \(most|^<!--"
)
_LINK = re.compile(r"https?://\S+")
_FOLDERS = re.compile(r"(?<![\w.~-])(?:[A-Z]:)?[\w.~-]*(?:[/\\][\w.~-]+){2,}[/\\]")
_FENCED = re.compile(r"^ {0,3}```.*?(?:^ {0,3}```|\Z)", re.MULTILINE | re.DOTALL)
_MENTION = re.compile(r"(?<![\w/])#(\d{1,7})\b(?!\s+0x)|github\.com/([\w.-]+/[\w.-]+)/pull/(\d+)|\b([0-9a-f]{7,40})\b")
_CALLED_A_FIX = re.compile(r"\b(?:fix(?:e[sd])?|(?:re)?solve[sd]?|address(?:e[sd]))\b", re.IGNORECASE)


@dataclass(frozen=True)
class Clues:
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
    crashes = [crash for crash in (seen, report.crash) if crash]
    whole = normalize("NFC", report.text[:MAX_CHARACTERS])
    lines = "\n".join(line[:1000] for line in whole.split("\n") if not _TRACE_LINE.search(line))
    sites = sites_of(crashes, _FENCED.sub("", lines), paths)
    said = [crash.message or "" for crash in crashes]
    said += [site.frame.function or "" for site in sites[:MAX_FRAMES_AS_TEXT]]
    text = _FOLDERS.sub(" ", _LINK.sub(" ", "\n".join([lines, *said])))
    title_terms = terms_of_prose(normalize("NFC", report.title[:1000])) - _COMMONPLACE
    return Clues(
        text=f"{report.title}\n{text}",
        title_terms=title_terms,
        body_terms=(terms_of(text) | terms_of_prose(_FENCED.sub("", text))) - title_terms - _COMMONPLACE,
        sites=sites,
        submodule=next(filter(None, (submodule_of(crash, submodules) for crash in crashes)), None),
        number=number,
        named_fixes=_named_fixes(_FENCED.sub("", whole), repo),
    )


def _named_fixes(prose: str, repo: str | None) -> set[str]:
    """Leaves out what follows "since" or "after": that is where the crash began, or where it still showed."""
    named = set()
    for sentence in re.split(r"(?<=[.!?])\s|\n", prose):
        if _CALLED_A_FIX.search(sentence) and not re.search(r"(?i)\b(?:not|still|since|after)\b|n't\b", sentence):
            for number, owner, linked, commit in _MENTION.findall(sentence):
                if not owner or not repo or owner.lower().split("/")[1] == repo.lower().split("/")[1]:
                    named.add(number or linked or commit)
    return named
