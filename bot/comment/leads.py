"""Where to look next: the cause, the fix, likely fixes, open pull requests and duplicates."""

import re

from bot.comment.phrases import commit_link, revision_name
from bot.comment.quoting import code, plain, prose
from bot.model.case import Project
from bot.model.commits import RankedCommit
from bot.model.findings import Duplicate, Findings
from bot.model.outcome import Result
from bot.model.revision import Boundary

_LEADS_SHOWN = 3  # of each kind
_REASONS_SHOWN = 3
_DUPLICATES_SHOWN = 5
_MAX_TITLE_CHARACTERS = 120
_MAX_REASON_CHARACTERS = 200
# Keep iterators valid (#431)
_PULL_REQUEST_SUFFIX = re.compile(r"\(#\d+\)$")
# example/hash/compare/a1...b2
_SAFE_PATH = re.compile(r"[\w./-]+")


def leads(findings: Findings, project: Project) -> list[str]:
    """List what the runs and the history point to, one line for each."""
    lines = []
    if findings.repro_source and findings.observed:
        lines.append(f"**The repro** is {prose(findings.repro_source)}.")
    lines += _cause(findings, project)
    lines += _fix(findings, project)
    for pull in findings.open_pull_requests[:_LEADS_SHOWN]:
        title = plain(pull.title, _MAX_TITLE_CHARACTERS)
        lines.append(f"**Open pull request:** #{pull.number} {title}. It {prose(pull.reason)}.")
    if findings.duplicate_of:
        lines.append(f"**Duplicate of** #{findings.duplicate_of}, as a maintainer marked it.")
    elif findings.duplicates:
        lines.append(f"**Same signature as** {_duplicates(findings.duplicates, project)}")
    return lines


def _cause(findings: Findings, project: Project) -> list[str]:
    if findings.cause:
        return [f"**Introduced** {_boundary(findings.cause, project)}"]
    if findings.since is None:
        return []
    line = f"**No older revision that I ran passes.** The crash was introduced {_boundary(findings.since, project)}"
    if before := findings.outcome_on(findings.since.before):
        error = before.detail.strip().partition("\n")[0]
        line += f" Before that, the repro is refused: {code(error)}"
    return [line]


def _fix(findings: Findings, project: Project) -> list[str]:
    fix = findings.fix
    proven = [f"**Proven fix:** {_commit(commit, project)}" for commit in findings.related if commit.proven]
    if fix and fix.is_one_commit and proven:
        return [proven[0] + _release_of_the_fix(findings)]
    lines = []
    if fix and findings.gone and not _is_in_the_headline(fix, findings):
        lines.append(f"**Crash stopped** {_boundary(fix, project)}{_release_of_the_fix(findings)}")
    if fix and fix.is_one_commit:
        return lines
    return lines + (proven or _likely_fixes(findings, project))


def _is_in_the_headline(fix: Boundary, findings: Findings) -> bool:
    """The headline already names a release that fixed the crash."""
    return findings.fixed and not fix.after.is_commit and not fix.hidden


def _likely_fixes(findings: Findings, project: Project) -> list[str]:
    confident = [commit for commit in findings.related if commit.confident]
    if confident:
        return [f"**Likely fix:** {_commit(commit, project)}" for commit in confident[:_LEADS_SHOWN]]
    for move in findings.related:
        if move.submodule:
            link = f"{commit_link(move.commit, project)} {_title(move.subject, None)}{_upstream(move, project)}"
            return [f"**The crash lies in the submodule** {code(move.submodule)}, since moved by {link}"]
    return []


def _boundary(boundary: Boundary, project: Project) -> str:
    before, after = revision_name(boundary.before, project), revision_name(boundary.after, project)
    if boundary.is_one_commit:
        return f"by {after} {_title(boundary.subject or '', boundary.pull_request)}"
    if boundary.hidden:
        return f"after {before}, and by {after}. I could not judge the {boundary.hidden} between them."
    if boundary.before.is_commit or boundary.after.is_commit:
        return f"after {before}, and by {after}."
    return f"in {after}, after {before}."


def _release_of_the_fix(findings: Findings) -> str:
    if findings.fix is None or not findings.fix.after.is_commit:
        return ""
    if findings.fix_release:
        return f" It is in {plain(findings.fix_release)}."
    releases = [row for row in findings.probed if not row.revision.is_commit]
    if any(row.outcome.result is Result.PASSES for row in releases):
        return ""
    return " No release tag holds it yet."


def _title(subject: str, pull_request: int | None) -> str:
    title = plain(_PULL_REQUEST_SUFFIX.sub("", subject.rstrip()).rstrip(". "), _MAX_TITLE_CHARACTERS)
    return f"{title} (#{pull_request})." if pull_request else f"{title}."


def _commit(commit: RankedCommit, project: Project) -> str:
    text = f"{commit_link(commit.commit, project)} {_title(commit.subject, commit.pull_request)}"
    if commit.reasons:
        reasons = [prose(reason, _MAX_REASON_CHARACTERS) for reason in commit.reasons[:_REASONS_SHOWN]]
        text += f" It {'; it '.join(reasons)}."
    if commit.reverted_by:
        text += f" It was reverted by {commit_link(commit.reverted_by, project)}"
        if commit.relanded_by:
            text += f", and landed again as {commit_link(commit.relanded_by, project)}"
        text += "."
    return text + _upstream(commit, project)


def _upstream(commit: RankedCommit, project: Project) -> str:
    if commit.upstream and _SAFE_PATH.fullmatch(commit.upstream):
        return f" [Upstream changes]({project.host}/{commit.upstream})."
    return ""


def _duplicates(duplicates: tuple[Duplicate, ...], project: Project) -> str:
    states = {True: "open", False: "closed"}
    text = ", ".join(f"#{each.number} ({states[each.is_open]})" for each in duplicates[:_DUPLICATES_SHOWN])
    if len(duplicates) > _DUPLICATES_SHOWN:
        text += f" and {len(duplicates) - _DUPLICATES_SHOWN} more"
    for duplicate in duplicates:
        if duplicate.regression and duplicate.fixed_by:
            fix = commit_link(duplicate.fixed_by, project)
            return f"{text}. This revision holds {fix}, which closed #{duplicate.number}, so it is a regression."
    return f"{text}."
