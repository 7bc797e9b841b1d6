"""The event that started the workflow."""

import os
import re
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from bot.github.events import Event, Subject
from bot.github.public import has_marker
from bot.host.text_files import read_text
from bot.service.job import DISPATCHED, Job
from bot.service.routing import MalformedEventError, job_for
from config.errors import InputError

_HALF_SECOND = 0.5  # GitHub's times are whole seconds


class _DatedSubject(Subject):
    updated_at: datetime


class _ThreadEvent(Event):
    issue: _DatedSubject


def read_event(name: str, path: Path) -> tuple[Job, bool]:
    """Return the event's job, and whether the event closed the issue."""
    event = _parse(name, path)
    try:
        job = job_for(name, event, os.environ.get("GITHUB_RUN_ID", ""))
    except MalformedEventError as error:
        raise InputError(f"{path}: not an `{name}` event: {error}") from None
    assert event.repository
    if not isinstance(event, _ThreadEvent):
        if job is None:
            raise InputError(f"a release was {event.action}; the Action takes `release: {{types: [published]}}`")
        return job, False
    # Even a run for another bot's comment reads the thread: it may have displaced a run that mattered.
    job = job or Job(kind="look", repository=event.repository.id, number=event.issue.number)
    # A run may start long after its event, and a `/cancel` from in between must stop it.
    asked = event.issue.updated_at.timestamp() + _HALF_SECOND
    return job.model_copy(update={"asked": asked}), event.action == "closed"


def is_own_comment(name: str, path: Path) -> bool:
    """Tell whether we caused the event ourselves. With an App's token, our comments start workflows too."""
    event = _parse(name, path)
    return event.comment is not None and event.sender.is_bot and has_marker(event.comment.body)


def dispatched_job(issue: str, repository: int) -> Job:
    """Make the job for an issue that a maintainer named on starting the workflow."""
    number = re.fullmatch(r"#?([1-9][0-9]{0,8})", issue.strip())
    if number is None:
        raise InputError(f"the input `issue` is `{issue}`; it must be an issue's number")
    sender = os.environ.get("GITHUB_ACTOR", "")
    return Job(kind="look", repository=repository, number=int(number[1]), action=DISPATCHED, sender=sender)


def _parse(name: str, path: Path) -> Event:
    kind = Event if name == "release" else _ThreadEvent
    try:
        return kind.model_validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path}: not an `{name}` event: {where}: {problem['msg']}") from None
