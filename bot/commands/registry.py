"""All commands. A new one is a module and an entry here."""

from bot.commands import bisect, cancel, duplicate, not_a_crash, reduce, related, repro, triage, verify
from bot.commands.help import help_for
from bot.commands.parsing import CommandCall, find_calls
from bot.github.model import Comment
from config.schema import RepoConfig

_SHORT = [module.COMMAND for module in (repro, bisect, reduce, verify, related, triage, duplicate, not_a_crash, cancel)]

COMMANDS = {command.name: command for command in (*_SHORT, help_for(_SHORT))}


def calls_in(comment: Comment, config: RepoConfig) -> list[CommandCall]:
    """List a comment's commands, less the short names that the config leaves to another bot."""
    foreign = {name.removeprefix("/").lower() for name in config.ignore_commands}
    return find_calls(comment, {command.name for command in _SHORT} - foreign)
