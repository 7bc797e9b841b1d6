"""`crashbot init`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from config.errors import InputError


def init(
    folder: Annotated[Path, Argument(help="The top folder of a checkout.")] = Path(),
    write: Annotated[bool, Option("--write", help="Save it as .github/crashbot.yml, if there is none.")] = False,
) -> None:
    """Propose a .github/crashbot.yml for a checkout. Nothing is built or run."""
    import yaml

    from bot.builds.proposal import propose
    from config.loading import CONFIG_PATH

    class Dumper(yaml.SafeDumper):
        def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
            return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    keys = yaml.dump(propose(folder), Dumper=Dumper, sort_keys=False, width=1000)
    text = f"# Try it on an old crash: crashbot triage FILE --git . --config {CONFIG_PATH}\n{keys}"
    path = folder / CONFIG_PATH
    if not write:
        print(text, end="")
        print(f"\nThis is a guess from the build files. `--write` saves it as {CONFIG_PATH}.", file=sys.stderr)
    elif path.exists():
        raise InputError(f"{path} exists already; without --write the proposal is printed")
    else:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
        print(f"Wrote {path}")
