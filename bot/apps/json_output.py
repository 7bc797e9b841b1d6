"""Findings as the JSON objects that `--json` prints."""

from typing import Any

from bot.comment.labels import labels_for
from bot.comment.render import render
from bot.model.case import Case
from bot.model.commits import RankedCommit
from bot.model.findings import Findings, Row, Verification
from bot.model.outcome import Attempt
from bot.model.repro import Repro
from bot.model.revision import Boundary
from bot.report.export import report_json

Json = dict[str, Any]


def triage_json(case: Case, findings: Findings, source: str) -> Json:
    """Describe a triage. What it did not find is null."""
    reported = None
    if findings.reported:
        reported = _row_json(findings.reported) | {"exact": findings.reported.revision.exact}
    return {
        "report": {"source": source} | report_json(case.report),
        "verdict": findings.verdict,
        "repro": _judged_json(findings),
        "reported": reported,
        "newest": _row_json(findings.newest) if findings.newest else None,
        "cause": _boundary_json(findings.cause, "last_good", "first_bad"),
        "since": _boundary_json(findings.since, "last_refused", "first_bad"),
        "fix": _boundary_json(findings.fix, "last_bad", "first_good"),
        "builds": findings.builds,
        "probed": [_row_json(row) for row in findings.probed],
        "attempts": [_attempt_json(attempt) for attempt in findings.attempts],
        "related": [_commit_json(commit) for commit in findings.related],
        "labels": [label.name for label in labels_for(findings, case.project.config)],
        "comment": render(findings, case.project, case.number),
    }


def repro_json(repro: Repro) -> Json:
    """Describe a repro's files and its command."""
    return {"files": [{"name": file.name, "content": file.content} for file in repro.files], "command": repro.command}


def verification_json(verification: Verification) -> Json:
    """Describe the check of a proposed fix."""
    results = [
        {"variant": each.variant, "base": each.base.result, "head": each.head.result} for each in verification.results
    ]
    return {"fixes": verification.fixes, "results": results, "base": verification.base, "head": verification.head}


def _judged_json(findings: Findings) -> Json | None:
    if findings.reported is None or not findings.reported.outcome.runs:
        return None
    outcome = findings.reported.outcome
    as_it_ran = {"command": outcome.command, "repairs": list(outcome.repairs), "origin": findings.repro.origin}
    return repro_json(findings.repro) | as_it_ran


def _row_json(row: Row) -> Json:
    revision, outcome = row.revision, row.outcome
    return {
        "revision": revision.id,
        "outcome": outcome.result,
        "runs": outcome.runs,
        "crashes": outcome.crashes,
        "python": revision.python,
        "variant": revision.variant,
        "judged": outcome.runs > 0 and not outcome.inconclusive,
    }


def _boundary_json(boundary: Boundary | None, before: str, after: str) -> Json | None:
    if boundary is None:
        return None
    return {before: boundary.before.id, after: boundary.after.id}


def _attempt_json(attempt: Attempt) -> Json:
    return {"revision": attempt.revision.id, "command": attempt.command, "outcome": attempt.outcome, "log": attempt.log}


def _commit_json(commit: RankedCommit) -> Json:
    return {"commit": commit.commit, "reasons": commit.reasons, "confident": commit.confident, "proven": commit.proven}
