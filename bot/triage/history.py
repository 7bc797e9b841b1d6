"""Adds what history says to the findings: the crash's site, likely fixes and suspects."""

import logging
from dataclasses import replace
from datetime import date

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.history.commit_range import start_of
from bot.history.fixes import likely_fixes
from bot.history.suspects import suspects
from bot.model.case import Case
from bot.model.findings import Findings, Verdict
from bot.model.revision import Revision


def add_history(case: Case, findings: Findings) -> Findings:
    """A damaged clone costs the guesses, not the verdict."""
    try:
        return _with_history(case, findings)
    except GitError as error:
        logging.getLogger(__name__).warning("could not read the history: %s", error)
        note = "I could not read the repository's history, so I name no likely fix."
        return replace(findings, notes=tuple(dict.fromkeys((*findings.notes, note))))


def _with_history(case: Case, findings: Findings) -> Findings:
    project, crash = case.project, findings.located
    if not project.git or not crash:
        return findings
    case.watcher.step("Reading the history")
    repository, tags = Repository(project.git), Tags(project)

    def commit_of(revision: Revision) -> str | None:
        return repository.resolve(revision.id) if revision.is_commit else tags.commit_of(revision.id)

    reported = start_of(repository, None, case.report, project.config)
    ran = commit_of(findings.reported.revision) if findings.reported and findings.observed else None
    start = reported or ran or (repository.commit_at(case.day) if case.day else None)
    since: str | date | None = reported or ran or case.day
    within = None
    if findings.fix and (old := commit_of(findings.fix.before)) and (new := commit_of(findings.fix.after)):
        since, within = old, (old, new)
    elif findings.newest and findings.verdict is Verdict.REPRODUCED and findings.newest.outcome.crashes:
        since = commit_of(findings.newest.revision) or findings.newest.revision.day or since  # nothing before fixed it
    related = likely_fixes(
        project, case.report, since=since, crash=findings.observed, number=case.number, within=within
    )

    is_new = not findings.gone and not any(candidate.confident for candidate in related)
    explained = findings.cause and findings.cause.after.is_commit and not findings.cause.hidden
    last_good = commit_of(findings.cause.before) if findings.cause else None
    first_bad = (commit_of(findings.cause.after) if findings.cause else None) or start
    guesses = suspects(project, crash, at=first_bad, after=last_good) if first_bad and is_new and not explained else ()

    file = crash.top_frame.file if crash.top_frame else None
    site = repository.find_path(start, file) if start and file else None
    return replace(findings, related=related, suspects=guesses, site=site, site_commit=start if site else None)
