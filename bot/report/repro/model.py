"""What one post offers towards a repro."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Snippet:
    content: str
    ending: str | None  # its language, where that shows
    name: str | None = None
    lead: str = ""  # the words before it
    heading: str = ""
    tail: str = ""  # the words after it, where they still speak of it
    line: int = 0  # in the post
    certain: bool = False  # the reporter wrote it to a file, or attached it


@dataclass(frozen=True)
class Command:
    text: str  # as typed, on one line unless a quotation spans several
    line: int = 0
    crashed: bool = False  # a crash stands in its output
    typed: bool = True  # not taken from a log
    lead: str = ""


@dataclass
class Offer:
    snippets: list[Snippet] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    source_lines: set[int] = field(default_factory=set)  # what looks like a crash in these is only quoted
