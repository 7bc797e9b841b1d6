"""Findings as the JSON objects that `--json` prints."""

from typing import Any

from bot.comment.labels import labels_for
from bot.comment.render import render
from bot.model.case import Case
from bot.model.findings import Findings, Row, Verification
from bot.model.repro import Repro
from bot.report.export import report_json


def triage_json(case: Case, findings: Findings, source: str) -> dict[str, Any]:
    reported, cause, fix = findings.reported, findings.cause, findings.fix
    return {
        "report": {"source": source} | report_json(case.report),
        "verdict": findings.verdict,
        "reported": reported and _row(reported) | {"exact": reported.revision.exact},
        "newest": findings.newest and _row(findings.newest),
        "cause": cause and {"last_good": cause.before.id, "first_bad": cause.after.id},
        "fix": fix and {"last_bad": fix.before.id, "first_good": fix.after.id},
        "builds": findings.builds,
        "probed": [_row(row) for row in findings.probed],
        "related": [
            {"commit": each.commit, "reasons": each.reasons, "confident": each.confident} for each in findings.related
        ],
        "labels": [label.name for label in labels_for(findings, case.project.config)],
        "comment": render(findings, case.project, case.number),
    }


def repro_json(repro: Repro) -> dict[str, Any]:
    return {"files": [{"name": file.name, "content": file.content} for file in repro.files], "command": repro.command}


def verification_json(verification: Verification) -> dict[str, Any]:
    results = [
        {"variant": each.variant, "base": each.base.result, "head": each.head.result} for each in verification.results
    ]
    return {"fixes": verification.fixes, "results": results, "base": verification.base, "head": verification.head}


def _row(row: Row) -> dict[str, Any]:
    revision, outcome = row.revision, row.outcome
    return {
        "revision": revision.id,
        "outcome": outcome.result,
        "runs": outcome.runs,
        "crashes": outcome.crashes,
        "python": revision.python,
        "judged": bool(outcome.runs) and not outcome.inconclusive,
    }
