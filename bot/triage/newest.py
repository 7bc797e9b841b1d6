"""Runs the repro on the newest revision, to see whether it still crashes."""

from dataclasses import replace

from bot.investigate.gates import Doubt
from bot.model.findings import Row
from bot.model.outcome import Result
from bot.model.revision import Revision
from bot.triage.doubts import doubted
from bot.triage.investigation import Investigation

_NEWEST_TRIED = 25  # an index can list releases that don't install


def run_newest(investigation: Investigation, *, shared: bool = True) -> None:
    """Run the newest revision that installs. With `shared`, all of a day's issues use one commit as the newest."""
    reported = investigation.reported.revision
    builder = investigation.catalog.builder_of(reported)
    offered = filter(builder.installable, investigation.catalog.newest(reported, shared=shared))
    revisions = [investigation.alike(revision) for revision in offered]
    if not revisions:
        return
    newest = _first_that_runs(investigation, revisions[:_NEWEST_TRIED])
    if newest.revision.python != reported.python and (newest.outcome.inconclusive or not newest.outcome.runs):
        # Its result rests on another Python, so the newest release for the reporter's one stands if it is clean.
        same_python = next((revision for revision in revisions if revision.python == reported.python), reported)
        if (row := investigation.settle(same_python)).outcome.result.is_clean:
            newest = row
    take_as_newest(investigation, newest)


def take_as_newest(investigation: Investigation, row: Row) -> None:
    """Make a row the newest, after the checks that "it is gone" needs beyond those of any clean run."""
    if row.outcome.shows_no_crash and not _branch_had_the_crash(investigation, row.revision):
        row = investigation.record(Row(row.revision, doubted(row.outcome, Doubt.OTHER_BRANCH)))
    row = investigation.under_sanitizer(row)
    investigation.publish(replace(investigation.findings, newest=row))


def _first_that_runs(investigation: Investigation, revisions: list[Revision]) -> Row:
    """Return the first revision that runs. If none does, return the first, whose error we quote."""
    for revision in revisions:
        row = investigation.settle(revision)
        is_our_fault = row.outcome.problem is not None and row.outcome.problem.is_ours
        if row.outcome.runs or is_our_fault:
            return row
    return investigation.settle(revisions[0])


def _branch_had_the_crash(investigation: Investigation, newest: Revision) -> bool:
    """A bug that was made on another branch is not fixed just because the default branch passes."""
    catalog, reported = investigation.catalog, investigation.reported.revision
    if not investigation.findings.observed or not (reported.is_commit and newest.is_commit):
        return True
    assert catalog.repository
    if catalog.repository.is_ancestor(reported.id, newest.id):
        return True
    fork = catalog.repository.merge_base(reported.id, newest.id)
    if fork is None:
        return False
    at_fork = investigation.alike(catalog.commit(catalog.builder_of(reported), fork))
    return investigation.settle(at_fork).outcome.result is Result.SAME_CRASH
