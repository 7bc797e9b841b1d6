"""The investigations that a maintainer asks for.

Each starts by running the reported revision again. Earlier findings may come from a comment that writers can edit, so
they are shown, but nothing that runs is taken from them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bot.builds.locate import named
from bot.builds.sources.pypi_index import forget_listings
from bot.model.case import Case
from bot.model.findings import Findings, Verdict, Verification
from bot.model.outcome import Result
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from bot.triage.bisection import Bisection
from bot.triage.investigation import Investigation, open_investigation
from bot.triage.newest import run_newest, take_as_newest
from bot.triage.proof import prove_fix
from bot.triage.reduction import reduce_in
from bot.triage.reported import conclude, run_reported
from bot.triage.reproduction import Reproduction
from bot.triage.verification import verify
from config.errors import InputError

MAX_ASKED = 10  # revisions that the table keeps because a maintainer named them
_MAX_QUOTED_NAME = 80


def run_at(case: Case, findings: Findings, revisions: Sequence[str]) -> Findings:
    """Run the repro on the revisions that a maintainer named."""
    with _investigating(case, findings) as investigation:
        chosen = [revision_named(investigation, name) for name in revisions]
        try:
            run_reported(investigation)
        except UnavailableError as error:
            if error.problem.is_ours:
                raise
            _run_as_stand_in(investigation, chosen[0])
        _require_a_run(investigation)
        for name in revisions:
            row = investigation.settle(investigation.alike(revision_named(investigation, name)))
            asked = tuple(dict.fromkeys((*investigation.findings.asked, row.revision.id)))
            investigation.publish(replace(investigation.findings, asked=asked[-MAX_ASKED:]))
        return investigation.findings


def bisect_range(case: Case, findings: Findings, good: str | None, bad: str | None) -> Findings:
    """Bisect between two revisions, or both ways if none is named. The direction follows from which end is older."""
    with _reproduced(case, findings) as investigation:
        bisection = Bisection(investigation, may_compile=True)
        if good or bad:
            _bisect_between(investigation, bisection, good, bad)
        else:
            run_newest(investigation)
            investigation.publish(replace(investigation.findings, fix=None, fix_release=None))
            if not prove_fix(investigation, may_compile=True):
                bisection.find_fix()
            bisection.find_cause()
        return investigation.findings


def reduce_repro(case: Case, findings: Findings) -> Findings:
    """Shrink the repro while it keeps the same crash."""
    with _reproduced(case, findings) as investigation:
        reduced = reduce_in(investigation)
        investigation.publish(replace(investigation.findings, reduced=reduced))
        return investigation.findings


def verify_head(case: Case, head: str, *, target: str | None = None, pull_request: int | None = None) -> Verification:
    """Check that a branch stops the crash that its merge base shows, in every variant."""
    with _investigating(case, Findings(case.report.crash), detect_leaks=True) as investigation:
        return replace(verify(investigation, head, target), pull_request=pull_request)


def recheck(case: Case, findings: Findings, holding: str | None = None, *, at_tip: bool = False) -> Findings:
    """Run a reproduced crash on the newest revision again, or on a build that holds the commit `holding`.

    `at_tip` passes over the commit that stands for the newest all day, as a new release must.
    """
    forget_listings(case.project.cache)
    with _reproduced(case, findings) as investigation:
        if not holding:
            run_newest(investigation, shared=not at_tip)
        elif revision := _build_holding(investigation, holding):
            take_as_newest(investigation, investigation.settle(investigation.alike(revision)))
        else:
            return findings
        if not investigation.findings.gone:
            investigation.publish(replace(investigation.findings, fix=None, fix_release=None))
        elif not findings.fix:
            Bisection(investigation, may_compile=False).find_fix()
        return investigation.findings


def revision_named(investigation: Investigation, name: str) -> Revision:
    """Look up a revision that a maintainer typed. Raise InputError if there is no build of it."""
    reported = investigation.findings.reported
    revision = named(investigation.catalog, name, reported.revision if reported else None)
    if revision is None:
        quoted = name[:_MAX_QUOTED_NAME]
        raise InputError(f"there is no build of `{quoted}`: it is no release, and no commit that the config can build")
    return revision


def _run_as_stand_in(investigation: Investigation, revision: Revision) -> None:
    """With the reporter's revision not on offer, the first that was named is all there is to go by."""
    revision = investigation.catalog.with_python(revision, investigation.case.report.python)
    note = f"The reporter's revision is not on offer. {revision.short} is a stand-in."
    reproduction = Reproduction(investigation, notes={revision.id: note})
    reproduction.search(revision, lambda: investigation.case.report.candidates)
    conclude(reproduction)


