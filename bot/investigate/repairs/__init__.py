"""Repairs that a failed run suggests. Each module knows one language or one kind of error."""

from collections.abc import Iterator

from bot.investigate.repairs import (
    c_family,
    command_line,
    go,
    helpers_of_tests,
    last_line_end,
    project_files,
    prompt,
    python_imports,
    rust,
    sql,
    terminal,
    uncalled,
    usage,
)
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome
from bot.model.repro import Repro

_REPAIRERS = (
    python_imports.repairs,
    sql.repairs,
    command_line.repairs,
    c_family.repairs,
    project_files.repairs,
    rust.repairs,
    go.repairs,
    helpers_of_tests.repairs,
    uncalled.repairs,
    terminal.repairs,
    prompt.repairs,
    usage.repairs,
    last_line_end.repairs,
)


def repairs_for(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with each repair that might get it further than this outcome, likeliest first."""
    for repairer in _REPAIRERS:
        yield from repairer(repro, outcome, installation)
