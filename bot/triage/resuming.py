"""Goes on with a bisection that was cut short, from the revisions that it had probed.

Those may come from a comment that writers can edit. So they only choose a range, as a writer's `/bisect GOOD..BAD`
does: its ends are looked up and run again, and if they don't hold, the bisection starts from the beginning.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from bot.builds.catalog import Catalog
from bot.builds.locate import named
from bot.model.case import Case
from bot.model.findings import Findings, Row
from bot.model.outcome import Result
from bot.model.problems import UnavailableError
from bot.triage.requests import bisect_range
from config.errors import InputError

_Range = tuple[str | None, str]  # good, if one is known, and bad


def resume_bisection(case: Case, findings: Findings, good: str | None, bad: str | None) -> Findings:
    with suppress(InputError, UnavailableError):
        resumed = findings
        for known_good, known_bad in _ranges_left(case, findings, good, bad):
            before, resumed = resumed, bisect_range(case, resumed, known_good, known_bad)
            if known_good and resumed.cause is before.cause and resumed.fix is before.fix:
                break
        else:
            if resumed is not findings:
                return resumed
    return bisect_range(case, findings, good, bad)


def _ranges_left(case: Case, findings: Findings, good: str | None, bad: str | None) -> list[_Range]:
    """Empty where there is nothing to go on from, or all was done: a repeat is then a second opinion."""
    if not findings.reported:
        return []
    rows = [
        row
        for row in findings.probed
        if not row.outcome.inconclusive and (_crashed(row) or row.outcome.result.is_clean)
    ]
    if good and bad:
        ends = {end.id for name in (good, bad) if (end := named(Catalog(case), name, findings.reported.revision))}
        places = [place for place, row in enumerate(rows) if row.revision.id in ends]
        rows = rows[places[0] : places[-1] + 1] if len(places) > 1 else []
        ranges = _changes(rows)[:1]
    else:
        ends = {row.revision.id for row in (findings.reported, findings.newest) if row}
        place = next((at for at, row in enumerate(rows) if row.revision.id == findings.reported.revision.id), None)
        if place is None:
            return []
        older = [row for row in rows[: place + 1] if row.outcome.result is not Result.FAILS]
        cause = _changes(older)[-1:] or [(None, older[0].revision.id)]
        ranges = (_changes(rows[place:])[:1] if findings.gone else []) + cause
    if not any(row.revision.is_commit and row.revision.id not in ends for row in rows):
        return []
    found = [{each.before.id, each.after.id} for each in (findings.cause, findings.fix) if each]
    return [each for each in ranges if set(each) not in found]


def _changes(rows: Sequence[Row]) -> list[_Range]:
    """The neighbours of which just one crashed."""
    pairs = (sorted(pair, key=_crashed) for pair in pairwise(rows) if _crashed(pair[0]) != _crashed(pair[1]))
    return [(clean.revision.id, crashing.revision.id) for clean, crashing in pairs]


def _crashed(row: Row) -> bool:
    return row.outcome.result is Result.SAME_CRASH
