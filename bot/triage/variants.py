"""Decides which variants of a revision are worth building in a search for the reported crash."""

import re
from collections.abc import Sequence

from bot.investigate.commands import failed_to_compile
from bot.investigate.search import Trial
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


def hopeful_trials(investigation: Investigation, trials: Sequence[Trial], variant: str | None) -> list[Trial]:
    """List the trials whose candidate may get further in a variant. With none, the variant is not worth its build."""
    config, reported = investigation.case.project.config, investigation.probe.judge.reported
    settings = " ".join(config.variants.get(variant or "", {}).values())
    is_a_release_build = "-DNDEBUG" in settings
    blames_the_optimiser = is_a_release_build and bool(_OPTIMISED.search(investigation.case.report.text))

    def may_get_further(trial: Trial) -> bool:
        outcome = trial.outcome
        if failed_to_compile(trial.repro, outcome, config):
            return "features" in settings
        if not is_a_release_build:
            return outcome.result.is_clean
        if outcome.crash is None:
            return outcome.result.is_clean and blames_the_optimiser
        # An assertion that the reporter's build lacks may have come first.
        return outcome.crash.kind == "assertion" and reported.kind != "assertion"

    return list(filter(may_get_further, trials))
