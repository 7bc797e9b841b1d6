"""`crashbot doctor`"""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace

from typer import Exit

from bot.apps.cli.options import Json, Sandbox
from bot.model.checks import Check
from config.errors import ConfigError

_COLOURS = {"ok": "green", "skipped": "dim", "warning": "yellow", "failed": "bold red"}


def doctor(sandbox: Sandbox = None, as_json: Json = False) -> None:
    """Check this machine and, if they are set, the App and Redis; say how to mend what is wrong."""
    from rich.console import Console
    from rich.text import Text

    from config.redaction import redact

    console, has_failed = Console(soft_wrap=True), False
    for check in _checks(sandbox and str(sandbox)):
        check = replace(check, detail=redact(check.detail))
        has_failed |= check.status == "failed"
        if as_json:
            print(json.dumps(asdict(check)), flush=True)
        else:
            cure = f"\n{'':9}{check.cure}" if check.cure else ""
            status = f"{check.status:9}", _COLOURS[check.status]
            console.print(Text.assemble(status, f"{check.name:19}{check.detail}", (cure, "bold")))
    raise Exit(int(has_failed))


def _checks(sandbox: str | None) -> Iterator[Check]:
    from bot.apps.doctor.github import check_app, check_token
    from bot.apps.doctor.machine import check_machine
    from bot.apps.doctor.settings_file import check_settings_file
    from config.redaction import keep_settings_secret
    from config.settings import load_settings
    from tasks.doctor import check_redis

    try:
        settings = load_settings()
    except ConfigError as error:
        yield Check("settings", "failed", str(error), "Correct it, in the environment or in .env.")
        return
    keep_settings_secret(settings)
    yield from check_settings_file()
    yield from check_machine(settings, sandbox)
    yield from check_token(settings)
    yield from check_app(settings)
    yield from check_redis(settings)
