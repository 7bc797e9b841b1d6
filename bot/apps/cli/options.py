"""Arguments and options that several commands share."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class SandboxName(StrEnum):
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
    datetime | None, Option("--date", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="When it was reported.")
]
Sandbox = Annotated[SandboxName | None, Option("--sandbox", help="By default, the first that works.")]
Post = Annotated[bool, Option("--post", help="Write the comment and labels to GitHub, with GITHUB_TOKEN.")]
