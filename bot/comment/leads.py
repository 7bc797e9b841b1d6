"""Where to look next: the cause, the fix, guesses at either, and duplicates."""

import re

from bot.comment.phrases import commit_link, revision_name
from bot.comment.quoting import code, plain, prose
from bot.model.case import Project
from bot.model.commits import RankedCommit
from bot.model.findings import Duplicate, Findings
from bot.model.outcome import Result
from bot.model.revision import Boundary

_SHOWN = 3


def leads(findings: Findings, project: Project) -> list[str]:
    lines = []
    if findings.cause:
        lines.append(f"**Introduced** {_boundary(findings.cause, project)}")
    if findings.fix and findings.gone and (findings.fix.after.is_commit or findings.fix.hidden or not findings.fixed):
        lines.append(f"**Crash stopped** {_boundary(findings.fix, project)}{_released(findings)}")
    if not (findings.fix and findings.fix.after.is_commit and not findings.fix.hidden):
        lines += [f"**Likely fix:** {_candidate(each, project)}" for each in _confident(findings.related)]
        move = next((each for each in findings.related if each.submodule), None)
        if move and not _confident(findings.related):
            link = f"{commit_link(move.commit, project)} {_subject(move.subject, None)}{_upstream(move, project)}"
            lines.append(f"**The crash lies in the submodule** {code(move.submodule or '')}, since moved by {link}")
    lines += [
        f"**Open pull request:** #{each.number} {plain(each.title, 100)}. It {prose(each.reason)}."
        for each in findings.open_pull_requests[:_SHOWN]
    ]
    if findings.duplicate_of:
        lines.append(f"**Duplicate of** #{findings.duplicate_of}, as a maintainer marked it.")
    elif findings.duplicates:
        lines.append(f"**Same signature as** {_duplicates(findings.duplicates, project)}")
    else:
        lines += [f"**A guess at the cause:** {_candidate(each, project)}" for each in _confident(findings.suspects)]
    return lines


def _confident(candidates: tuple[RankedCommit, ...]) -> list[RankedCommit]:
    return [candidate for candidate in candidates if candidate.confident][:_SHOWN]


def _boundary(boundary: Boundary, project: Project) -> str:
    before, after = revision_name(boundary.before, project), revision_name(boundary.after, project)
    if boundary.hidden or boundary.before.is_commit != boundary.after.is_commit:
        unjudged = f" I could not judge the {boundary.hidden} between them." if boundary.hidden else ""
        return f"after {before}, and by {after}.{unjudged}"
    if boundary.after.is_commit:
        return f"by {after} {_subject(boundary.subject or '', boundary.pull_request)}"
    return f"in {after}, after {before}."


def _released(findings: Findings) -> str:
    assert findings.fix
    if not findings.fix.after.is_commit:
        return ""
    if findings.fix_release:
        return f" It is in {plain(findings.fix_release)}."
    later = [row for row in findings.probed if not row.revision.is_commit and row.outcome.result is Result.PASSES]
    return "" if later else " No release tag holds it yet."


def _subject(subject: str, pull_request: int | None) -> str:
    title = plain(re.sub(r"\s*\(#\d+\)\s*$", "", subject).rstrip("."), 120)
    return f"{title} (#{pull_request})." if pull_request else f"{title}."


def _candidate(candidate: RankedCommit, project: Project) -> str:
    text = f"{commit_link(candidate.commit, project)} {_subject(candidate.subject, candidate.pull_request)}"
    if candidate.reasons:
        text += f" It {'; it '.join(prose(reason, 200) for reason in candidate.reasons[:3])}."
    if candidate.reverted_by:
        again = f", and landed again as {commit_link(candidate.relanded_by, project)}" if candidate.relanded_by else ""
        text += f" It was reverted by {commit_link(candidate.reverted_by, project)}{again}."
    return text + _upstream(candidate, project)


def _upstream(candidate: RankedCommit, project: Project) -> str:
    linkable = candidate.upstream and re.fullmatch(r"[\w./-]+", candidate.upstream)
    return f" [Upstream changes]({project.host}/{candidate.upstream})." if linkable else ""


def _duplicates(duplicates: tuple[Duplicate, ...], project: Project) -> str:
    text = ", ".join(f"#{each.number} ({'open' if each.is_open else 'closed'})" for each in duplicates[:5])
    text += f" and {len(duplicates) - 5} more." if len(duplicates) > 5 else "."
    if returned := next((each for each in duplicates if each.regression and each.fixed_by), None):
        fix = commit_link(returned.fixed_by or "", project)
        text += f" This revision holds {fix}, which closed #{returned.number}, so it is a regression."
    return text
