"""Goes on with a bisection that was cut short, from the revisions that it had probed.

Those may come from a comment that writers can edit. So they only choose a range, as a writer's `/bisect GOOD..BAD`
does: its ends are looked up and run again, and if they don't hold, the bisection starts from the beginning.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from bot.builds.catalog import Catalog
from bot.builds.locate import named
from bot.model.case import Case
from bot.model.findings import Findings, Row
from bot.model.outcome import Result
from bot.model.problems import UnavailableError
from bot.triage.requests import bisect_range
from config.errors import InputError


class _Range(NamedTuple):
    good: str | None  # if one is known
    bad: str


def resume_bisection(case: Case, findings: Findings, good: str | None, bad: str | None) -> Findings:
    """Bisect as `bisect_range` does, but within the narrowest range that earlier runs have left."""
    with suppress(InputError, UnavailableError):
        if resumed := _finish_ranges(case, findings, _ranges_left(case, findings, good, bad)):
            return resumed
    return bisect_range(case, findings, good, bad)


def _finish_ranges(case: Case, findings: Findings, ranges: list[_Range]) -> Findings | None:
    """Bisect each range. Return None if there is none, or if one turns out to hold no boundary."""
    for good, bad in ranges:
        before, findings = findings, bisect_range(case, findings, good, bad)
        if good and findings.cause is before.cause and findings.fix is before.fix:
            return None
    return findings if ranges else None


def _ranges_left(case: Case, findings: Findings, good: str | None, bad: str | None) -> list[_Range]:
    """List what is still to be bisected. If all was done, a repeat is a second opinion, and starts afresh."""
    if findings.reported is None:
        return []
    rows = list(filter(_is_decided, findings.probed))
    if good and bad:
        ends = _ids_of(case, (good, bad), findings.reported)
        rows = _rows_between(rows, ends)
        ranges = _changes(rows)[:1]
    else:
        ends = {row.revision.id for row in (findings.reported, findings.newest) if row}
        ranges = _ranges_around(rows, findings.reported, is_gone=findings.gone)
    probed_commits = {row.revision.id for row in rows if row.revision.is_commit}
    if probed_commits <= ends:
        return []
    finished = [{each.before.id, each.after.id} for each in (findings.cause, findings.fix) if each]
    return [each for each in ranges if set(each) not in finished]


def _ids_of(case: Case, names: Sequence[str], reported: Row) -> set[str]:
    revisions = [named(Catalog(case), name, reported.revision) for name in names]
    return {revision.id for revision in revisions if revision}


def _is_decided(row: Row) -> bool:
    return _crashed(row) or row.outcome.shows_no_crash


def _rows_between(rows: list[Row], ends: set[str]) -> list[Row]:
    places = [place for place, row in enumerate(rows) if row.revision.id in ends]
    return rows[places[0] : places[-1] + 1] if len(places) > 1 else []


def _ranges_around(rows: list[Row], reported: Row, *, is_gone: bool) -> list[_Range]:
    """List the range of the fix, after the reported revision, and that of the cause, before it."""
    names = [row.revision.id for row in rows]
    if reported.revision.id not in names:
        return []
    place = names.index(reported.revision.id)
    older = [row for row in rows[: place + 1] if row.outcome.result is not Result.FAILS]
    if not older:
        return []
    cause = _changes(older)[-1:] or [_Range(None, older[0].revision.id)]
    fix = _changes(rows[place:])[:1] if is_gone else []
    return fix + cause


def _changes(rows: Sequence[Row]) -> list[_Range]:
    """List the neighbours of which just one crashed."""
    ranges = []
    for pair in pairwise(rows):
        clean, crashing = sorted(pair, key=_crashed)
        if _crashed(crashing) and not _crashed(clean):
            ranges.append(_Range(clean.revision.id, crashing.revision.id))
    return ranges


def _crashed(row: Row) -> bool:
    return row.outcome.result is Result.SAME_CRASH
