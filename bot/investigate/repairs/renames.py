"""Respells a repro as later releases need it, by the config's `renames`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from bot.model.repro import Repair, Repro
from config.schema import Rename

_QUOTED_LENGTH = 60


class Respelled(Repair):
    """A program, a flag or a piece of syntax goes by another name in this build."""

    wording = "changed `{0}` to `{1}`"


def spellings(repro: Repro, renames: Iterable[Rename]) -> list[Repro]:
    """List the repro as it is, and then as each later release that renamed a part of it would spell it."""
    found = [repro]
    for rename in renames:
        if renamed := _renamed(found[-1], rename):
            found.append(renamed)
    return found


def explains(respelled: Repro, error: str) -> bool:
    """Tell whether an error's first line names what the last repair replaced."""
    return respelled.repairs[-1].subjects[0] in error.partition("\n")[0]


def _renamed(repro: Repro, rename: Rename) -> Repro | None:
    pattern = re.compile(rename.old)
    if rename.where == "command":
        match = pattern.search(repro.command or "")
        renamed = replace(repro, command=pattern.sub(rename.new, repro.command or ""))
    else:
        match = next(filter(None, (pattern.search(file.content) for file in repro.files)), None)
        files = [replace(file, content=pattern.sub(rename.new, file.content)) for file in repro.files]
        renamed = replace(repro, files=tuple(files))
    if match is None:
        return None
    old, new = match[0].strip(), match.expand(rename.new).strip()
    return renamed.with_repair(Respelled(old[:_QUOTED_LENGTH], new[:_QUOTED_LENGTH]))
