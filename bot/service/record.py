"""A thread's findings as stored: whole in the store, and slimmed down as hidden JSON in our comment."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import TypeAdapter

from bot.github.public import MARKER
from bot.github.writer import MAX_COMMENT_CHARACTERS, fit_to_post
from bot.model.findings import Findings

MAX_FRAMES = 8
MAX_TEXT_CHARACTERS = 500

MAIN_MARKER = f"{MARKER}:findings -->"
_OPENING, _CLOSING = f"{MARKER}:record ", " -->"
# Repros, commands and traces are bulky, and what writers can edit must never be run.
_NEVER_POSTED = {"repro", "reduced", "install", "command", "text", "attempts", "log"}
_REVISION = re.compile(r"\w(?:[\w+!-]|\.(?!\.))*")


@dataclass(frozen=True)
class Record:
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


_ADAPTER = TypeAdapter(Record)


def dump_record(record: Record) -> str:
    return _to_json(_ADAPTER.dump_python(record))


def load_record(text: str | None) -> Record | None:
    """None for one of another version."""
    try:
        return _ADAPTER.validate_python(json.loads(text)) if text else None
    except (ValueError, RecursionError):
        return None


def comment_body(visible: str, record: Record) -> str:
    head = f"{MAIN_MARKER}\n{fit_to_post(visible)}"
    hidden = _hidden(record)
    if len(head) + len(hidden) > MAX_COMMENT_CHARACTERS:
        # Without its findings, the record only costs a new triage should the store be lost too.
        hidden = _hidden(replace(record, findings=Findings(), complete=False))
    return head[: MAX_COMMENT_CHARACTERS - len(hidden)] + hidden


def record_in(body: str, repository: int, issue: int) -> Record | None:
    """From the last line alone, where no quoted text can stand."""
    line = body.rstrip().rpartition("\n")[2]
    if not line.startswith(_OPENING) or not line.endswith(_CLOSING):
        return None
    try:
        record = _ADAPTER.validate_python(_slim(json.loads(line[len(_OPENING) : -len(_CLOSING)])))
    except (ValueError, RecursionError):
        return None
    return record if (record.repository, record.issue) == (repository, issue) else None


def _hidden(record: Record) -> str:
    text = fit_to_post(_to_json(_slim(_ADAPTER.dump_python(record, exclude_defaults=True), checked=False)))
    # These occur only inside JSON strings; escaped, they can't end the HTML comment.
    text = re.sub(r"[<>@#]|-(?=-)", lambda found: f"\\u{ord(found[0]):04x}", text)
    return f"\n\n{_OPENING}{text}{_CLOSING}"


def _to_json(data: Any) -> str:
    """Not pydantic's, which refuses the surrogate escapes of a binary file."""
    return json.dumps(data, default=str, separators=(",", ":"))


def _slim(data: Any, checked: bool = True) -> Any:
    """Applied on the way out and again on the way in, when it also refuses a revision that could be a path."""
    if isinstance(data, dict):
        if checked and not all(
            _REVISION.fullmatch(str(data[key])) for key in ("id", "commit", "site_commit") if data.get(key)
        ):
            raise ValueError("not a revision")
        kept = {key: value for key, value in data.items() if key not in _NEVER_POSTED}
        if isinstance(kept.get("frames"), list | tuple):
            kept["frames"] = kept["frames"][:MAX_FRAMES]
        return {key: _slim(value, checked) for key, value in kept.items()}
    if isinstance(data, list | tuple):
        return [_slim(item, checked) for item in data]
    return data[:MAX_TEXT_CHARACTERS] if isinstance(data, str) else data
