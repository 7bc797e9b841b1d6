"""`/bisect [GOOD..BAD]`"""

import re

from bot.commands.command import REVISION, Answer, Command, Request
from bot.commands.parsing import Order
from bot.comment.quoting import code
from bot.model.revision import Boundary
from bot.triage.resuming import resume_bisection

_RANGE = rf"(?:({REVISION}) ?\.\.\.? ?({REVISION}))?"


def _run(order: Order, request: Request) -> Answer:
    ends = re.fullmatch(_RANGE, order.arguments)
    assert ends
    findings = resume_bisection(request.case(), request.findings(), ends[1], ends[2])
    found = [
        _describe(verb, boundary)
        for verb, boundary in (("starts", findings.cause), ("stops", findings.fix))
        if boundary
    ]
    return Answer(" ".join(found) or "The bisection found no revision at which the crash starts or stops.", findings)


def _describe(verb: str, boundary: Boundary) -> str:
    before, after = code(boundary.before.short), code(boundary.after.short)
    if boundary.hidden:
        return f"The crash {verb} between {before} and {after}; {boundary.hidden} between them could not be judged."
    subject = f" ({code(boundary.subject)})" if boundary.subject else ""
    return f"The crash {verb} at {after}{subject}, after {before}."


COMMAND = Command("bisect", "[GOOD..BAD]", "Finds the change that caused the crash, or fixed it.", _run, _RANGE)
