"""`/crashbot help`"""

from collections.abc import Sequence

from bot.commands.command import Answer, Command


def help_for(commands: Sequence[Command]) -> Command:
    """Make the command that lists these commands."""
    rows = "\n".join(f"| `{command.synopsis}` | {command.summary} |" for command in commands)
    text = (
        f"| Command | What it does |\n|---|---|\n{rows}\n\n"
        "`/crashbot repro` and so on work too. Commands need triage permission; an issue's author may use `/repro`."
    )
    return Command("help", "", "Lists the commands.", lambda call, request: Answer(text), ".*", effort="none")
