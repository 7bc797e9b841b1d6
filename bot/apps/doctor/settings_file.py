"""The `.env` file of the current folder."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from dotenv import dotenv_values

from bot.model.checks import Check
from config.settings import Settings

# These are read from the environment alone; Compose passes them on from the file.
_OF_THE_MACHINE = {
    f"CRASHBOT_{name}"
    for name in (
        "BUILD_NETWORK",
        "BUILD_STORE",
        "CACHE",
        "CACHE_GB",
        "IMAGE",
        "MODEL",
        "MODEL_KEY",
        "MODEL_URL",
        "OCI_RUNTIME",
        "PYPI_URL",
    )
}
_GROUP_AND_OTHERS = 0o077


def check_settings_file(file: Path = Path(".env")) -> Iterator[Check]:
    """Check that only its owner can read the file, and that its names are settings."""
    if not file.is_file():
        return
    known = {str(field.validation_alias or f"CRASHBOT_{name.upper()}") for name, field in Settings.model_fields.items()}
    names = {name.upper() for name in dotenv_values(file, encoding="utf-8-sig")} - known
    problems = []
    if file.stat().st_mode & _GROUP_AND_OTHERS:
        problems.append(("other users can read it", f"chmod 600 {file}"))
    for name in sorted(name for name in names if name.startswith("CRASHBOT_")):
        if name in _OF_THE_MACHINE:
            problems.append((f"{name} counts there only under Compose", "Otherwise set it in the environment."))
        else:
            nearest = get_close_matches(name, sorted(known | _OF_THE_MACHINE), 1, 0)[0]
            problems.append((f"{name} is no setting", f"The nearest is {nearest}."))
    yield from (Check(str(file), "warning", *problem) for problem in problems)
    if not problems:
        yield Check(str(file), "ok", "only its owner can read it")
