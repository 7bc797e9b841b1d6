"""Brings our labels in line with the findings. The issue's events tell whose a label is, and who took one off."""

from bot.comment.labels import all_labels, labels_for
from bot.model.findings import Findings
from bot.service.thread import Conversation

CREATED_SECONDS = 7 * 24 * 3600


def set_labels(talk: Conversation, findings: Findings | None) -> None:
    context, issue = talk.context, talk.issue
    wanted = labels_for(findings, context.config) if findings else []
    missing = [label for label in wanted if not issue.has_label(label.name)]
    # Those that we once gave count too, since the config may have renamed them or switched them off.
    given = context.bucket("labels", CREATED_SECONDS)
    ours = {label.name.lower() for label in all_labels(context.config)} | set(given)
    spare = {label.name.lower() for label in issue.labels} & ours - {label.name.lower() for label in wanted}
    if not missing and not spare:
        return

    login = context.services.account.identity.login
    added_by_us, removed_by_others = {}, set()
    for event in context.reader.events(issue.number):
        if event.label and event.event == "labeled":
            added_by_us[event.label.name.lower()] = event.actor.login == login
        elif event.label and event.event == "unlabeled" and event.actor.login != login:
            removed_by_others.add(event.label.name.lower())

    missing = [label for label in missing if label.name.lower() not in removed_by_others]
    for label in missing:
        if label.name.lower() not in given and not context.writer.dry_run:
            context.writer.create_label(label.name, label.colour, label.description)
            given[label.name.lower()] = "created"
    if missing:
        context.writer.add_labels(issue.number, [label.name for label in missing])
    for present in issue.labels:
        if present.name.lower() in spare and added_by_us.get(present.name.lower()):
            context.writer.remove_label(issue.number, present.name)
