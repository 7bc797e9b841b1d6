"""The attempts at one issue, with what each printed. They are strangers' text, so they are capped and they expire."""

import json
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from bot.github.writer import printable
from bot.model.outcome import Attempt
from bot.model.released_forms import stored_key
from bot.service.repository.storage import RepositoryStorage
from bot.service.store import DAY

LOG_SECONDS = 14 * DAY
MAX_ATTEMPTS = 100  # for one issue; the oldest go
MAX_COMMAND_CHARACTERS = 4000
MAX_LOG_CHARACTERS = 128 * 1024
DAILY_CHARACTERS = 16 * 1024 * 1024  # for one repository; after that, logs are short
SHORT_LOG_CHARACTERS = 1024
LAST_LINES = 6


@dataclass(frozen=True)
class LoggedAttempt:
    """One attempt, with only the end of its log."""

    key: str
    time: float
    revision: str
    variant: str | None
    command: str
    outcome: str
    last_lines: str


class AttemptLogs:
    """Keeps one issue's attempts. The `1` in its buckets' names is the version of their format."""

    def __init__(self, storage: RepositoryStorage, number: int) -> None:
        self._storage = storage
        self._attempts = storage.bucket(f"attempts:1:{number}", LOG_SECONDS)
        self._logs = storage.bucket(f"logs:1:{number}", LOG_SECONDS)

    def add(self, attempt: Attempt, text: str) -> None:
        """Keep an attempt and its log."""
        revision, now = attempt.revision, time.time()
        command = _cut(attempt.command or "", MAX_COMMAND_CHARACTERS)
        key = stored_key((revision.id, command, now))
        text = self._logs[key] = self._within_budget(_cut(text, MAX_LOG_CHARACTERS))
        last_lines = "\n".join(text[-SHORT_LOG_CHARACTERS:].splitlines()[-LAST_LINES:])
        logged = LoggedAttempt(key, now, revision.short, revision.variant, command, str(attempt.outcome), last_lines)
        self._attempts[key] = json.dumps(asdict(logged))
        for old in self.attempts()[:-MAX_ATTEMPTS]:
            del self._attempts[old.key]
            del self._logs[old.key]

    def attempts(self) -> list[LoggedAttempt]:
        """List the attempts, oldest first."""
        attempts = [LoggedAttempt(**json.loads(text)) for text in self._attempts.snapshot().values()]
        return sorted(attempts, key=lambda attempt: attempt.time)

    def log(self, key: str) -> str | None:
        """Return what an attempt printed."""
        return self._logs.get(key)

    def clear(self) -> None:
        """Remove all attempts and logs."""
        self._attempts.clear()
        self._logs.clear()

    def _within_budget(self, text: str) -> str:
        budget = self._storage.bucket(f"logs-kept:{datetime.now(UTC).date()}", DAY)
        used = int(budget.get("characters", 0))
        if used + len(text) > DAILY_CHARACTERS:
            text = _cut(text, SHORT_LOG_CHARACTERS)
        budget["characters"] = str(used + len(text))
        return text


def _cut(text: str, most: int) -> str:
    """Remove secrets, and the middle of a text that is too long."""
    text = printable(text)
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
