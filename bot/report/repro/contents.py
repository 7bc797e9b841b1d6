"""What one post holds: blocks of code or data, commands, and prose."""

from dataclasses import dataclass, field

from bot.model.repro import Repair
from bot.report.crash.symbols import base_name


@dataclass(frozen=True)
class Block:
    """A piece of text that may be a file of the repro."""

    content: str
    ending: str | None  # its language, where that shows
    name: str | None = None
    line: int = 0  # where it starts in its post
    lead: str = ""  # the words before it
    heading: str = ""
    tail: str = ""  # the words after it, where they still speak of it
    is_file: bool = False  # the reporter wrote it to a file, or showed one
    is_tagged: bool = False  # its fence or its prompt names its language; otherwise `ending` is a guess
    is_session: bool = False  # it was typed at a prompt
    script: str | None = None  # the shell script that writes it, if one does
    uncut: str | None = None  # the whole block, if output was cut from its end
    repairs: tuple[Repair, ...] = ()

    @property
    def base_name(self) -> str:
        """Return its name without folders, or an empty string."""
        return base_name(self.name or "")


@dataclass(frozen=True)
class Command:
    """A line of shell, or a statement that spans several."""

    text: str
    line: int = 0
    block: int | None = None  # the first line of the block that holds it
    lead: str = ""  # the words around it
    crashed: bool = False  # a crash stands in its output
    typed: bool = True  # False for one that a log quotes
    starts_session: bool = False  # the lines after it were typed at its prompt
    after_unread: bool = False  # a line above it may be a command too, but was taken for output
    script: str | None = None  # the shell script that holds it, if one does


@dataclass
class PostContents:
    """All that one post contributes to a repro."""

    blocks: list[Block] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    scraps: list[Block] = field(default_factory=list)  # unfenced lines and code spans, in no known language
    shell_blocks: dict[int, str] = field(default_factory=dict)  # those without prompts, by their first line
    source_lines: set[int] = field(default_factory=set)  # what looks like a crash in these is only quoted
