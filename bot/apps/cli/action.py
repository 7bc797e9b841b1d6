"""`crashbot action`"""

from typing import Annotated

from typer import Exit, Option

Minutes = Annotated[float, Option("--minutes", min=0, help="After this long, stop and post what was found.")]


def action(minutes: Minutes = 340) -> None:
    """Handle a GitHub workflow's event: an issue, a comment, or a schedule that warms the cache."""
    from bot.apps.action.workflow import run_workflow

    raise Exit(0 if run_workflow(minutes) else 1)
