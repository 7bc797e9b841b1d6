"""Says in plain words what speaks for a commit. Each reason completes "It ..."."""

from collections.abc import Iterator, Sequence
from itertools import islice

from bot.history.evidence import Evidence, Survey
from bot.history.trail import Touch
from bot.history.words import NAME, terms_of_name
from bot.report.crash.symbols import base_name, name_parts

RARE = 0.45  # of a term's rarity: about one commit in fifty has it
MAX_WORDS = 3

_PARTS = (
    (("subject", "message"), "shares {} with the report in its message"),
    (("paths",), "changes a file named after {}"),
    (("changed", "context"), "changes code that has {}"),
    (("tests",), "adds a test with {}"),
)


def reasons_for(evidence: Evidence, survey: Survey) -> list[str]:
    reasons = []
    if evidence.cites:
        reasons.append("says that it fixes this issue" if evidence.cites == "fixes" else "mentions this issue")
    if evidence.is_named:
        reasons.append("is named as a fix in the thread")
    if evidence.moves_submodule:
        reasons.append(submodule_reason(survey.clues.submodule))
    reasons += site_reasons(evidence.touches)
    said = {term for name in NAME.findall(" ".join(reasons)) for term in terms_of_name(name)}
    names = list(dict.fromkeys(NAME.findall(survey.clues.text)))
    for parts, wording in _PARTS:
        shared = set().union(*(evidence.shared[part] for part in parts))
        if words := list(islice(_rarest(names, shared, said, survey.rarity), MAX_WORDS)):
            reasons.append(wording.format(", ".join(f"`{word}`" for word in words)))
    return reasons


def is_pointed(evidence: Evidence, survey: Survey) -> bool:
    """More speaks for it than a change somewhere else in a file of the trace."""
    at_site = any(touch.in_function or touch.is_near for touch in evidence.touches)
    return at_site or len(reasons_for(evidence, survey)) > len(site_reasons(evidence.touches))


def submodule_reason(path: str | None) -> str:
    return f"moves the submodule `{path}`, in which the crash lies"


def site_reasons(touches: Sequence[Touch]) -> list[str]:
    """One for each of the two files that it changes most pointedly."""
    by_path: dict[str, str] = {}
    for touch in touches:
        by_path.setdefault(touch.path, _site_reason(touch))
    return list(by_path.values())[:2]


def _site_reason(touch: Touch) -> str:
    site, file = touch.site, base_name(touch.path)
    role = "in the backtrace" if site.in_trace else "named in the report"
    if touch.is_near:
        what = f"{'the code at' if touch.lines_away == 0 else 'lines near'} `{file}:{site.line}`"
        return f"changes {what} ({role})" if not touch.in_function else f"changes `{_function(touch)}`, {what}"
    return f"changes `{_function(touch) if touch.in_function else file}` ({role})"


def _function(touch: Touch) -> str:
    name = touch.site.frame.function or ""
    return ("::" if "::" in name else ".").join(name_parts(name)[-2:])


def _rarest(names: list[str], shared: set[str], said: set[str], rarity: dict[str, float]) -> Iterator[str]:
    """The report's own spellings of the rare terms that it shares; adds what it yields to `said`."""

    def worth(name: str) -> float:
        terms = terms_of_name(name)
        mostly_shared = len(terms & shared) > 0.7 * len(terms)
        return sum(rarity[term] for term in terms & shared - said if rarity[term] >= RARE) if mostly_shared else 0

    for name in sorted(names, key=worth, reverse=True):
        if worth(name):
            said |= terms_of_name(name)
            yield name
