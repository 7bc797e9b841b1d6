"""Proves a likely fix by its own test: that test shows the reported crash before the commit, and none with it."""

from dataclasses import replace

from bot.git.repository import Repository
from bot.model.commits import RankedCommit
from bot.model.findings import Findings
from bot.triage.bisection import Bisection
from bot.triage.investigation import Investigation
from bot.triage.repository_tests import changes_more_than_tests


def prove_fix(investigation: Investigation, *, may_compile: bool) -> None:
    """If the repro is a test that a later commit adds, run it on both sides of that commit."""
    test, catalog = investigation.repro.source, investigation.catalog
    if test is None or catalog.repository is None:
        return
    if test.added_by is None or test.pull_request:  # no merged commit came with this test
        return
    bisection = Bisection(investigation, may_compile=may_compile)
    builder = catalog.builder_of(investigation.reported.revision)
    if builder.takes_commits:
        parent = catalog.repository.commit(f"{test.added_by}^")
        bisection.between(catalog.commit(builder, parent), catalog.commit(builder, test.added_by), "fix")
    else:
        bisection.find_fix()
    if _fix_holds(investigation, catalog.repository, test.added_by):
        investigation.publish(_with_proof(investigation.findings, catalog.repository, test.added_by))


def _fix_holds(investigation: Investigation, repository: Repository, commit: str) -> bool:
    """Tell whether the crash ends at this commit, or between two neighbouring releases of which only one holds it."""
    fix = investigation.findings.fix
    if fix is None or fix.hidden:
        return False
    if fix.is_one_commit:
        return fix.after.id == commit
    before, after = investigation.catalog.commit_of(fix.before), investigation.catalog.commit_of(fix.after)
    if before is None or after is None or not changes_more_than_tests(investigation, commit):
        return False
    return repository.is_ancestor(commit, after) and not repository.is_ancestor(commit, before)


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
