"""`/triage`"""

from dataclasses import replace

from bot.commands.command import Answer, Command, Request, Standing
from bot.commands.parsing import Order
from bot.comment.render import headline


def _amend(order: Order, standing: Standing) -> Standing:
    """From the start: it undoes the corrections and the replaced repro."""
    report_in = None if order.comment.place == "conversation" else order.comment
    return replace(Standing(), asked=True, is_crash=True, report_in=report_in)


def _run(order: Order, request: Request) -> Answer:
    findings = request.triage()
    return Answer(headline(findings, request.case().project), findings, repeats_comment=True)


COMMAND = Command("triage", "", "Treats the thread as a crash, from the start.", _run, amend=_amend)
