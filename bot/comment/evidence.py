"""What the runs showed: the table of revisions, the errors, and what was changed to get there."""

from bot.comment.phrases import kind_name, listed, outcome_phrase, revision_name, sentence
from bot.comment.quoting import fence, plain, prose
from bot.model.case import Project
from bot.model.findings import Findings, Row
from bot.model.outcome import Result

_MAX_ROWS = 10


def table(findings: Findings, project: Project) -> str:
    """The revisions that carry the verdict; of a bisection, only its ends."""
    reported, newest = findings.reported, findings.newest
    if not reported or not (reported.outcome.runs or len(findings.probed) > 1):
        return ""
    oldest_crash = next((row for row in findings.probed if row.outcome.result is Result.SAME_CRASH), None)
    leading = [row.revision for row in (oldest_crash, reported, newest, findings.first_pass) if row]
    leading += [
        end for boundary in (findings.cause, findings.fix) if boundary for end in (boundary.before, boundary.after)
    ]
    rows = list(findings.probed) or list(filter(None, [reported, newest]))
    brief = len(rows) > _MAX_ROWS or findings.cause or findings.fix

    def is_shown(row: Row) -> bool:
        telling = row.outcome.runs and (not brief or row is rows[-1])
        return bool(telling or row.revision in leading or row.revision.id in findings.asked)

    rows = list(filter(is_shown, rows))
    lines = [
        f"| {_revision_cell(row, findings, project)} | {outcome_phrase(row.outcome)} |" for row in rows[: 2 * _MAX_ROWS]
    ]
    return "\n".join(["| Revision | Result |", "|---|---|", *lines])


def errors(findings: Findings, project: Project) -> list[str]:
    """Why the reported revision gave no verdict, or else what the newest does if it neither crashes nor passes."""
    blocks = []
    rows = {row.revision: row for row in (findings.reported, findings.newest) if row and row.outcome.detail}
    for row in list(rows.values())[:1]:
        name, (first, _, rest) = revision_name(row.revision, project), row.outcome.detail.partition("\n")
        if row.outcome.result is Result.FAILS:
            blocks += [f"On {name} it ends with:", fence(row.outcome.detail, limit=1200)]
        elif not (findings.obstacles and row is findings.reported):
            lead = "" if row is findings.reported else f"On {name}: "
            blocks += [lead + sentence(prose(first) + (":" if rest and not first.endswith(":") else ""))]
            blocks += [fence(rest, limit=3000)] if rest else []
    return blocks


def caveats(findings: Findings, project: Project) -> str:
    notes = [sentence(prose(note)) for note in findings.notes[:8]]
    reported = findings.reported
    if reported and findings.crash and findings.observed and not reported.outcome.compared:
        seen, said = kind_name(findings.observed), kind_name(findings.crash)
        differs = f"My run ends in {_a(seen)}, where the report has {_a(said)}. " if seen != said else ""
        lack = "The traces can't be compared" if findings.crash.top_frame else "The report has no usable trace"
        notes.append(f"{differs}{lack}, so I can't confirm that it is the same crash.")
    made = list(reported.outcome.repairs if reported and reported.outcome.runs else ())
    notes += [f"I {listed([prose(repair) for repair in made[:8]])}."] if made else []
    for row in filter(None, [findings.first_pass, findings.newest]):
        if further := [repair for repair in row.outcome.repairs[:8] if repair not in made]:
            notes.append(f"For {revision_name(row.revision, project)} I also {listed(list(map(prose, further)))}.")
            made += further
    return " ".join(notes)


def _revision_cell(row: Row, findings: Findings, project: Project) -> str:
    assert findings.reported
    revision, reported = row.revision, findings.reported.revision
    marks = {
        "reported" if reported.exact else "stand-in": revision == reported,
        "newest": _is_newest(row, findings),
        "yanked": revision.yanked,
        plain(revision.variant or ""): revision.variant,
        f"Python {plain(revision.python or '')}": revision.python
        and (revision == reported or revision.python != reported.python),
    }
    said = ", ".join(mark for mark, holds in marks.items() if holds)
    return revision_name(revision, project) + (f" ({said})" if said else "")


def _is_newest(row: Row, findings: Findings) -> bool:
    """The newest for the reporter's Python can have a newer one after it."""
    last = findings.probed[-1] if findings.probed else row
    if last.outcome.inconclusive and last.revision.python != (findings.newest or last).revision.python:
        return row is last
    return findings.newest is not None and row.revision == findings.newest.revision


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
