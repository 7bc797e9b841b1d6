"""`/bisect [GOOD..BAD]`"""

import re

from bot.commands.command import REVISION, Answer, Command, Request
from bot.commands.parsing import CommandCall
from bot.comment.quoting import code
from bot.model.revision import Boundary
from bot.triage.resuming import resume_bisection

_RANGE = rf"(?:(?P<good>{REVISION}) ?\.\.\.? ?(?P<bad>{REVISION}))?"


def _run(call: CommandCall, request: Request) -> Answer:
    ends = re.fullmatch(_RANGE, call.arguments)
    assert ends
    findings = resume_bisection(request.case(), request.findings(), ends["good"], ends["bad"])
    sentences = []
    if findings.cause:
        sentences.append(_describe("starts", findings.cause))
    elif findings.since:
        sentences += [_describe("starts", findings.since), "Before that, the repro ends in an ordinary error."]
    if findings.fix:
        sentences.append(_describe("stops", findings.fix))
    if not sentences:
        return Answer("The bisection found no revision at which the crash starts or stops.", findings)
    return Answer(" ".join(sentences), findings)


def _describe(verb: str, boundary: Boundary) -> str:
    before, after = code(boundary.before.short), code(boundary.after.short)
    if boundary.hidden:
        return f"The crash {verb} between {before} and {after}; {boundary.hidden} between them could not be judged."
    subject = f" ({code(boundary.subject)})" if boundary.subject else ""
    return f"The crash {verb} at {after}{subject}, after {before}."


COMMAND = Command("bisect", "[GOOD..BAD]", "Finds the change that caused the crash, or fixed it.", _run, _RANGE)
