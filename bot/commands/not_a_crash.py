"""`/not-a-crash`"""

from dataclasses import replace

from bot.commands import cancel
from bot.commands.command import Command

COMMAND = Command(
    "not-a-crash",
    "",
    "Takes back the comment and the labels, and leaves the thread alone.",
    cancel.COMMAND.run,
    effort="none",
    amend=lambda call, corrections: replace(corrections, is_crash=False),
)
