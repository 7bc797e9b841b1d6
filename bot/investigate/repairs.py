"""Changes that let a repro run, or show its crash. Each is named in the comment."""

import re
from collections.abc import Iterable
from dataclasses import replace

from bot.model.repro import Repro
from config.schema import Rename

DEBUG_ALLOCATOR = "export PYTHONMALLOC=debug MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0"


def spellings(repro: Repro, renames: Iterable[Rename]) -> list[Repro]:
    """The repro as it is, and then as each later release that renamed a part of it would spell it."""
    found = [repro]
    for rename in renames:
        if renamed := _renamed(found[-1], rename):
            found.append(renamed)
    return found


def explains(respelled: Repro, error: str) -> bool:
    """Whether the error names what the last repair changed."""
    return respelled.repairs[-1].split("`")[1] in error.partition("\n")[0]


def under_debug_allocator(repro: Repro) -> Repro:
    """Freed and fresh memory is filled with a pattern, which turns many silent misuses into a crash."""
    return replace(
        repro,
        command=f"{DEBUG_ALLOCATOR}\n{repro.command}",
        repairs=(*repro.repairs, "ran it under the debug allocator"),
    )


def _renamed(repro: Repro, rename: Rename) -> Repro | None:
    pattern = re.compile(rename.old)
    texts = [repro.command or ""] if rename.where == "command" else [file.content for file in repro.files]
    match = next(filter(None, map(pattern.search, texts)), None)
    if not match:
        return None
    repairs = (*repro.repairs, f"changed `{match[0].strip()[:60]}` to `{match.expand(rename.new).strip()[:60]}`")
    if rename.where == "command":
        return replace(repro, command=pattern.sub(rename.new, texts[0]), repairs=repairs)
    files = tuple(replace(file, content=pattern.sub(rename.new, file.content)) for file in repro.files)
    return replace(repro, files=files, repairs=repairs)
