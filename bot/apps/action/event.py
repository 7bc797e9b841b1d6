"""The event that started the workflow."""

import os
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from bot.github.events import Event, Subject
from bot.host.text_files import read_text
from bot.service.arrivals import MalformedEventError, job_for
from bot.service.jobs import Job
from config.errors import InputError


class _Issue(Subject):
    updated_at: datetime


class _ThreadEvent(Event):
    issue: _Issue


def read_event(name: str, path: Path) -> tuple[Job, bool]:
    """Its job, and whether it closed the issue."""
    try:
        event = (Event if name == "release" else _ThreadEvent).model_validate_json(read_text(path))
        job = job_for(name, event, os.environ.get("GITHUB_RUN_ID", ""))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path}: not an `{name}` event: {where}: {problem['msg']}") from None
    except MalformedEventError as error:
        raise InputError(f"{path}: not an `{name}` event: {error}") from None
    assert event.repository
    if not isinstance(event, _ThreadEvent):
        if job is None:
            raise InputError(f"a release was {event.action}; the Action takes `release: {{types: [published]}}`")
        return job, False
    # Even a run for another bot's comment looks at the thread: it may have displaced a run that mattered.
    job = job or Job(kind="look", repository=event.repository.id, number=event.issue.number)
    # A run may start long after its event, and a `/cancel` from in between must stop it. The time is in whole seconds.
    return job.model_copy(update={"asked": event.issue.updated_at.timestamp() + 0.5}), event.action == "closed"
