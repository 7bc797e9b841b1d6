"""Progress on standard error, and comments made readable on standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from rich.console import Console
from rich.status import Status
from rich.text import Text

from bot.apps.cli.opening import open_project, read_source
from bot.comment.render import unfolded
from bot.model.case import Case, Watcher
from bot.triage.steps import open_case


@dataclass
class _Progress(Watcher):
    spinner: Status | None = None
    last: str = ""

    def step(self, text: str) -> None:
        if self.spinner:
            self.spinner.update(Text(text))
        elif text != self.last:
            print(f"{text}...", file=sys.stderr, flush=True)
        self.last = text


@contextmanager
def working_on(
    source: str, repo: str | None, config: Path | None, git: Path | None, day: datetime | None, sandbox: str | None
) -> Iterator[Case]:
    """Opens the case, and shows its progress until the block ends."""
    watcher = _Progress(spinner=Console(stderr=True).status("Reading") if sys.stderr.isatty() else None)
    try:
        if watcher.spinner:
            watcher.spinner.start()
        opened = read_source(source, repo)
        if opened.number and not git:
            watcher.step(f"Fetching {opened.repo}")
        project = open_project(opened.repo, config, git, sandbox and str(sandbox), online=opened.number is not None)
        yield open_case(
            opened.thread, project, day=day.date() if day else opened.day, number=opened.number, watcher=watcher
        )
    finally:
        if watcher.spinner:
            watcher.spinner.stop()


def show(markdown: str) -> None:
    from rich.markdown import Markdown

    Console().print(Markdown(unfolded(markdown).replace("\N{ZERO WIDTH SPACE}", ""), code_theme="ansi_dark"))
