"""A crash, as a thread or one of our own runs shows it."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "segfault",
    "assertion",
    "abort",
    "signal",
    "stack-overflow",
    "memory-error",
    "leak",
    "race",
    "undefined-behavior",
    "panic",
    "exception",
    "fatal-error",
    "out-of-memory",
]


@dataclass(frozen=True)
class Frame:
    """One frame of a stack trace. Tools leave out any of its parts."""

    function: str | None = None
    file: str | None = None
    line: int | None = None
    module: str | None = None  # the executable or library, where the trace names it


@dataclass(frozen=True)
class Crash:
    """What went wrong, and where."""

    kind: Kind
    message: str | None = None
    frames: tuple[Frame, ...] = ()  # innermost first
    top_frame: Frame | None = None  # the one to blame
    format: str = ""  # the stored name of the trace format that it was read from
    internal: bool = False  # the tool itself called it a panic or an internal error
    text: str = ""  # the trace as printed, cut to a quotable length
    compiler_pass: str | None = None  # the innermost that a stack dump names as running
