"""Which job an event calls for, if any. It reads nothing but the event."""

from typing import Any

from bot.github.events import Event, Subject
from bot.github.model import Place
from bot.service.job import Job
from config.loading import CONFIG_PATH

_PLACES: dict[str, Place] = {
    "issue_comment": "conversation",
    "pull_request_review_comment": "diff",
    "pull_request_review": "review",
}
_INSTALLATION_EVENTS = ("installation", "installation_repositories")
_FRESH_ACTIONS = ("opened", "edited", "reopened", "unlocked")
_ISSUE_ACTIONS = (*_FRESH_ACTIONS, "labeled", "typed", "closed", "locked", "deleted", "transferred")

EVENTS = frozenset({"issues", "push", "release", "repository", *_PLACES, *_INSTALLATION_EVENTS})


class MalformedEventError(ValueError):
    """An event lacks a part that its kind always has."""


def job_for(name: str, event: Event, delivery: str) -> Job | None:
    """Make the job for a webhook, or return None if it does not concern us."""
    if name in _INSTALLATION_EVENTS:
        return Job(kind="discover", delivery=delivery)
    if name not in EVENTS:
        return None
    if event.repository is None:
        raise MalformedEventError("no repository")
    if name == "issues":
        fields = _issue_job(event)
    elif name in _PLACES:
        fields = _comment_job(event, _PLACES[name])
    else:
        fields = _repository_job(name, event)
    if fields is None:
        return None
    installation = event.installation.id if event.installation else 0
    return Job(**fields, installation=installation, repository=event.repository.id, delivery=delivery)


def _repository_job(name: str, event: Event) -> dict[str, Any] | None:
    if name == "release":
        if event.action == "published":
            return {"kind": "plan_rechecks", "queue": "run", "released": True}
        return None
    if name == "repository" or event.may_change(CONFIG_PATH):
        return {"kind": "refresh"}
    return None


def _issue_job(event: Event) -> dict[str, Any] | None:
    fields = {
        "kind": "look",
        "number": _subject(event).number,
        "sender": event.sender.login,
        "action": event.action,
        "fresh": event.action in _FRESH_ACTIONS,
        "before": event.text_before or "",
    }
    if event.action == "labeled" and event.label:
        fields["label"] = event.label.name
    if event.action in _ISSUE_ACTIONS:
        return fields
    return None


def _comment_job(event: Event, place: Place) -> dict[str, Any] | None:
    subject, comment = _subject(event), event.comment or event.review
    if comment is None:
        raise MalformedEventError("no comment")
    if event.sender.is_bot or comment.user.is_bot:
        return None
    fields = {"number": subject.number, "sender": event.sender.login}
    if event.action == "deleted":
        if place == "conversation":
            return fields | {"kind": "look"}
        return None
    if event.action not in ("created", "submitted") and event.text_before is None:
        return None
    is_on_issue = event.issue is not None and not event.issue.pull_request
    return fields | {
        "kind": "comment",
        "comment": comment.model_copy(update={"place": place}),
        "before": event.text_before or "",
        "fresh": is_on_issue and event.sender.login == subject.user.login,
    }


def _subject(event: Event) -> Subject:
    subject = event.issue or event.pull_request
    if subject is None:
        raise MalformedEventError("no issue or pull request")
    return subject
