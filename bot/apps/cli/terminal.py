"""Progress and early answers on standard error, and comments made readable on standard output."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from rich.console import Console
from rich.status import Status
from rich.text import Text

from bot.apps.cli.opening import open_project, read_source
from bot.comment.render import unfolded
from bot.model.case import Case, Watcher
from bot.model.findings import Findings
from bot.triage.steps import open_case

_SECONDS_BETWEEN_PROGRESS_LINES = 30  # where standard error is a log, and not a terminal


@dataclass
class _TerminalWatcher(Watcher):
    """Shows each step, and each answer as soon as it is known, since the next one may take an hour."""

    spinner: Status | None = None
    last_step: str = ""
    last_printed: float = 0
    answers: set[str] = field(default_factory=set)

    def step(self, text: str) -> None:
        """Show the step in the spinner, or as a line of its own."""
        if self.spinner:
            self.spinner.update(Text(text))
        elif text != self.last_step:
            self._print(f"{text}...")
        self.last_step = text

    def progress(self, text: str) -> None:
        """Show how far a step has come."""
        if self.spinner or time.monotonic() - self.last_printed > _SECONDS_BETWEEN_PROGRESS_LINES:
            self.step(text)

    def found(self, findings: Findings) -> None:
        """Print the answers that are new."""
        for answer in _answers(findings):
            if answer not in self.answers:
                self.answers.add(answer)
                self._print(answer)

    def _print(self, line: str) -> None:
        self.last_printed = time.monotonic()
        print(line, file=sys.stderr, flush=True)


def _answers(findings: Findings) -> Iterator[str]:
    for name, row in (("Reported", findings.reported), ("Newest", findings.newest)):
        if row:
            yield f"{name} revision {row.revision.short}: {row.outcome.result.replace('-', ' ')}"
    for verb, boundary in (("stops", findings.fix), ("starts", findings.cause or findings.since)):
        if boundary:
            yield f"The crash {verb} after {boundary.before.short}, by {boundary.after.short}"


@contextmanager
def working_on(
    source: str, repo: str | None, config: Path | None, git: Path | None, day: datetime | None, sandbox: str | None
) -> Iterator[Case]:
    """Open the case, and show its progress until the block ends."""
    watcher = _TerminalWatcher()
    if sys.stderr.isatty():
        watcher.spinner = Console(stderr=True).status("Reading")
    with watcher.spinner or nullcontext():
        opened = read_source(source, repo)
        if opened.number and not git:
            watcher.step(f"Fetching {opened.repo}")
        project = open_project(opened.repo, config, git, sandbox and str(sandbox), online=opened.number is not None)
        yield open_case(opened.thread, project, time=day or opened.time, number=opened.number, watcher=watcher)


def show(markdown: str) -> None:
    """Print a comment for a terminal, with its folded parts open."""
    from rich.markdown import Markdown

    Console().print(Markdown(unfolded(markdown).replace("\N{ZERO WIDTH SPACE}", ""), code_theme="ansi_dark"))
