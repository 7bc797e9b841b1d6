"""`/repro [REV…] [--with PKG]`"""

import re
from dataclasses import replace

from bot.commands.command import REVISION, Answer, Command, Corrections, Request
from bot.commands.parsing import CommandCall, has_code_block
from bot.comment.quoting import code, prose
from bot.comment.render import headline
from bot.model.findings import Row
from bot.triage.requests import run_at

MAX_REVISIONS = 10

# A name and perhaps a version; never a URL, a path or an option.
_WITH = r"--with[ =](\w[\w.-]*(?:\[[\w,-]+\])?(?:[=<>~!]=?[\w.*+!]+(?:,[=<>~!]=?[\w.*+!]+)*)?)"


def _amend(call: CommandCall, corrections: Corrections) -> Corrections:
    wheels = tuple(dict.fromkeys([*corrections.wheels, *re.findall(_WITH, call.arguments)]))
    replacement = call.comment.body if has_code_block(call.comment.body) else corrections.replacement
    return replace(corrections, wheels=wheels, replacement=replacement)


def _run(call: CommandCall, request: Request) -> Answer:
    case = request.case()
    revisions = re.sub(_WITH, "", call.arguments).replace(",", " ").split()
    if not revisions:
        findings = request.triage()
        return Answer(headline(findings, case.project), findings, repeats_comment=True)
    before = request.findings()
    findings = run_at(case, replace(before, asked=()), revisions)
    rows = [row for row in findings.probed if row.revision.id in findings.asked]
    findings = replace(findings, asked=tuple(dict.fromkeys((*before.asked, *findings.asked)))[-MAX_REVISIONS:])
    if not rows:
        return Answer(headline(findings, case.project), findings)
    return Answer(f"Ran the repro. {'; '.join(map(_describe, rows))}.", findings)


def _describe(row: Row) -> str:
    text = f"{code(row.revision.short)}: {row.outcome.result.replace('-', ' ')}"
    if row.outcome.inconclusive:
        return f"{text}, which proves nothing ({prose(row.outcome.inconclusive)})"
    return text


COMMAND = Command(
    "repro",
    "[REV…] [--with PKG]",
    "Runs the repro again, at those revisions. A code block in the same comment replaces it.",
    _run,
    grammar=rf"(?:(?:{_WITH}|{REVISION})(?:,? |$)){{0,{MAX_REVISIONS}}}",
    amend=_amend,
    open_to_author=lambda call: "--with" not in call.arguments,
)
