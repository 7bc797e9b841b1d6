"""`crashbot check-config`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bot.apps.cli.options import Json, Repo

File = Annotated[Path, Argument(metavar="[FILE]", help="A config, or a checkout that has one.", show_default=False)]


def check_config(
    file: File = Path(),
    repo: Repo = None,
    as_json: Json = False,
    schema: Annotated[bool, Option("--schema", help="Print the config's JSON Schema, for editors.")] = False,
) -> None:
    """Check a repository's .github/crashbot.yml."""
    from bot.host.text_files import read_text
    from config.json_schema import json_schema
    from config.loading import CONFIG_PATH, load_config
    from config.schema import build_kind

    if schema:
        print(json.dumps(json_schema(), indent=2))
        return
    path = file / CONFIG_PATH if file.is_dir() else file
    config = load_config(read_text(path), repo, str(path))
    if as_json:
        print(json.dumps(config.model_dump(mode="json")))
        return
    builds = "no builds, so reports are read but no repro is run"
    if config.builds:
        builds = "builds: " + ", ".join(str(build_kind(build)) for build in config.builds)
    print(f"{path} is valid. Mode: {config.mode}; {builds}.")
