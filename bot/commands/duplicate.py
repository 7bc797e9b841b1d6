"""`/duplicate #N`"""

from dataclasses import replace

from bot.commands.command import NUMBER, Answer, Command, Corrections, Request, local_number, number_in
from bot.commands.parsing import CommandCall
from bot.github.errors import GoneError
from bot.github.model import Issue
from config.errors import InputError


def _amend(call: CommandCall, corrections: Corrections) -> Corrections:
    return replace(corrections, duplicate_of=number_in(call.arguments))


def _accept(call: CommandCall, request: Request) -> str:
    _original(call, request)
    return call.arguments


def _run(call: CommandCall, request: Request) -> Answer:
    if request.config.close_duplicates and not request.issue.is_pull_request:
        return Answer(close_as_duplicate_of=_original(call, request).id)
    return Answer()


def _original(call: CommandCall, request: Request) -> Issue:
    number = local_number(call.arguments.removeprefix("of "), request)
    if number == request.issue.number:
        raise InputError("An issue can't be a duplicate of itself.")
    try:
        return request.github.issue(number)
    except GoneError:
        raise InputError(f"This repository has no issue {number}.") from None


COMMAND = Command(
    "duplicate",
    "#N",
    "Marks this issue as a duplicate of that one.",
    _run,
    grammar=rf"(?:of )?{NUMBER}",
    effort="none",
    amend=_amend,
    accept=_accept,
)
