"""The comment's first sentence, and the one-line replies."""

from bot.comment.phrases import (
    commit_link,
    crash_phrase,
    kind_name,
    listed,
    outcome_phrase,
    revision_name,
    sentence,
    site_link,
)
from bot.comment.quoting import plain
from bot.model.case import Project
from bot.model.findings import Findings, VariantCheck, Verdict, Verification
from bot.model.outcome import Result


def headline(findings: Findings, project: Project) -> str:
    if not findings.located:
        return "**This does not look like a crash report.**"
    where = crash_phrase(findings.located, site_link(findings, project))
    if findings.reported and not findings.observed:  # so that it doesn't read as something that we saw
        seen = findings.reported.outcome.crash
        where = f"reported: {where}" + (f". Seen: {crash_phrase(seen)}" if seen else "")
    return f"**{_verdict(findings, project)}.** {sentence(where)}"


def verification_line(verification: Verification, project: Project) -> str:
    subject = commit_link(verification.head, project)
    if verification.pull_request:
        subject = f"#{verification.pull_request} at {subject}"
    crash = f"the crash of #{verification.issue}" if verification.issue else "the crash"
    base, checks = commit_link(verification.base, project), verification.results
    shown = [check for check in checks if check.base.result is Result.SAME_CRASH]
    if not shown:
        outcome = outcome_phrase(checks[0].base) if checks else "not run"
        return (
            f"**Not verified:** the merge base {base} does not show {crash} ({outcome}), so {subject} can't be judged."
        )
    faults = listed([_fault(check, len(checks) > 1) for check in checks if not check.head.result.is_clean])
    if verification.fixes:
        ending = (
            " It now ends with an ordinary error." if any(check.head.result is Result.FAILS for check in shown) else ""
        )
        builds = f", in all {len(checks)} variants" if len(checks) > 1 else ""
        return f"**Verified:** {subject} stops {crash}, which its merge base {base} shows{builds}.{ending}"
    if any(check.head.result.is_clean for check in shown) and all(
        check.head.result is not Result.SAME_CRASH for check in checks
    ):
        return f"**Not a full fix:** {subject} stops {crash}, but {faults}."
    return f"**Not verified:** {subject} {faults}."


def _fault(check: VariantCheck, name_variant: bool) -> str:
    head = check.head
    if head.result is Result.SAME_CRASH:
        fault = "still crashes"
    elif head.crash:
        fault = "leaks" if head.crash.kind == "leak" else f"crashes another way ({kind_name(head.crash)})"
    elif head.result is Result.UNAVAILABLE:
        fault = "can't run the repro" if head.runs else "does not build"
    else:
        fault = f"is {outcome_phrase(head)}"
    return fault + (f" under {plain(check.variant)}" if name_variant and check.variant != "default" else "")


def _verdict(findings: Findings, project: Project) -> str:
    if not findings.reported:
        if findings.wanted:
            return "I need more to run this"
        return "Working on it" if findings.progress else "Could not run this"
    revision, outcome = findings.reported.revision, findings.reported.outcome
    on = revision_name(revision, project) + ("" if revision.exact or not outcome.runs else ", a stand-in")
    if not findings.observed and findings.newest and findings.newest.outcome.result is Result.SAME_CRASH:
        return f"It crashes on {revision_name(findings.newest.revision, project)}, though I didn't see that on {on}"
    match findings.verdict:
        case Verdict.REPRODUCED:
            return _reproduced(findings, project, on)
        case Verdict.DIFFERENT_CRASH:
            return f"The repro crashes on {on}, but not as reported"
        case Verdict.NOT_REPRODUCED if outcome.inconclusive:
            return f"Could not judge this on {on}: {plain(outcome.inconclusive)}"
        case Verdict.NOT_REPRODUCED:
            return f"Not reproduced on {on}"
    if outcome.result is Result.FAILS:
        return f"Could not run this as far as the crash on {on}"
    return f"Could not run this on {on}"


def _reproduced(findings: Findings, project: Project, on: str) -> str:
    assert findings.reported
    start = "Reproduced" if findings.reported.revision.exact else f"Reproduced on {on}"
    newest, passing, unconfirmed = findings.newest, findings.first_pass, not findings.reported.outcome.compared
    if findings.fixed and passing:
        name = revision_name(passing.revision, project) + (" (yanked)" if passing.revision.yanked else "")
        if findings.crash and findings.observed and findings.observed.kind != findings.crash.kind and unconfirmed:
            return f"Crashes on {on}{'' if findings.reported.revision.exact else ','} and passes on {name}"
        if findings.fix and not findings.fix.hidden and findings.fix.after == passing.revision:
            return f"{start}, and already fixed {'by' if passing.revision.is_commit else 'in'} {name}"
        return f"{start}, and fixed since: it passes on {name}"
    if newest and findings.gone:
        return f"{start}; it no longer crashes on {revision_name(newest.revision, project)}"
    if newest and newest.outcome.result is Result.SAME_CRASH:
        if newest.revision.id == findings.reported.revision.id:
            return f"Reproduced on {on}, the newest {'commit' if newest.revision.is_commit else 'release'}"
        return f"{start}, and it still crashes on {revision_name(newest.revision, project)}"
    return f"Reproduced on {on}"
