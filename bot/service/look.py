"""Decides what a thread needs, now that it has changed."""

import time
from dataclasses import replace
from hashlib import sha256

from bot.github.model import Issue
from bot.service.job_context import JobContext
from bot.service.neighbours import Signatures, with_neighbours
from bot.service.publish import publish
from bot.service.rechecks import check_closing
from bot.service.record import Record, load_record
from bot.service.thread import Conversation
from bot.service.watch_list import WatchList
from bot.service.work import queue_for
from bot.triage.steps import first_look
from config.schema import RepoConfig


def look(context: JobContext) -> None:
    if context.job.label is None or context.job.label.lower() in map(str.lower, context.config.trigger_labels):
        look_at(Conversation(context, context.job.number))


def look_at(talk: Conversation) -> None:
    context, issue = talk.context, talk.issue
    talk.anchor_record(context.job.comment, context.job.before)
    if not issue.is_pull_request and talk.standing.is_crash is not False:
        Signatures(context).add_report(issue, talk.report.crash)
    if issue.locked:
        del talk.state["seen"]
    elif not issue.is_open:
        del talk.state["seen"]
        WatchList(context).remove(issue.number)
        check_closing(talk)
    else:
        del talk.state["closed"]
        if _is_ours_to_triage(talk):
            _start_triage(talk)
        if _is_out_of_line(talk):
            context.submit(context.job.then("publish"))
    talk.state["looked"] = outline(issue, context.config)


def outline(issue: Issue, config: RepoConfig) -> str:
    """What a list of issues shows of a change that calls for a look. Our own writes leave it as it is."""
    facts = (issue.title, issue.body, issue.state, issue.locked, _has_trigger_label(issue, config))
    return sha256(ascii(facts).encode()).hexdigest()[:16]


def preview(context: JobContext) -> None:
    """The runs take long, or have not begun: say what reading alone can tell."""
    state = context.thread_state(context.job.number)
    draft = load_record(state.get("draft"))
    if "shown" in state or (draft and draft.findings.progress is None):
        return
    if draft:
        publish(context)
        return
    talk = Conversation(context, context.job.number)
    if talk.record or context.job.asked < float(state.get("cancelled", 0)):
        return
    project = context.project(with_git=context.has_mirror())
    findings = with_neighbours(context, project, first_look(talk.open_case(project)))
    if findings.crash:
        waiting = replace(findings, progress="Waiting to run")
        publish(
            context,
            Record(1, context.job.repository, talk.issue.id, talk.basis, context.job.asked, waiting, complete=False),
        )


def _has_trigger_label(issue: Issue, config: RepoConfig) -> bool:
    return any(map(issue.has_label, config.trigger_labels))


def _is_ours_to_triage(talk: Conversation) -> bool:
    """Other people's activity on an issue from before our time does not make it ours."""
    if talk.standing.is_crash is False:
        return False
    if talk.record or talk.standing.is_crash or _has_trigger_label(talk.issue, talk.context.config):
        return True
    unasked = talk.context.config.mode != "on-command" and not talk.issue.is_pull_request
    return unasked and (talk.context.job.fresh or "basis" in talk.state)


def _start_triage(talk: Conversation) -> None:
    context, job = talk.context, talk.context.job
    talk.state["basis"] = talk.basis
    if talk.is_current:
        assert talk.record
        if not talk.record.findings.fixed and talk.record.findings.observed and not talk.issue.is_pull_request:
            WatchList(context).add(talk.number)
    elif talk.state.get("seen") != talk.basis and (talk.report.is_crash or talk.record):
        triage = job.then(
            "triage",
            id=f"triage-{job.repository}-{talk.number}-{talk.basis}",
            queue=queue_for(context.config, if_mixed="run"),
            sender=job.sender or talk.issue.user.login,
        )
        context.submit(triage)
        talk.state["seen"] = talk.basis
        if not talk.record and context.within_quota(triage):
            wait = context.first_answer_due - time.time()
            context.submit(job.then("preview", id=f"preview-{job.repository}-{talk.number}"), max(wait, 0))
            context.writer.react_to_issue(talk.number)
    talk.state["seen"] = talk.basis


def _is_out_of_line(talk: Conversation) -> bool:
    """A double, a correction that came or went, or a result that was found while the thread was locked."""
    if len(talk.main_comments) > 1 or talk.outbox.waiting() or talk.noted_original != talk.standing.duplicate_of:
        return True
    if talk.posted:
        return talk.standing.is_crash is False or talk.posted.findings.duplicate_of != talk.standing.duplicate_of
    return talk.is_current and "shown" not in talk.state and talk.standing.is_crash is not False
