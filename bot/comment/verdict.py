"""The comment's first line: the verdict, and the crash that it is about."""

from bot.comment.phrases import crash_phrase, revision_name, sentence, site_link
from bot.comment.quoting import plain
from bot.model.case import Project
from bot.model.findings import Findings, Row, Verdict
from bot.model.outcome import Result
from bot.model.revision import Revision


def headline(findings: Findings, project: Project) -> str:
    """Word the verdict in bold, followed by the kind and the place of the crash."""
    if not findings.located:
        return "**This does not look like a crash report.**"
    crash = crash_phrase(findings.located, site_link(findings, project))
    if findings.reported and not findings.observed:
        crash = f"reported: {crash}"  # so that it doesn't read as something that we saw
        if seen := findings.reported.outcome.crash:
            crash += f". Seen: {crash_phrase(seen)}"
    return f"**{_verdict(findings, project)}.** {sentence(crash)}"


def _verdict(findings: Findings, project: Project) -> str:
    reported = findings.reported
    if reported is None:
        return _before_any_run(findings)
    name = revision_name(reported.revision, project)
    if reported.outcome.runs and not reported.revision.exact:
        name += ", a stand-in"
    if findings.verdict is Verdict.REPRODUCED:
        return _reproduced(findings, reported, name, project)
    if findings.newest and findings.newest.outcome.result is Result.SAME_CRASH:
        return f"It crashes on {revision_name(findings.newest.revision, project)}, though I didn't see that on {name}"
    return _not_reproduced(findings, reported, name)


def _before_any_run(findings: Findings) -> str:
    if findings.wanted:
        return "I need more to run this"
    return "Working on it" if findings.progress else "Could not run this"


def _not_reproduced(findings: Findings, reported: Row, name: str) -> str:
    outcome = reported.outcome
    if outcome.result is Result.DIFFERENT_CRASH:
        return f"The repro crashes on {name}, but not as reported"
    if findings.not_reproduced:
        return f"Not reproduced on {name}"
    if outcome.shows_a_pass:
        return f"The repro passes on {name}"
    if outcome.result is Result.PASSES:
        return f"Could not judge this on {name}: {plain(outcome.inconclusive or '')}"
    if outcome.result is Result.FAILS:
        return f"Could not run this as far as the crash on {name}"
    return f"Could not run this on {name}"


def _reproduced(findings: Findings, reported: Row, name: str, project: Project) -> str:
    start = "Reproduced" if reported.revision.exact else f"Reproduced on {name}"
    newest = findings.newest
    if findings.fixed:
        return _fixed(findings, start, _clause(name, reported), project)
    if newest and findings.no_longer_crashes:
        return f"{start}; it no longer crashes on {revision_name(newest.revision, project)}"
    if newest is None or newest.outcome.result is not Result.SAME_CRASH:
        return f"Reproduced on {name}"
    if newest.revision.id == reported.revision.id:
        return f"Reproduced on {name}, the newest {'commit' if newest.revision.is_commit else 'release'}"
    verdict = f"{start}, and it still crashes on {revision_name(newest.revision, project)}"
    if newest.revision.variant and newest.revision.variant != reported.revision.variant:
        verdict += f" under {plain(newest.revision.variant)}"
    return verdict


def _fixed(findings: Findings, start: str, reported_name: str, project: Project) -> str:
    if findings.mended_by:
        return f"{start}, and already fixed by {revision_name(findings.mended_by, project)}"
    assert findings.first_pass and findings.crash and findings.observed and findings.reported
    passing = findings.first_pass.revision
    name = _with_yanked(passing, project)
    if findings.observed.kind != findings.crash.kind and not findings.reported.outcome.compared:
        return f"Crashes on {reported_name} and passes on {name}"  # we can't say that it is the reported crash
    if findings.fix and not findings.fix.hidden and findings.fix.after.id == passing.id:
        return f"{start}, and already fixed {'by' if passing.is_commit else 'in'} {name}"
    return f"{start}, and fixed since: it passes on {name}"


def _clause(name: str, reported: Row) -> str:
    """Close the words "a stand-in" with a comma, for a sentence that goes on."""
    return name if reported.revision.exact else f"{name},"


def _with_yanked(revision: Revision, project: Project) -> str:
    name = revision_name(revision, project)
    return f"{name} (yanked)" if revision.yanked else name
