"""`/reduce`"""

from bot.commands.command import Answer, Command, Request
from bot.commands.parsing import CommandCall
from bot.comment.render import repro_blocks
from bot.model.repro import Repro
from bot.triage.requests import reduce_repro


def _run(call: CommandCall, request: Request) -> Answer:
    case = request.case()
    findings = reduce_repro(case, request.findings())
    before, reduced = findings.repro, findings.reduced or findings.repro
    if _size(reduced) >= _size(before) and reduced.command == before.command:
        return Answer("I found no smaller repro that crashes in the same way.", findings)
    summary = f"Reduced from {_size(before):,} to {_size(reduced):,} bytes, with the same crash."
    return Answer("\n\n".join([summary, *repro_blocks(reduced)]), findings)


def _size(repro: Repro) -> int:
    return sum(len(file.data) for file in repro.files)


COMMAND = Command("reduce", "", "Posts the smallest repro it finds, ready to be a regression test.", _run)
