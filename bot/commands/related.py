"""`/related`"""

from bot.commands.command import Answer, Command, Request
from bot.commands.parsing import Order
from bot.comment.quoting import code
from bot.triage.steps import add_history, first_look

MAX_LISTED = 3


def _run(order: Order, request: Request) -> Answer:
    case = request.case()
    known = request.known()
    findings = request.with_neighbours(add_history(case, known) if known else first_look(case))
    lists = {
        "Likely fix": [
            f"[`{fix.commit[:10]}`]({case.project.url}/commit/{fix.commit}) {code(fix.subject)}"
            for fix in findings.related
            if fix.confident
        ],
        "Same signature as": [f"#{duplicate.number}" for duplicate in findings.duplicates],
        "Open pull requests that touch the crash site": [f"#{pull.number}" for pull in findings.open_pull_requests],
    }
    found = [f"{title}: {', '.join(items[:MAX_LISTED])}." for title, items in lists.items() if items]
    return Answer(" ".join(found) or "I found no likely fix and no duplicate.", findings if known else None)


COMMAND = Command("related", "", "Looks for likely fixes and duplicates.", _run, effort="reads")
