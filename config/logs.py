"""The service's log: one JSON object a line, on standard error, without secrets."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

from config.redaction import keep_settings_secret, redact
from config.settings import Settings

_context: ContextVar[Mapping[str, object]] = ContextVar("log_context", default=MappingProxyType({}))


@contextmanager
def context(**fields: object) -> Iterator[None]:
    """Add these fields to every line that is logged inside the block."""
    before = _context.set({name: value for name, value in fields.items() if value})
    try:
        yield
    finally:
        _context.reset(before)


class JsonFormatter(logging.Formatter):
    """Formats log records for machines."""

    def format(self, record: logging.LogRecord) -> str:
        """Write one record as a line of JSON."""
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": redact(record.getMessage()),
            **_context.get(),
        }
        if record.exc_info:
            line["traceback"] = redact(self.formatException(record.exc_info))
        if would_send := getattr(record, "would_send", None):
            line["would_send"] = would_send
        return json.dumps(line, default=str)


def start_logging(settings: Settings) -> None:
    """Send this process's log to standard error."""
    keep_settings_secret(settings)
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=settings.log_level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # At DEBUG, PyGithub prints a new token before we know to hide it.
    for library in ("github", "celery", "kombu", "urllib3", "markdown_it"):
        logging.getLogger(library).setLevel(logging.WARNING)
