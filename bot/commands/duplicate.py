"""`/duplicate #N`"""

from dataclasses import replace

from bot.commands.command import NUMBER, Answer, Command, Request, Standing, local_number, number_in
from bot.commands.parsing import Order
from bot.github.errors import GoneError
from config.errors import InputError


def _amend(order: Order, standing: Standing) -> Standing:
    return replace(standing, duplicate_of=number_in(order.arguments.split()[-1]))


def _accept(order: Order, request: Request) -> str:
    number = local_number(order.arguments.split()[-1], request)
    if number == request.issue.number:
        raise InputError("An issue can't be a duplicate of itself.")
    try:
        request.github.issue(number)
    except GoneError:
        raise InputError(f"This repository has no issue {number}.") from None
    return order.arguments


COMMAND = Command(
    "duplicate",
    "#N",
    "Marks this issue as a duplicate of that one.",
    lambda order, request: Answer(),
    grammar=rf"(?:of )?{NUMBER}",
    effort="none",
    amend=_amend,
    accept=_accept,
)
