"""What the runs showed: the table of revisions, and the error that explains a row."""

from bot.comment.phrases import outcome_phrase, revision_name, sentence
from bot.comment.quoting import fence, plain, prose
from bot.model.case import Project
from bot.model.findings import Findings, Row
from bot.model.outcome import Result
from bot.model.revision import Revision

_ROWS_SHOWN_IN_FULL = 10
_MAX_ROWS = 20
_MAX_ERROR_CHARACTERS = 1200
_MAX_LOG_CHARACTERS = 3000


def table_rows(findings: Findings, project: Project) -> list[tuple[str, str]]:
    """List the revisions that carry the verdict, each with its result. Of a bisection, only the ends are shown."""
    reported = findings.reported
    if reported is None or (not reported.outcome.runs and len(findings.probed) <= 1):
        return []
    rows = list(findings.probed or filter(None, [reported, findings.newest]))
    is_brief = len(rows) > _ROWS_SHOWN_IN_FULL or any((findings.cause, findings.fix, findings.since))
    telling = _telling_revisions(findings)

    def is_shown(row: Row) -> bool:
        if row.revision in telling or row.revision.id in findings.asked:
            return True
        return row.outcome.runs > 0 and (not is_brief or row.revision.id == rows[-1].revision.id)

    shown = list(filter(is_shown, rows))[:_MAX_ROWS]
    return [(_revision_cell(row, findings, project), outcome_phrase(row.outcome)) for row in shown]


def error_blocks(findings: Findings, project: Project) -> list[str]:
    """Quote why the reported revision gave no verdict, or else the error that the newest one ends with."""
    ends = filter(None, (findings.reported, findings.newest))
    row = next((row for row in ends if row.outcome.detail), None)
    if row is None or (row is findings.reported and findings.obstacles):
        return []
    name = revision_name(row.revision, project)
    if row.outcome.result is Result.FAILS:
        return [f"On {name} it ends with:", fence(row.outcome.detail, limit=_MAX_ERROR_CHARACTERS)]
    summary, _, log = row.outcome.detail.partition("\n")
    if log:
        summary = summary.removesuffix(":") + ":"
    lead = sentence(prose(summary))
    if row is not findings.reported:
        lead = f"On {name}: {lead}"
    return [lead, fence(log, limit=_MAX_LOG_CHARACTERS)] if log else [lead]


def _telling_revisions(findings: Findings) -> set[Revision]:
    oldest_crash = next((row for row in findings.probed if row.outcome.result is Result.SAME_CRASH), None)
    rows = (oldest_crash, findings.reported, findings.newest, findings.first_pass)
    revisions = {row.revision for row in rows if row}
    for boundary in filter(None, (findings.cause, findings.since, findings.fix)):
        revisions |= {boundary.before, boundary.after}
    return revisions


def _revision_cell(row: Row, findings: Findings, project: Project) -> str:
    assert findings.reported
    revision, reported = row.revision, findings.reported.revision
    marks = []
    if revision == reported:
        marks.append("reported" if reported.exact else "stand-in")
    if _is_newest(row, findings):
        marks.append("newest")
    if revision.yanked:
        marks.append("yanked")
    if revision.variant:
        marks.append(plain(revision.variant))
    if revision.python and (revision == reported or revision.python != reported.python):
        marks.append(f"Python {plain(revision.python)}")
    name = revision_name(revision, project)
    return f"{name} ({', '.join(marks)})" if marks else name


def _is_newest(row: Row, findings: Findings) -> bool:
    """The findings' newest is the newest for the reporter's Python, which can have a newer release after it."""
    if findings.newest is None:
        return False
    last = findings.probed[-1] if findings.probed else row
    if last.outcome.inconclusive and last.revision.python != findings.newest.revision.python:
        return row is last
    return row.revision == findings.newest.revision
