"""The threads of a backlog, one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from bot.host.text_files import read_text
from bot.model.report import Thread
from bot.report.text.saved_thread import split_thread
from config.errors import InputError

ENDINGS = (".md", ".txt")


@dataclass(frozen=True)
class Item:
    source: str  # a path, or OWNER/NAME#N
    name: str  # short, for the page
    thread: Thread | None
    day: date | None = None
    number: int | None = None
    problem: str | None = None  # why there is no thread


def saved_files(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in ENDINGS and path.is_file())
    visible = [path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    paths = sorted(path for path in visible if path.stem.lower() != "readme")
    if not paths:
        raise InputError(f"{folder}: no saved threads (files that end in {' or '.join(ENDINGS)})")
    return paths


def from_files(folder: Path, paths: list[Path], day: date | None) -> Iterator[Item]:
    for path in paths:
        name = str(path.relative_to(folder).with_suffix("")).removesuffix("/issue")
        try:
            yield Item(str(path), name, split_thread(read_text(path)), day)
        except InputError as error:
            yield Item(str(path), name, None, problem=str(error))


def from_github(repo: str) -> Iterator[Item]:
    from bot.github.public import list_issues

    for issue in list_issues(repo):
        yield Item(f"{issue.repo}#{issue.number}", f"#{issue.number}", issue.thread, issue.day, issue.number)
