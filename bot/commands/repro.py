"""`/repro [REV…] [--with PKG]`"""

import re
from dataclasses import replace

from bot.commands.command import REVISION, Answer, Command, Request, Standing
from bot.commands.parsing import Order, has_code_block
from bot.comment.quoting import code
from bot.comment.render import headline
from bot.triage.requests import run_at

MAX_REVISIONS = 10

# A name and perhaps a version; never a URL, a path or an option.
_WITH = r"--with[ =](\w[\w.-]*(?:\[[\w,-]+\])?(?:[=<>~!]=?[\w.*+!]+(?:,[=<>~!]=?[\w.*+!]+)*)?)"


def _amend(order: Order, standing: Standing) -> Standing:
    wheels = tuple(dict.fromkeys([*standing.wheels, *re.findall(_WITH, order.arguments)]))
    replacement = order.comment.body if has_code_block(order.comment.body) else standing.replacement
    return replace(standing, wheels=wheels, replacement=replacement)


def _run(order: Order, request: Request) -> Answer:
    case = request.case()
    revisions = re.sub(_WITH, "", order.arguments).replace(",", " ").split()
    if not revisions:
        findings = request.triage()
        return Answer(headline(findings, case.project), findings, repeats_comment=True)
    before = request.findings()
    findings = run_at(case, replace(before, asked=()), revisions)
    rows = [row for row in findings.probed if row.revision.id in findings.asked]
    findings = replace(findings, asked=tuple(dict.fromkeys((*before.asked, *findings.asked)))[-MAX_REVISIONS:])
    results = "; ".join(f"{code(row.revision.short)}: {row.outcome.result.replace('-', ' ')}" for row in rows)
    return Answer(f"Ran the repro. {results}." if rows else headline(findings, case.project), findings)


COMMAND = Command(
    "repro",
    "[REV…] [--with PKG]",
    "Runs the repro again, at those revisions. A code block in the same comment replaces it.",
    _run,
    grammar=rf"(?:(?:{_WITH}|{REVISION})(?:,? |$)){{0,{MAX_REVISIONS}}}",
    amend=_amend,
    open_to_author=lambda order: "--with" not in order.arguments,
)
