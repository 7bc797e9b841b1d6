"""`/cancel`"""

from bot.commands.command import Answer, Command, Request
from bot.commands.parsing import CommandCall


def _run(call: CommandCall, request: Request) -> Answer:
    request.cancel()
    return Answer()


COMMAND = Command("cancel", "", "Stops this thread's running and waiting work.", _run, effort="none")
