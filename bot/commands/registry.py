"""All commands. A new one is a module and an entry here."""

from bot.commands import bisect, cancel, duplicate, not_a_crash, reduce, related, repro, triage, verify
from bot.commands.help import help_for
from bot.commands.parsing import Order, find_orders
from bot.github.model import Comment
from config.schema import RepoConfig

_SHORT = [module.COMMAND for module in (repro, bisect, reduce, verify, related, triage, duplicate, not_a_crash, cancel)]

COMMANDS = {command.name: command for command in (*_SHORT, help_for(_SHORT))}


def orders_in(comment: Comment, config: RepoConfig) -> list[Order]:
    foreign = {name.removeprefix("/").lower() for name in config.ignore_commands}
    return find_orders(comment, {command.name for command in _SHORT} - foreign)
