"""Decides which variants of a revision are worth building in a search for the reported crash."""

import re

from bot.investigate.commands import failed_to_compile
from bot.investigate.search import Trial
from bot.model.crash import Crash
from bot.model.revision import Revision
from bot.triage.inspection import has_only_ubsan, variant_like_the_reporters
from bot.triage.investigation import Investigation

# It only crashes in a release build.
_OPTIMISED = re.compile(r"(?i)\brelease (?:build|mode)|RelWithDebInfo|BUILD_TYPE=Release|NDEBUG|(?<![\w-])-O[23s]\b")


def in_order(investigation: Investigation, revision: Revision) -> list[str | None]:
    """List a revision's variants, the one that is most like the reporter's first. None stands for the plain build."""
    if not investigation.catalog.builder_of(revision).compiles:
        return [None]
    variants = investigation.case.project.config.variants
    reporters = variant_like_the_reporters(investigation.probe.judge.reported, variants)
    # UBSan finds something in most programs, and a report that it didn't print is not about that.
    others = [name for name in variants if not has_only_ubsan(name, variants[name])]
    return list(dict.fromkeys([reporters, None, *others]))


def may_get_further(investigation: Investigation, trial: Trial, variant: str | None) -> bool:
    """Tell whether a variant is worth its build, given what a candidate did in another."""
    config = investigation.case.project.config
    settings = " ".join(config.variants.get(variant or "", {}).values())
    if failed_to_compile(trial.repro, trial.outcome, config):
        return "features" in settings
    if "-DNDEBUG" in settings:
        return _may_need_a_release_build(trial, investigation.probe.judge.reported, investigation.case.report.text)
    return trial.outcome.result.is_clean


def _may_need_a_release_build(trial: Trial, reported: Crash, thread: str) -> bool:
    """Tell whether an assertion that the reporter's build lacks came first, or the thread blames the optimiser."""
    seen = trial.outcome.crash
    if seen is None:
        return trial.outcome.result.is_clean and bool(_OPTIMISED.search(thread))
    return seen.kind == "assertion" and reported.kind != "assertion"
