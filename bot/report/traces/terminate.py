"""The C and C++ runtimes giving up: `std::terminate`, and the allocator's and the stack protector's checks."""

import re
from collections.abc import Iterator

from bot.model.crash import Kind
from bot.report.traces.clue import Clue, Log, Weight, lines_like
from bot.report.traces.places import source_place

NAME = "terminate"
CUES = ("terminat", "(): ", "corrupt", "malloc: ", "pure virtual")

_GNU = re.compile(r"terminate called after throwing an instance of '([^\n]+?)'(?:\s{1,40}what\(\): *([^\n]*))?")
_LIBCXX = re.compile(r"terminating (?:with|due to) uncaught exception of type ([^\n]+?)(?:: ([^\n]*)|$)", re.MULTILINE)
_BARE = re.compile(r"terminate called (?:without an active exception|recursively)|pure virtual method called")
_HEAP = lines_like(
    r"(?:free|malloc|realloc|munmap_chunk|malloc_consolidate|mremap_chunk|tcache_thread_shutdown)\(\): "
    r"(?:invalid|double|corrupted|unaligned|memory corr|mismatching|unsorted|smallbin|largebin|too many)[^\n`:]*"
    r"|double free or corruption \([^\n)]+\)|corrupted (?:size vs\. prev_size|double-linked list)"
    r"|\*\*\* (?:stack smashing|buffer overflow) detected \*\*\*"
    r"|malloc: (?:\*\*\* error for|Double free|Heap corr|Incorrect check)[^\n]+"
)


def read(log: Log) -> Iterator[Clue]:
    for pattern in (_GNU, _LIBCXX):
        for line, match in log.find(pattern):
            kind: Kind = "out-of-memory" if "bad_alloc" in match[1] else "exception"
            message = f"{match[1]}: {match[2]}" if match[2] else match[1]
            yield Clue(
                line, line + match[0].count("\n"), Weight.EXCEPTION, kind, message, source_place(message), internal=True
            )
    for line, match in log.find(_BARE):
        yield Clue(line, line, Weight.EXCEPTION, "abort", match[0])
    for line, match in log.find_near(_HEAP, "(): ", "corrupt", " detected ***", "malloc: "):
        yield Clue(line, line, Weight.CAUSE, "memory-error", match[0].strip("* "))
