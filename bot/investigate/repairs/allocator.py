"""Runs a repro under the debug allocator, which turns many silent misuses of memory into a crash."""

from bot.investigate.repairs.editing import with_command
from bot.model.repro import Repair, Repro

DEBUG_ALLOCATOR = "export PYTHONMALLOC=debug MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0"


class UsedDebugAllocator(Repair):
    """Freed and fresh memory is filled with a pattern."""

    wording = "ran it under the debug allocator"


def under_debug_allocator(repro: Repro) -> Repro:
    """Return the repro with the debug allocator switched on."""
    return with_command(repro, f"{DEBUG_ALLOCATOR}\n{repro.command}", UsedDebugAllocator())