def _bisect_between(investigation: Investigation, bisection: Bisection, good: str | None, bad: str | None) -> None:
    crashing = investigation.reported.revision
    if bad:
        crashing = investigation.alike(revision_named(investigation, bad))
    result = investigation.settle(crashing).outcome.result
    if result is not Result.SAME_CRASH:
        raise _refusal(investigation, f"{crashing.short} does not show this crash (its outcome is `{result}`)")

    clean = investigation.alike(revision_named(investigation, good)) if good else bisection.last_good(crashing)
    if clean is None:
        return
    outcome = investigation.settle(clean).outcome
    if not outcome.shows_no_crash:
        reason = outcome.inconclusive or f"its outcome is `{outcome.result}`"
        raise _refusal(investigation, f"{clean.short} is not good ({reason})")

    order = [row.revision for row in investigation.findings.probed]
    if order.index(clean) > order.index(crashing):
        run_newest(investigation)
        bisection.between(crashing, clean, "fix")
    else:
        bisection.between(clean, crashing, "cause" if outcome.shows_a_pass else "since")


def _build_holding(investigation: Investigation, commit: str) -> Revision | None:
    catalog, repository = investigation.catalog, investigation.catalog.repository
    if repository is None or not repository.is_reachable(commit):
        return None
    for newest in catalog.newest(investigation.reported.revision, shared=False):
        built = catalog.commit_of(newest)
        if built is None or not repository.is_ancestor(commit, built):
            break
        if investigation.settle(investigation.alike(newest)).outcome.runs:
            return newest
    builder = next((builder for builder in catalog.builders if builder.compiles), None)
    parent = repository.resolve(f"{commit}^")
    if builder is None or parent is None:
        return None
    # A build that is made another way counts only if it shows the crash just before the commit.
    if not investigation.settle(investigation.alike(catalog.commit(builder, parent))).outcome.crashes:
        return None
    return catalog.commit(builder, repository.commit(commit))


def _refusal(investigation: Investigation, reason: str) -> InputError | UnavailableError:
    """A fault of our own is waited out. Only without one is the reason an answer."""
    for fault in investigation.findings.faults:
        return UnavailableError(reason, fault.kind, fault.subject)
    return InputError(reason)


def _require_a_run(investigation: Investigation) -> None:
    if investigation.findings.reported is None:
        lacking = " and ".join(investigation.findings.wanted)
        raise _refusal(investigation, f"there is nothing to run yet: the thread lacks {lacking}")


@contextmanager
def _investigating(case: Case, findings: Findings, *, detect_leaks: bool = False) -> Iterator[Investigation]:
    with open_investigation(case, findings, detect_leaks=detect_leaks) as investigation:
        try:
            yield investigation
        except UnavailableError as error:
            if error.problem.is_ours:
                raise
            raise InputError(str(error).partition("\n")[0]) from None


@contextmanager
def _reproduced(case: Case, findings: Findings) -> Iterator[Investigation]:
    with _investigating(case, replace(findings, reported=None)) as investigation:
        run_reported(investigation)
        _require_a_run(investigation)
        row = investigation.reported
        if investigation.findings.verdict is not Verdict.REPRODUCED:
            reason = (
                f"the repro does not show the crash on {row.revision.short} (its outcome is `{row.outcome.result}`)"
            )
            raise _refusal(investigation, reason)
        yield investigation
