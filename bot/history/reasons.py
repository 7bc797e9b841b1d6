"""Says in plain words what speaks for a commit. Each reason completes "It ..."."""

from collections.abc import Iterator, Sequence
from itertools import islice

from bot.history.evidence import Evidence, Survey
from bot.history.sites import SiteChange
from bot.history.terms import NAME, terms_of_name
from bot.report.crash.symbols import base_name, name_parts

RARE = 0.45  # of a term's rarity: about one commit in fifty has it
MANY_TERMS = 5  # none of which need be rare
MAX_WORDS = 3
MAX_FILES_NAMED = 2
MOSTLY_SHARED = 0.7  # of a name's terms, for the name to be quoted

_CITATIONS = {"fixes": "says that it fixes this issue", "mentions": "mentions this issue"}
_PARTS = (
    (("subject", "message"), "shares {} with the report in its message"),
    (("paths",), "changes a file named after {}"),
    (("changed", "context"), "changes code that has {}"),
    (("tests",), "adds a test with {}"),
)


def reasons_for(evidence: Evidence, survey: Survey) -> list[str]:
    """List a commit's reasons, the strongest first."""
    reasons = []
    if evidence.cites:
        reasons.append(_CITATIONS[evidence.cites])
    if evidence.is_named:
        reasons.append("is named as a fix in the thread")
    if evidence.moves_submodule:
        reasons.append(submodule_reason(survey.clues.submodule))
    reasons += site_reasons(evidence.touches)
    said = {term for name in NAME.findall(" ".join(reasons)) for term in terms_of_name(name)}
    names = list(dict.fromkeys(NAME.findall(survey.clues.text)))
    for parts, wording in _PARTS:
        shared = evidence.shared_in(*parts)
        if words := list(islice(_rarest(names, shared, said, survey.rarity), MAX_WORDS)):
            reasons.append(wording.format(", ".join(f"`{word}`" for word in words)))
    if not reasons and len(evidence.shared["subject"] & survey.clues.title_terms) >= MANY_TERMS:
        reasons.append("has many words of the report's title in its subject")
    return reasons


def is_specific(evidence: Evidence, survey: Survey) -> bool:
    """Tell whether more speaks for a commit than a change somewhere else in a file of the trace."""
    is_at_a_site = any(touch.in_function or touch.is_near for touch in evidence.touches)
    return is_at_a_site or len(reasons_for(evidence, survey)) > len(site_reasons(evidence.touches))


def submodule_reason(path: str | None) -> str:
    """Word the move of the submodule that crashed."""
    return f"moves the submodule `{path}`, in which the crash lies"


def site_reasons(changes: Sequence[SiteChange]) -> list[str]:
    """Word the strongest change to each of the first few files."""
    by_path: dict[str, str] = {}
    for change in changes:
        by_path.setdefault(change.path, _site_reason(change))
    return list(by_path.values())[:MAX_FILES_NAMED]


def _site_reason(change: SiteChange) -> str:
    site, file = change.site, base_name(change.path)
    role = "in the backtrace" if site.in_trace else "named in the report"
    if not change.is_near:
        return f"changes `{_function(change) if change.in_function else file}` ({role})"
    where = "the code at" if change.lines_away == 0 else "lines near"
    if change.in_function:
        return f"changes `{_function(change)}`, {where} `{file}:{site.line}`"
    return f"changes {where} `{file}:{site.line}` ({role})"


def _function(change: SiteChange) -> str:
    name = change.site.frame.function or ""
    separator = "::" if "::" in name else "."
    return separator.join(name_parts(name)[-2:])


def _rarest(names: list[str], shared: set[str], said: set[str], rarity: dict[str, float]) -> Iterator[str]:
    """Yield the report's own spellings of the rare terms that a commit shares, and add their terms to `said`."""

    def worth(name: str) -> float:
        terms = terms_of_name(name)
        if len(terms & shared) <= MOSTLY_SHARED * len(terms):
            return 0
        return sum(rarity[term] for term in terms & shared - said if rarity[term] >= RARE)

    for name in sorted(names, key=worth, reverse=True):
        if worth(name):
            said |= terms_of_name(name)
            yield name
