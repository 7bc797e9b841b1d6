"""A repro: files and a command that might show a crash. A thread gives several, which we call candidates."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from pydantic_core import core_schema

Origin = Literal["thread", "test", "model"]


class Repair(str):
    """One change to a repro. Each kind of change is a subclass, which sets `wording`.

    Code tells repairs apart by their class and their `subjects`. A repair is also a string, the phrase that the comment
    shows, because that phrase is its stored form. One that is read back from storage is a plain `Repair`.
    """

    wording: ClassVar[str] = "{0}"  # completes "I ...", with a field for each subject
    subjects: tuple[str, ...]

    def __new__(cls, *subjects: str) -> Self:
        repair = super().__new__(cls, cls.wording.format(*subjects))
        repair.subjects = subjects
        return repair

    def __getnewargs__(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.subjects

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


@dataclass(frozen=True)
class ReproFile:
    """One file in the folder where the repro's command runs."""

    name: str  # a relative path without `..`
    content: str  # a binary file's bytes are kept as surrogate escapes

    @property
    def data(self) -> bytes:
        """Return the bytes to write to disk."""
        return self.content.encode("utf-8", "surrogateescape")


@dataclass(frozen=True)
class SourceTest:
    """The test of the project's own that a repro was made from."""

    path: str
    added_by: str | None = None  # the commit that adds it, if the reported revision does not have it
    pull_request: int | None = None  # set if that commit is the head of an open pull request


@dataclass(frozen=True)
class Repro:
    """Files, a command and packages that might show the crash, with their origin and their repairs."""

    files: tuple[ReproFile, ...] = ()
    command: str | None = None  # for `sh -c`, in a folder that holds the files; None if it is still to be found
    inferred: bool = False  # the thread gave no command; this one is our own
    repairs: tuple[Repair, ...] = ()
    packages: tuple[str, ...] = ()  # requirements from the allow-list, installed beside the build
    origin: Origin = "thread"
    source: SourceTest | None = None  # for one of the project's tests: which
    guessed: bool = False  # it is not what the thread calls its repro, so only the reported signature counts
    partial: bool = False  # a part of the thread's repro is left out, so a pass proves nothing

    @property
    def contents(self) -> dict[str, bytes]:
        """Map each file's name to its bytes."""
        return {file.name: file.data for file in self.files}

    def with_repair(self, repair: Repair) -> "Repro":
        """Return this repro with one more repair on record."""
        return replace(self, repairs=(*self.repairs, repair))
