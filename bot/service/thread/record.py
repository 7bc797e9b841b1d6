"""A thread's findings as stored: whole in the store, and slimmed down as hidden JSON in our comment."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from bot.github.public import MARKER
from bot.github.writer import MAX_COMMENT_CHARACTERS, fit_to_post
from bot.model.findings import Findings

MAX_FRAMES = 8
MAX_TEXT_CHARACTERS = 500
MAX_NOTE_CHARACTERS = 10_000  # of a maintainer's note above our text, and again of one below it

MAIN_MARKER = f"{MARKER}:findings -->"
_OPENING = f"{MARKER}:record "
_CLOSING = " -->"
# Repros, commands and traces are bulky, and what writers can edit must never be run.
_NEVER_POSTED = {"repro", "reduced", "install", "command", "text", "attempts", "log"}
_REVISION_FIELDS = ("id", "commit", "site_commit")
_REVISION = re.compile(r"\w(?:[\w+!-]|\.(?!\.))*")
# These occur only inside JSON strings. Escaped, they can't end the HTML comment, mention or link.
_UNSAFE_IN_HTML_COMMENT = re.compile(r"[<>@#]|-(?=-)")


@dataclass(frozen=True)
class Record:
    """Findings, with the thread and the text that they belong to."""

    version: Literal[1]
    repository: int
    issue: int  # its id, not its number
    basis: str  # the fingerprint of the report that was triaged
    stamp: float  # when the work began
    findings: Findings
    complete: bool = True  # the triage has ended
    due: float = 0  # no comment is created before this time, unless the work has ended
    answered: tuple[str, ...] = ()  # commands that this comment answered in place of a reply
    wording: str | None = None  # the fingerprint of the text that was read; the first release stored none
    last_comment: int | None = None  # the id of the newest comment that was read


class Notes(NamedTuple):
    """What maintainers have written into our comment, around our own text."""

    above: str = ""
    below: str = ""


_ADAPTER = TypeAdapter(Record)
_NO_NOTES = Notes()


def dump_record(record: Record) -> str:
    """Write a whole record for the store."""
    return _to_json(_ADAPTER.dump_python(record))


def load_record(text: str | None) -> Record | None:
    """Read a record from the store. One of another version gives None."""
    try:
        if text:
            return _ADAPTER.validate_python(json.loads(text))
        return None
    except (ValueError, RecursionError):
        return None


def comment_body(visible: str, record: Record, notes: Notes = _NO_NOTES) -> str:
    """Join the visible text, the hidden record and any notes into a comment that GitHub takes."""
    above, below = notes.above[:MAX_NOTE_CHARACTERS], notes.below[:MAX_NOTE_CHARACTERS]
    room = MAX_COMMENT_CHARACTERS - len(above) - len(below)
    text = f"{MAIN_MARKER}\n{fit_to_post(visible)}"
    hidden = _hidden(record)
    if len(text) + len(hidden) > room:
        # Without its findings, the record only costs a new triage should the store be lost too.
        hidden = _hidden(replace(record, findings=Findings(), complete=False))
    return above + text[: room - len(hidden)] + hidden + below


def record_in(body: str, repository: int, issue: int) -> Record | None:
    """Read a comment's record, if it has a sound one for that issue."""
    line, _ = _last_record_line(body)
    try:
        data = _slim(json.loads(line.removeprefix(_OPENING).removesuffix(_CLOSING)))
        _check_revisions(data)
        record = _ADAPTER.validate_python(data)
    except (ValueError, RecursionError):
        return None
    if (record.repository, record.issue) == (repository, issue):
        return record
    return None


def notes_in(body: str) -> Notes:
    """Take the text before our marker and after our record."""
    _, below = _last_record_line(body)
    return Notes(body.partition(MAIN_MARKER)[0], below if below.strip() else "")


def _last_record_line(body: str) -> tuple[str, str]:
    """Split off the last record and what follows it. Ours comes after all text that we quote."""
    _, opening, rest = body.rpartition(f"\n{_OPENING}")
    content, closing, below = rest.partition(_CLOSING)
    if not opening or not closing:
        return "", ""
    return f"{_OPENING}{content}{_CLOSING}", below


def _hidden(record: Record) -> str:
    text = fit_to_post(_to_json(_slim(_ADAPTER.dump_python(record, exclude_defaults=True))))
    escaped = _UNSAFE_IN_HTML_COMMENT.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return f"\n\n{_OPENING}{escaped}{_CLOSING}"


def _to_json(data: Any) -> str:
    """Write JSON with the standard library, since pydantic refuses the surrogate escapes of a binary file."""
    return json.dumps(data, default=str, separators=(",", ":"))


def _slim(data: Any) -> Any:
    """Leave out what a comment must not hold, and shorten the rest. This is done on writing and again on reading."""
    if isinstance(data, dict):
        kept = {key: _slim(value) for key, value in data.items() if key not in _NEVER_POSTED}
        if isinstance(kept.get("frames"), list):
            kept["frames"] = kept["frames"][:MAX_FRAMES]
        return kept
    if isinstance(data, list | tuple):
        return [_slim(item) for item in data]
    if isinstance(data, str):
        return data[:MAX_TEXT_CHARACTERS]
    return data


def _check_revisions(data: Any) -> None:
    """Raise ValueError for a revision that could pass for a path or an option."""
    if isinstance(data, dict):
        for field in _REVISION_FIELDS:
            if data.get(field) and not _REVISION.fullmatch(str(data[field])):
                raise ValueError("not a revision")
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            _check_revisions(item)
