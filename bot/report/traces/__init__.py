"""One module per trace format. Each has `read(log)`, and `CUES`: strings of which a log in that format holds one."""

from dataclasses import replace

from bot.report.traces import (
    assertions,
    backtrace,
    checks,
    faulthandler,
    gcc,
    gdb,
    go,
    julia,
    jvm,
    lldb,
    llvm,
    macos,
    node,
    python,
    rust,
    sanitizers,
    status,
    swift,
    terminate,
    tvm,
    valgrind,
    windows,
)
from bot.report.traces.clue import Clue, Log

# Where two formats read the same lines, the earlier one is believed.
FORMATS = (
    assertions,
    checks,
    sanitizers,
    valgrind,
    gdb,
    lldb,
    swift,
    macos,
    llvm,
    windows,
    tvm,
    rust,
    gcc,
    go,
    julia,
    jvm,
    node,
    terminate,
    backtrace,
    faulthandler,
    python,
    status,
)


def find_clues(log: Log) -> list[Clue]:
    """In the order of their lines."""
    clues = [
        replace(clue, format=module.__name__.rpartition(".")[2])
        for module in FORMATS
        if any(cue in log.text for cue in module.CUES)
        for clue in module.read(log)
    ]
    return sorted(clues, key=lambda clue: clue.start)
