"""Supplies a file that the repro needs and the thread doesn't show, because it is in the project's repository."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from bot.investigate.repairs.editing import as_gamble
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro, ReproFile

_PATHS_TRIED = 5
# error: file does not exist: `chips/z80.cpu`
_ABSENCE = re.compile(
    r"no such file|not (?:be )?found|not exist"
    r"|(?:can(?:not|'t)|could ?n[o']t|unable to|failed to) (?:open|read|find|load)",
    re.IGNORECASE,
)
# examples/ring.txt, but not the place of the error, as in ring.c:3
_RELATIVE_PATH = re.compile(
    r"(?<![\w./+-])(?:\./)?((?:\w[\w.+-]{0,80}/){0,8}\w[\w.+-]{0,80}\.[A-Za-z]\w{0,9})\b(?!:\d)"
)


class TookProjectFile(Repair):
    """The reporter ran the repro in a checkout."""

    wording = "took `{0}` from the repository"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with a file whose absence its error tells of. The reporter's own file may be a namesake."""
    if outcome.result is not Result.FAILS:
        return
    complaints = "\n".join(filter(_ABSENCE.search, outcome.detail.splitlines()))
    for path in list(dict.fromkeys(_RELATIVE_PATH.findall(complaints)))[:_PATHS_TRIED]:
        is_taken = any(str(name) in repro.contents for name in (path, *PurePosixPath(path).parents))
        if not is_taken and (content := installation.project_file(path)):
            supplied = replace(repro, files=(*repro.files, ReproFile(path, content)))
            yield as_gamble(supplied.with_repair(TookProjectFile(path)))
