"""The command line. A command's module imports what is heavy inside its function, so that `--help` stays quick."""

import sys
from importlib import import_module

import typer

from config.errors import CrashbotError, InputError

# Each is a module of this package with a function of the same name.
COMMANDS = [
    "parse",
    "duplicates",
    "related",
    "triage",
    "reduce",
    "verify",
    "shell",
    "sweep",
    "init",
    "build",
    "check_config",
    "setup",
    "serve",
    "doctor",
    "action",
]


def main() -> None:
    """Run the command that the arguments name."""
    app = typer.Typer(
        help="Reproduce crash issues, and find the change that caused or fixed them.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for name in COMMANDS:
        app.command(name.replace("_", "-"))(getattr(import_module(f"bot.apps.cli.{name}"), name))
    try:
        app()
    except (CrashbotError, OSError) as error:
        print(f"crashbot: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
