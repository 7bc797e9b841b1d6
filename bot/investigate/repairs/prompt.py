"""Gives typed lines what an interpreter's prompt gave them: its preloaded modules, and going on after an error."""

import re
from collections.abc import Iterator

from bot.investigate.repairs.editing import as_gamble, files_ending_in, with_command, with_content
from bot.investigate.repairs.installation import Installation
from bot.investigate.repairs.python_imports import AddedImport, customary
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro
from bot.report.repro.repairs import TookTypedLines

# ReferenceError: fs is not defined
_UNDEFINED_NAME = re.compile(r"ReferenceError: (\w{1,80}) is not defined")


class RanAtThePrompt(Repair):
    """A program treats piped lines as a script, which the first error ends."""

    wording = "typed them at the prompt, with `-i`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with a module that the prompt had loaded, and then as a session at that prompt."""
    if outcome.result is Result.FAILS:
        yield from _with_preloaded_module(repro, outcome.detail)
        yield from _at_the_prompt(repro, installation)


def _with_preloaded_module(repro: Repro, error: str) -> Iterator[Repro]:
    undefined = _UNDEFINED_NAME.search(error)
    if undefined is None or undefined[1] not in customary()["node_modules"]:
        return
    name = undefined[1]
    for file in files_ending_in(repro, ""):
        if f"{name}." in file.content:
            statement = f'const {name} = require("{name}");'
            if file.name.endswith(".mjs"):
                statement = f'import {name} from "{name}";'
            yield with_content(repro, file, f"{statement}\n{file.content}", AddedImport(statement))
            return


def _at_the_prompt(repro: Repro, installation: Installation) -> Iterator[Repro]:
    start, is_piped, file = (repro.command or "").rpartition(" < ")
    is_a_session = TookTypedLines() in repro.repairs and RanAtThePrompt() not in repro.repairs
    if is_a_session and is_piped and start.partition(" ")[0] in installation.programs:
        yield as_gamble(with_command(repro, f"{start} -i < {file}", RanAtThePrompt()))
