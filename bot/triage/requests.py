"""The investigations that a maintainer asks for.

Each starts by running the reported revision again: earlier findings may come from an editable comment, so they
are shown, but nothing that runs is taken from them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bot.builds.locate import named
from bot.builds.sources.pypi_index import forget_listings
from bot.investigate.reproduce import measure
from bot.investigate.verify import verify
from bot.model.case import Case
from bot.model.findings import Findings, Row, VariantCheck, Verdict, Verification
from bot.model.outcome import Result
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from bot.triage.bisection import Bisection
from bot.triage.investigation import Investigation, open_investigation
from bot.triage.needs import wanted_from_reporter
from bot.triage.reduction import reduce_in
from config.errors import InputError
from config.loading import CONFIG_PATH


def run_at(case: Case, findings: Findings, revisions: Sequence[str]) -> Findings:
    with _runnable(case, findings) as session:
        chosen = [_named(session, name) for name in revisions]
        try:
            session.run_reported()
        except UnavailableError:  # the first one named is then all there is to go by
            first = session.catalog.with_python(chosen[0], case.report.python)
            row = Row(first, measure(session.bench, first, session.repro))
            note = f"The reporter's revision is not on offer. {first.short} is a stand-in."
            session.update(reported=row, probed=(row,), obstacles=(), notes=(note, *findings.notes))
        for name in revisions:
            row = session.settle(session.alike(_named(session, name)))
            session.update(asked=tuple(dict.fromkeys((*session.findings.asked, row.revision.id)))[-10:])
        return session.findings


def bisect_range(case: Case, findings: Findings, good: str | None, bad: str | None) -> Findings:
    """The direction follows from which end is older."""
    with _reproduced(case, findings) as session:
        bisection = Bisection(session, compile_=True)
        if not good and not bad:
            session.run_newest()
            bisection.both_ways()
            return session.findings
        crashing = session.alike(_named(session, bad)) if bad else session.reported.revision
        if (result := session.settle(crashing).outcome.result) is not Result.SAME_CRASH:
            raise InputError(f"{crashing.short} does not show this crash (its outcome is `{result}`)")
        clean = session.alike(_named(session, good)) if good else bisection.last_good(crashing)
        if not clean:
            return session.findings
        if not (result := session.settle(clean).outcome.result).is_clean:
            raise InputError(f"{clean.short} is not good (its outcome is `{result}`)")
        order = [row.revision for row in session.findings.probed]
        if order.index(clean) < order.index(crashing):
            bisection.between(clean, crashing, "cause")
        else:
            session.run_newest()
            bisection.between(crashing, clean, "fix")
        return session.findings


def reduce_repro(case: Case, findings: Findings) -> Findings:
    with _reproduced(case, findings) as session:
        session.update(reduced=reduce_in(session))
        return session.findings


def verify_head(case: Case, head: str, *, target: str | None = None, pull_request: int | None = None) -> Verification:
    with _runnable(case, Findings(case.report.crash)) as session:
        catalog, repository = session.catalog, session.catalog.repository
        builder = next((builder for builder in catalog.builders if builder.compiles), None)
        if not builder:
            raise InputError(f"verifying builds from source: add `builds: [{{source: COMMAND}}]` to `{CONFIG_PATH}`")
        if not repository:
            raise InputError("verifying needs a clone: give --git DIR")
        commit = repository.commit(head)
        base = repository.merge_base(repository.commit(target) if target else repository.head(), commit)
        if base == commit:  # already merged: it is held against the revision before it
            base = repository.resolve(f"{commit}^")
        if not base:
            raise InputError(f"{commit[:10]} shares no earlier commit with the target branch")
        merged = repository.is_ancestor(commit, repository.head())
        proposed = replace(catalog.commit(builder, commit), base=None if merged else base)
        kind, variants = session.bench.judge.reported.kind, list(case.project.config.variants)
        checks = verify(session.bench, catalog.commit(builder, base), proposed, session.repro, kind, variants)
        results = tuple(VariantCheck(variant or "default", before, after) for variant, before, after in checks)
    return Verification(commit, base, results, pull_request)


def recheck(case: Case, findings: Findings, holding: str | None = None, *, at_tip: bool = False) -> Findings:
    """`at_tip` passes over the commit that stands for the newest all day, as a new release must."""
    forget_listings(case.project.cache)
    with _reproduced(case, findings) as session:
        if not holding:
            session.run_newest(shared=not at_tip)
        elif revision := _build_holding(session, holding):
            session.update(newest=session.settle(session.alike(revision)))
        else:
            return findings
        if not session.findings.gone:
            session.update(fix=None, fix_release=None)
        elif session.findings.newest and not findings.fix:
            Bisection(session, compile_=False).between(
                session.reported.revision, session.findings.newest.revision, "fix"
            )
        return session.findings


def _build_holding(session: Investigation, commit: str) -> Revision | None:
    catalog, repository = session.catalog, session.catalog.repository
    if not repository or not repository.is_reachable(commit):
        return None
    for newest in catalog.newest(session.reported.revision, shared=False):
        built = catalog.commit_of(newest)
        if not built or not repository.is_ancestor(commit, built):
            break
        if session.settle(session.alike(newest)).outcome.runs:
            return newest
    # A build made another way counts only if it shows the crash just before the commit.
    builder, parent = next((each for each in catalog.builders if each.compiles), None), repository.resolve(f"{commit}^")
    if builder and parent and session.settle(session.alike(catalog.commit(builder, parent))).outcome.crashes:
        return catalog.commit(builder, repository.commit(commit))
    return None


def _named(session: Investigation, name: str) -> Revision:
    reported = session.findings.reported
    revision = named(session.catalog, name, reported.revision if reported else None)
    if not revision:
        raise InputError(
            f"there is no build of `{name[:80]}`: it is no release, and no commit that the config can build"
        )
    return revision


@contextmanager
def _runnable(case: Case, findings: Findings) -> Iterator[Investigation]:
    with open_investigation(case, findings) as session:
        if wanted := wanted_from_reporter(case.report, session.repro):
            raise InputError(f"there is nothing to run yet: the thread lacks {' and '.join(wanted)}")
        try:
            yield session
        except UnavailableError as error:
            raise InputError(str(error).partition("\n")[0]) from None


@contextmanager
def _reproduced(case: Case, findings: Findings) -> Iterator[Investigation]:
    with _runnable(case, findings) as session:
        row = session.run_reported()
        if session.findings.verdict is not Verdict.REPRODUCED:
            raise InputError(
                f"the repro does not show the crash on {row.revision.short} (its outcome is `{row.outcome.result}`)"
            )
        yield session
