"""`/triage`"""

from bot.commands.command import Answer, Command, Corrections, Request
from bot.commands.parsing import CommandCall
from bot.comment.render import headline


def _amend(call: CommandCall, corrections: Corrections) -> Corrections:
    """Start afresh, which undoes the corrections and the replaced repro."""
    report_in = None if call.comment.place == "conversation" else call.comment
    return Corrections(is_crash=True, report_in=report_in)


def _run(call: CommandCall, request: Request) -> Answer:
    findings = request.triage()
    return Answer(headline(findings, request.case().project), findings, repeats_comment=True)


COMMAND = Command("triage", "", "Treats the thread as a crash, from the start.", _run, amend=_amend)
