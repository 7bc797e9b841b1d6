"""A thread, and the report that is read from it."""

from dataclasses import dataclass
from typing import Literal

from bot.model.crash import Crash
from bot.model.repro import Repro


@dataclass(frozen=True)
class Thread:
    """The text of an issue and of its comments."""

    title: str
    body: str
    comments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Report:
    """What a thread says: the crash, the revision, and candidates for its repro."""

    title: str
    text: str  # the whole thread, cleaned
    crash: Crash | None = None
    repro: Repro = Repro()  # the first candidate: the repro as posted
    missing: tuple[str, ...] = ()  # files that the first candidate needs and the thread doesn't hold
    links: tuple[str, ...] = ()  # attachments, gists and the like that may hold a repro or a log
    commit: str | None = None
    version: str | None = None
    other_versions: tuple[str, ...] = ()  # further spellings of the crashing version, likeliest first
    good_version: str | None = None  # one that the reporter says worked
    python: str | None = None  # as "3.10"
    os: Literal["linux", "macos", "windows"] | None = None
    arch: str | None = None  # "x86_64" or "aarch64" and the like
    alternatives: tuple[Repro, ...] = ()  # the further candidates, likeliest first
    rival_versions: tuple[str, ...] = ()  # other versions of the project that the thread names; runs settle which crash
    build_options: tuple[str, ...] = ()  # by which the reporter's build switched parts of the project on
    loose_inputs: tuple[str, ...] = ()  # short pieces of the text that may be an input, likeliest first

    @property
    def is_crash(self) -> bool:
        """Tell whether the thread reports a crash."""
        return self.crash is not None

    @property
    def candidates(self) -> tuple[Repro, ...]:
        """List all that might show the crash, likeliest first."""
        ranked = (self.repro, *self.alternatives)
        return tuple(repro for repro in ranked if repro.files or repro.command)

    @property
    def offers_something(self) -> bool:
        """Tell whether the thread holds anything to try, if only a guess."""
        return bool(self.candidates or self.loose_inputs)
