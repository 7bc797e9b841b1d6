"""What a thread says."""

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
class Thread:
    title: str
    body: str
    comments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Frame:
    function: str | None = None
    file: str | None = None
    line: int | None = None
    module: str | None = None  # the executable or library, where the trace names it


@dataclass(frozen=True)
class Crash:
    kind: Kind
    message: str | None = None
    frames: tuple[Frame, ...] = ()  # innermost first
    top_frame: Frame | None = None  # the one to blame
    format: str = ""  # the trace module that read it
    internal: bool = False  # the tool itself called it a panic or an internal error
    text: str = ""  # the trace as printed, cut to a quotable length
    compiler_pass: str | None = None  # the innermost that a stack dump names as running


@dataclass(frozen=True)
class ReproFile:
    name: str  # a relative path without `..`
    content: str  # a binary file's bytes are kept as surrogate escapes

    @property
    def data(self) -> bytes:
        return self.content.encode("utf-8", "surrogateescape")


@dataclass(frozen=True)
class Repro:
    files: tuple[ReproFile, ...] = ()
    command: str | None = None  # for `sh -c`, in a folder that holds the files
    inferred: bool = False  # the thread gave no command; this one comes from the file's ending
    repairs: tuple[str, ...] = ()  # what was changed, each a phrase such as "restored the indentation of `a.py`"

    @property
    def contents(self) -> dict[str, bytes]:
        return {file.name: file.data for file in self.files}


@dataclass(frozen=True)
class Report:
    title: str
    text: str  # the whole thread, cleaned
    crash: Crash | None = None
    repro: Repro = Repro()
    missing: tuple[str, ...] = ()  # files that the repro needs and the thread doesn't hold
    links: tuple[str, ...] = ()  # attachments, gists and the like that may hold a repro or a log
    commit: str | None = None
    version: str | None = None
    other_versions: tuple[str, ...] = ()  # further spellings of the crashing version, likeliest first
    good_version: str | None = None  # one that the reporter says worked
    python: str | None = None  # as "3.10"
    os: Literal["linux", "macos", "windows"] | None = None
    arch: str | None = None  # "x86_64" or "aarch64" and the like

    @property
    def is_crash(self) -> bool:
        return self.crash is not None
