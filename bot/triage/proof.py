"""Proves a likely fix by its own test: that test shows the reported crash before the commit, and none with it."""

from dataclasses import replace

from bot.git.repository import Repository
from bot.history.commit_range import holds
from bot.model.commits import RankedCommit
from bot.model.findings import Findings
from bot.model.outcome import Result
from bot.model.revision import Revision
from bot.triage.bisection import Bisection
from bot.triage.investigation import Investigation
from bot.triage.repository_tests import changes_source, earlier_forms


def prove_fix(investigation: Investigation, *, may_compile: bool) -> bool:
    """If the repro is a test that a later commit adds, run it on both sides of that commit.

    Tell whether that took the whole search for the fix, which then need not be made again.
    """
    test, catalog = investigation.repro.source, investigation.catalog
    if test is None or catalog.repository is None:
        return False
    if test.added_by is None or test.pull_request:  # no merged commit came with this test
        return False
    bisection = Bisection(investigation, may_compile=may_compile)
    builder = catalog.builder_of(investigation.reported.revision)
    if builder.takes_commits:
        parent = catalog.repository.commit(f"{test.added_by}^")
        bisection.between(catalog.commit(builder, parent), catalog.commit(builder, test.added_by), "fix")
    else:
        bisection.find_fix()
    if _fix_holds(investigation, catalog.repository, test.added_by, test.path):
        investigation.publish(_with_proof(investigation.findings, catalog.repository, test.added_by))
    return not builder.takes_commits


def _fix_holds(investigation: Investigation, repository: Repository, commit: str, path: str) -> bool:
    """Tell whether the crash ends at this commit, or between two neighbouring releases of which only one holds it."""
    fix = investigation.findings.fix
    if fix is None or fix.hidden:
        return False
    if fix.is_one_commit:
        return fix.after.id == commit
    before, after = investigation.catalog.commit_of(fix.before), investigation.catalog.commit_of(fix.after)
    if before is None or after is None or not changes_source(investigation, repository, commit):
        return False
    if holds(repository, before, commit) or not holds(repository, after, commit):
        return False
    return not _crashed_without_its_lines(investigation, repository, fix.before, commit, path)


def _crashed_without_its_lines(
    investigation: Investigation, repository: Repository, revision: Revision, commit: str, path: str
) -> bool:
    """Tell whether the test showed the crash before the commit changed it. An earlier commit then brought that case."""
    repro = investigation.repro
    for earlier in earlier_forms(investigation, repository, commit, path):
        outcome = investigation.probe(revision, replace(repro, files=earlier.files), 1)
        if outcome.result is Result.SAME_CRASH:
            return True
    return False


def _with_proof(findings: Findings, repository: Repository, commit: str) -> Findings:
    proven = RankedCommit(
        commit,
        repository.subject(commit),
        reasons=("adds a test that shows this crash before it, and none with it",),
        confident=True,
        probability=1.0,
        pull_request=repository.pull_request_of(commit),
        proven=True,
    )
    return replace(findings, related=(proven,))
