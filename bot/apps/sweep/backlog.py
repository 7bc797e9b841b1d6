"""The threads of a backlog, one at a time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property, partial
from pathlib import Path

from bot.github.model import Issue
from bot.github.public import open_repository, with_comments
from bot.github.reader import Reader
from bot.host.text_files import read_text
from bot.model.report import Thread
from bot.report.text.saved_thread import split_thread
from bot.service.retries import retry_in_place
from config.errors import InputError
from config.settings import Settings, load_settings

ENDINGS = (".md", ".txt")
LONGEST_WAIT_SECONDS = 120  # for GitHub; after a longer rate limit the sweep is run again

_DATE_LINE = re.compile(r"^[^\S\n]*<!--[^\S\n]*date:([^>\n]*)-->[^\S\n]*$\n?", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class BacklogItem:
    """One thread. Its text is fetched only when it is needed."""

    source: str  # a path, or OWNER/NAME#N
    name: str  # short, for the page
    fetch: Callable[[], Thread]
    time: datetime | None = None  # when it was reported
    number: int | None = None
    changed: str | None = None  # when GitHub last saw a change in it
    problem: str | None = None  # why there is no thread

    @cached_property
    def thread(self) -> Thread:
        """Fetch the thread."""
        return self.fetch()

    @property
    def day(self) -> date | None:
        """Return the day of the report."""
        if self.time:
            return self.time.date()
        return None


def saved_files(folder: Path) -> list[Path]:
    """List the saved threads in a folder and below it, without hidden files and READMEs."""
    paths = []
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        is_thread = path.suffix.lower() in ENDINGS and path.stem.lower() != "readme"
        if is_thread and path.is_file() and not is_hidden:
            paths.append(path)
    if not paths:
        raise InputError(f"{folder}: no saved threads (files that end in {' or '.join(ENDINGS)})")
    return paths


def from_files(folder: Path, paths: list[Path], time: datetime | None) -> Iterator[BacklogItem]:
    """Read saved threads. `time` serves those without a line `<!-- date: 2025-03-05 -->` of their own."""
    for path in paths:
        name = str(path.relative_to(folder).with_suffix("")).removesuffix("/issue")
        try:
            text = read_text(path)
            reported = _date_in(text, path) or time
        except InputError as error:
            yield BacklogItem(str(path), name, partial(Thread, "", ""), problem=str(error))
        else:
            yield BacklogItem(str(path), name, partial(split_thread, _DATE_LINE.sub("", text)), _in_utc(reported))


def from_github(repo: str) -> Iterator[BacklogItem]:
    """List a repository's open issues, oldest first."""
    settings = load_settings()
    reader = retry_in_place(partial(open_repository, repo), settings, LONGEST_WAIT_SECONDS)
    fetch_page = partial(reader.issue_page, 1, state="open")
    page = retry_in_place(fetch_page, settings, LONGEST_WAIT_SECONDS)
    while True:
        for issue in page:
            if not issue.is_pull_request:
                yield _item_for(issue, reader, settings)
        if not page.next_link:
            return
        page = retry_in_place(partial(fetch_page, page.next_link), settings, LONGEST_WAIT_SECONDS)


def _item_for(issue: Issue, reader: Reader, settings: Settings) -> BacklogItem:
    def fetch() -> Thread:
        return retry_in_place(partial(with_comments, reader, issue), settings, LONGEST_WAIT_SECONDS).thread

    source = f"{reader.repository.full_name}#{issue.number}"
    changed = f"{issue.updated_at.isoformat()} {issue.comments}"
    return BacklogItem(source, f"#{issue.number}", fetch, issue.created_at, issue.number, changed)


def _date_in(text: str, path: Path) -> datetime | None:
    line = _DATE_LINE.search(text)
    if line is None:
        return None
    try:
        return datetime.fromisoformat(line[1].strip())
    except ValueError:
        raise InputError(f"{path}: its date must be like 2025-03-05 or 2025-03-05T14:00:00Z") from None


def _in_utc(moment: datetime | None) -> datetime | None:
    if moment is None:
        return None
    if moment.tzinfo:
        return moment.astimezone(UTC)
    return moment.replace(tzinfo=UTC)
