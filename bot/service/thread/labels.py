"""Brings our labels in line with the findings. The issue's events tell whose a label is, and who took one off."""

from dataclasses import dataclass, field
from datetime import datetime

from bot.comment.labels import Label, all_labels, labels_for
from bot.model.findings import Findings
from bot.service.store import DAY
from bot.service.thread.conversation import Conversation

CREATED_SECONDS = 7 * DAY


@dataclass
class _LabelHistory:
    """All names are in lower case."""

    added_by_us: dict[str, datetime | None] = field(default_factory=dict)  # the last time that it was added
    removed_by_others: set[str] = field(default_factory=set)


def set_labels(conversation: Conversation, findings: Findings | None) -> None:
    """Add the labels that the findings earn, and remove those of ours that they don't."""
    context, issue = conversation.context, conversation.issue
    wanted = labels_for(findings, context.config) if findings else []
    missing = missing_labels(conversation, findings) if findings else []
    # Those that we once created count too, since the config may have renamed them or switched them off.
    created = context.storage.bucket("labels", CREATED_SECONDS)
    ours = {label.name.lower() for label in all_labels(context.config)} | set(created)
    unearned = ours - {label.name.lower() for label in wanted}
    spare = [label.name for label in issue.labels if label.name.lower() in unearned]
    if not missing and not spare:
        return

    history = _read_history(conversation)
    missing = [label for label in missing if label.name.lower() not in history.removed_by_others]
    for label in missing:
        if label.name.lower() not in created and not context.writer.dry_run:
            context.writer.create_label(label.name, label.colour, label.description)
            created[label.name.lower()] = "created"
    if missing:
        context.writer.add_labels(issue.number, [label.name for label in missing])
    for name in spare:
        if name.lower() in history.added_by_us:
            context.writer.remove_label(issue.number, name)


def missing_labels(conversation: Conversation, findings: Findings) -> list[Label]:
    """List the labels that the findings earn and the issue lacks. Somebody may have taken them off on purpose."""
    earned = labels_for(findings, conversation.context.config)
    return [label for label in earned if not conversation.issue.has_label(label.name)]


def last_labelled_by_us(conversation: Conversation) -> float | None:
    """Return when we last added one of the labels that the issue has. This outlasts our comment and the store."""
    issue = conversation.issue
    present = [label.name.lower() for label in all_labels(conversation.context.config) if issue.has_label(label.name)]
    if not present:
        return None
    added = _read_history(conversation).added_by_us
    times = filter(None, map(added.get, present))
    return max((moment.timestamp() for moment in times), default=None)


def _read_history(conversation: Conversation) -> _LabelHistory:
    context, history = conversation.context, _LabelHistory()
    for event in context.reader.events(conversation.number):
        if event.label is None:
            continue
        name, is_ours = event.label.name.lower(), event.actor.login == context.identity.login
        if event.event == "labeled" and is_ours:
            history.added_by_us[name] = event.created_at
        elif event.event == "labeled":
            history.added_by_us.pop(name, None)
        elif event.event == "unlabeled" and not is_ours:
            history.removed_by_others.add(name)
    return history
