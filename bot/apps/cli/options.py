"""Arguments and options that several commands share."""

from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option


def _moment(text: str) -> datetime:
    """Read a day or a time. A bare day means its start, and a time without a zone is in UTC."""
    try:
        moment = datetime.fromisoformat(text) if "T" in text or " " in text else datetime.strptime(text, "%Y-%m-%d")
    except ValueError:
        raise BadParameter(
            f"`{text}` is neither a day such as 2025-03-05 nor a time such as 2025-03-05T14:00:00Z"
        ) from None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


class SandboxName(StrEnum):
    """The back ends that `--sandbox` can name."""

    BUBBLEWRAP = "bubblewrap"
    DOCKER = "docker"
    PODMAN = "podman"


Source = Annotated[str, Argument(metavar="FILE", help="A saved thread, an issue's URL, or OWNER/NAME#N.")]
Sources = Annotated[list[str], Argument(metavar="FILE...", help="Saved threads, issues' URLs, or OWNER/NAME#N.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Repo = Annotated[str | None, Option("--repo", metavar="OWNER/NAME", help="The project; picks a built-in profile.")]
ConfigFile = Annotated[Path | None, Option("--config", metavar="FILE", help="The repository's crashbot.yml.")]
GitFolder = Annotated[Path | None, Option("--git", metavar="DIR", help="A clone or a bare mirror.")]
Day = Annotated[
    datetime | None,
    Option("--date", parser=_moment, metavar="DATE", help="When it was reported: 2025-03-05, or 2025-03-05T14:00:00Z."),
]
Sandbox = Annotated[SandboxName | None, Option("--sandbox", help="By default, the first that works.")]
Post = Annotated[bool, Option("--post", help="Write the comment and labels to GitHub, with GITHUB_TOKEN.")]
