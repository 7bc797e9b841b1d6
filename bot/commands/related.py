"""`/related`"""

from collections.abc import Iterator

from bot.commands.command import Answer, Command, Request
from bot.commands.parsing import CommandCall
from bot.comment.phrases import commit_link
from bot.comment.quoting import code
from bot.model.case import Project
from bot.model.findings import Findings
from bot.triage import add_history, first_look

MAX_LISTED = 3


def _run(call: CommandCall, request: Request) -> Answer:
    case, known = request.case(), request.known()
    findings = request.with_related_threads(add_history(case, known) if known else first_look(case))
    text = " ".join(_sentences(findings, case.project)) or "I found no likely fix and no duplicate."
    return Answer(text, findings if known else None)


def _sentences(findings: Findings, project: Project) -> Iterator[str]:
    likely = [fix for fix in findings.related if fix.confident]
    lists = {
        "Likely fix": [f"{commit_link(fix.commit, project)} {code(fix.subject)}" for fix in likely],
        "Same signature as": [f"#{duplicate.number}" for duplicate in findings.duplicates],
        "Open pull requests that touch the crash site": [f"#{pull.number}" for pull in findings.open_pull_requests],
    }
    for title, items in lists.items():
        if items:
            yield f"{title}: {', '.join(items[:MAX_LISTED])}."


COMMAND = Command("related", "", "Looks for likely fixes and duplicates.", _run, effort="reads")
