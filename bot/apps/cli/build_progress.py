"""The progress of builds, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.status import Status
from rich.text import Text

from bot.model.case import Watcher

_SECONDS_BETWEEN_LINES = 30  # where standard error is a file or a CI log


@dataclass
class BuildProgress(Watcher):
    """Prints each step on a line that stays, and below it how far the step has got."""

    spinner: Status | None = None
    last_step: str = ""
    last_printed: float = 0

    def step(self, text: str) -> None:
        """Print a step."""
        if text != self.last_step:
            self.last_step = text
            self._print(text)
        if self.spinner:
            self.spinner.update("")

    def progress(self, text: str) -> None:
        """Show how far the step has got."""
        if self.spinner:
            self.spinner.update(Text(text))
        elif time.monotonic() - self.last_printed > _SECONDS_BETWEEN_LINES:
            self._print(text)

    def stop(self) -> None:
        """Give the terminal back."""
        if self.spinner:
            self.spinner.stop()

    def _print(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)
        self.last_printed = time.monotonic()


@contextmanager
def showing_progress() -> Iterator[BuildProgress]:
    """Yield a watcher that shows progress until the block ends."""
    watcher = BuildProgress()
    if sys.stderr.isatty():
        watcher.spinner = Console(stderr=True).status("")
        watcher.spinner.start()
    try:
        yield watcher
    finally:
        watcher.stop()
