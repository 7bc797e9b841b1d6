"""Which job an event calls for, if any. It reads nothing but the event."""

from typing import Any

from bot.github.events import Event
from bot.github.model import Place
from bot.service.jobs import Job
from config.loading import CONFIG_PATH

_PLACES: dict[str, Place] = {
    "issue_comment": "conversation",
    "pull_request_review_comment": "diff",
    "pull_request_review": "review",
}
_INSTALLATION_EVENTS = ("installation", "installation_repositories")
_FRESH = ("opened", "edited", "reopened", "unlocked")
_ISSUE_ACTIONS = (*_FRESH, "labeled", "closed", "deleted", "transferred")

EVENTS = frozenset({"issues", "push", "release", "repository", *_PLACES, *_INSTALLATION_EVENTS})


class MalformedEventError(ValueError):
    pass


def job_for(name: str, event: Event, delivery: str) -> Job | None:
    if name in _INSTALLATION_EVENTS:
        return Job(kind="discover", delivery=delivery)
    if name not in EVENTS:
        return None
    if event.repository is None:
        raise MalformedEventError("no repository")
    fields = _thread_job(name, event) if name == "issues" or name in _PLACES else _repository_job(name, event)
    if fields is None:
        return None
    installation = event.installation.id if event.installation else 0
    return Job(**fields, installation=installation, repository=event.repository.id, delivery=delivery)


def _repository_job(name: str, event: Event) -> dict[str, Any] | None:
    if name == "release":
        return {"kind": "plan_rechecks", "queue": "run", "released": True} if event.action == "published" else None
    return {"kind": "refresh"} if name == "repository" or event.may_change(CONFIG_PATH) else None


def _thread_job(name: str, event: Event) -> dict[str, Any] | None:
    subject, sender = event.issue or event.pull_request, event.sender
    if subject is None:
        raise MalformedEventError("no issue or pull request")
    look = {"kind": "look", "number": subject.number, "sender": sender.login}
    if name == "issues":
        if event.action not in _ISSUE_ACTIONS:
            return None
        label = event.label.name if event.action == "labeled" and event.label else None
        return look | {"fresh": event.action in _FRESH, "label": label, "before": event.text_before or ""}

    comment = event.comment or event.review
    if comment is None:
        raise MalformedEventError("no comment")
    if sender.is_bot or comment.user.is_bot:
        return None
    if event.action == "deleted":
        return look if name == "issue_comment" else None
    if event.action not in ("created", "submitted") and event.text_before is None:
        return None
    return look | {
        "kind": "comment",
        "comment": comment.model_copy(update={"place": _PLACES[name]}),
        "before": event.text_before or "",
        "fresh": bool(event.issue and not event.issue.pull_request and sender.login == subject.user.login),
    }
