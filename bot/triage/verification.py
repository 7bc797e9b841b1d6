"""Checks a proposed fix against its merge base, in every variant."""

from dataclasses import replace

from bot.investigate.gates import Doubt
from bot.investigate.reproduce import measure, runs_to_settle
from bot.investigate.search import Trial, most_telling
from bot.model.findings import Row, VariantCheck, Verification
from bot.model.outcome import Outcome, Result
from bot.model.problems import UnavailableError
from bot.model.revision import SHORT_HASH_LENGTH, Boundary, Revision
from bot.triage.advice import wanted_from_reporter
from bot.triage.doubts import doubted
from bot.triage.fix_evidence import addresses_crash
from bot.triage.investigation import Investigation
from bot.triage.reproduction import Reproduction
from config.errors import InputError
from config.loading import CONFIG_PATH


def verify(investigation: Investigation, head: str, target: str | None) -> Verification:
    """Find the crash on the merge base of `head` and `target`, and run the same repro on `head`."""
    change = _change_to_check(investigation, head, target)
    trial = _search_the_base(investigation, change)
    variants = [None, *investigation.case.project.config.variants]
    checks = tuple(_check(investigation, change, trial, variant) for variant in variants)
    for check in checks:
        for outcome in (check.base, check.head):
            if outcome.problem and outcome.problem.is_ours:
                raise UnavailableError(outcome.detail, outcome.problem.kind, outcome.problem.subject)
    return Verification(change.after.id, change.before.id, checks)


def _change_to_check(investigation: Investigation, head: str, target: str | None) -> Boundary:
    catalog, repository = investigation.catalog, investigation.catalog.repository
    builder = next((builder for builder in catalog.builders if builder.compiles), None)
    if builder is None:
        raise InputError(f"verifying builds from source: add `builds: [{{source: COMMAND}}]` to `{CONFIG_PATH}`")
    if repository is None:
        raise InputError("verifying needs a clone of the repository")
    commit = repository.commit(head)
    base = repository.merge_base(repository.commit(target) if target else repository.head(), commit)
    if base == commit:  # it is already merged, so it is held against the revision before it
        base = repository.resolve(f"{commit}^")
    if base is None:
        raise InputError(f"{commit[:SHORT_HASH_LENGTH]} shares no earlier commit with the target branch")
    proposed = catalog.commit(builder, commit)
    if not repository.is_ancestor(commit, repository.head()):
        proposed = replace(proposed, base=base)  # which has it built offline, and kept from all caches
    return Boundary(catalog.commit(builder, base), proposed)


def _search_the_base(investigation: Investigation, change: Boundary) -> Trial:
    report = investigation.case.report
    reproduction = Reproduction(investigation)
    if report.offers_something:
        reproduction.search(change.before, reproduction.threads_candidates(change.before))
    reproduction.search_beyond_the_thread(change.before, may_build=True, head=change.after.id)
    if not reproduction.found and (report.missing or not reproduction.trials):
        lacking = " and ".join(wanted_from_reporter(report, investigation.repro))
        raise InputError(f"there is nothing to run yet: the thread lacks {lacking}")
    best = most_telling(reproduction.trials)[0]
    if best.reproduces:
        investigation.probe.judge = replace(investigation.probe.judge, observed=best.outcome.crash)
    return best


def _check(investigation: Investigation, change: Boundary, trial: Trial, variant: str | None) -> VariantCheck:
    base, head = replace(change.before, variant=variant), replace(change.after, variant=variant)
    before = trial.outcome
    if base != trial.revision and trial.outcome.runs:
        before = measure(investigation.probe, base, trial.repro)
    if not trial.reproduces and not trial.outcome.runs:
        return VariantCheck(variant or "default", before, Outcome(Result.UNAVAILABLE))
    rate = before if before.result is Result.SAME_CRASH else trial.outcome
    after = investigation.probe(head, trial.repro, runs_to_settle(rate))
    if before.result is Result.SAME_CRASH and after.result.is_clean:
        after = doubted(after, _doubt_about(investigation, change, Row(base, before), Row(head, after), trial))
    return VariantCheck(variant or "default", before, after)


def _doubt_about(investigation: Investigation, change: Boundary, base: Row, head: Row, trial: Trial) -> str | None:
    if doubt := investigation.doubts.about_another_build(base, head.revision, trial.repro):
        return doubt
    if head.outcome.result is Result.PASSES or _adds_the_repro(change.after, trial):
        return None
    assert investigation.catalog.repository
    if addresses_crash(investigation.catalog.repository, change, base.outcome.crash, investigation.case.number):
        return None
    return Doubt.UNRELATED_ERROR


def _adds_the_repro(head: Revision, trial: Trial) -> bool:
    return trial.repro.source is not None and trial.repro.source.added_by == head.id
