"""The `recheck` job runs a reproduced issue again. `plan_rechecks` chooses the issues, daily and after a release."""

import logging
from functools import partial

from bot.commands.command import Answer
from bot.comment.quoting import code
from bot.comment.render import headline
from bot.github.errors import GitHubError
from bot.model.case import Project
from bot.model.findings import Findings, Verdict
from bot.model.outcome import Result
from bot.model.revision import SHORT_HASH_LENGTH
from bot.service.context import JobContext
from bot.service.job import Job
from bot.service.repository.duplicates import IssueIndex
from bot.service.repository.recheck_list import RecheckList
from bot.service.store import DAY
from bot.service.thread.conversation import Conversation, ThreadGoneError
from bot.service.work.request import ThreadRequest
from bot.service.work.running import queue_for, work_on_thread
from bot.triage import add_history
from bot.triage.requests import recheck
from config.errors import InputError

log = logging.getLogger(__name__)

MAX_DUPLICATES_RECHECKED = 10
RANKED_PER_RECHECK = 3  # how many issues are searched for a new likely fix, for each that the budget lets run
_REPLY_KEY_HASH_LENGTH = 16


def plan(context: JobContext) -> None:
    """Queue as many rechecks as the day's budget allows, those with a new likely fix first."""
    listed, budget = RecheckList(context.storage), context.config.limits.rechecks_per_day
    jobs = [_job(context, number, commit) for number, commit in listed.awaiting_build().items()]
    numbers = listed.longest_unchecked()[: budget * RANKED_PER_RECHECK]
    if len(numbers) > 1:
        project = context.mirror.project(with_git=True)
        numbers.sort(key=partial(_has_new_likely_fix, context, project), reverse=True)
    if numbers:
        half = (budget + 1) // 2  # commits that no build ever holds must not take the whole budget
        jobs = jobs[:half] + [_job(context, number, None) for number in numbers]
    for job in jobs:
        if not context.store.admit(f"rechecks:{job.repository}", f"{context.job.id}:{job.id}", budget, DAY):
            break
        context.submit(job)


def check_closing(conversation: Conversation) -> None:
    """Queue a recheck of a reproduced issue that a commit has closed, and of its duplicates."""
    context, record, number = conversation.context, conversation.record, conversation.number
    if not record or record.findings.verdict is not Verdict.REPRODUCED:
        return
    if conversation.state.closing_commit is not None:
        return
    try:
        commit = context.reader.closing_commit(number)
    except GitHubError as error:
        log.warning("can't tell what closed the issue: %s", error)
        commit = None
    if commit:
        originals = context.storage.bucket("duplicate-of").snapshot()
        marked = [int(other) for other, original in originals.items() if original == str(number)]
        duplicates = list(dict.fromkeys(marked + IssueIndex(context).matches(number, record.findings)))
        for each in [number, *duplicates[:MAX_DUPLICATES_RECHECKED]]:
            context.submit(_job(context, each, commit))
    conversation.state.closing_commit = commit or ""


def run(context: JobContext) -> None:
    """Run an issue on the newest revision, or on a build that holds its closing commit. Reply only with news."""
    commit = context.job.commit
    work_on_thread(context, _run_again, reply_key=f"still-{commit[:_REPLY_KEY_HASH_LENGTH]}" if commit else "fixed")


def _run_again(request: ThreadRequest) -> Answer | None:
    conversation, job = request.conversation, request.conversation.context.job
    listed = RecheckList(conversation.context.storage)
    before = conversation.record.findings if conversation.record else Findings()
    is_wanted = job.commit is not None or conversation.issue.is_open
    if not is_wanted or before.verdict is not Verdict.REPRODUCED or conversation.is_declared_no_crash:
        listed.remove(job.number)
        listed.stop_awaiting(job.number)
        return None
    old = request.findings()
    try:
        new = recheck(request.any_case, old, job.commit, at_tip=job.released)
    except InputError as error:  # the reported revision no longer builds, say
        log.warning("could not run it again: %s", error)
        listed.stop_awaiting(job.number)
        return Answer(findings=old)
    if job.commit is None:
        news = headline(new, request.project) if new.fixed and not before.fixed else None
        return Answer(news, add_history(request.any_case, new))
    if new is old or new.newest is None:
        listed.await_build(job.number, job.commit)
        return None
    listed.stop_awaiting(job.number)
    return Answer(_still_crashes(new, job.commit), new)


def _still_crashes(findings: Findings, commit: str) -> str | None:
    if findings.newest is None or findings.newest.outcome.result is not Result.SAME_CRASH:
        return None
    build = findings.newest.revision
    where = code(build.short)
    if build.id != commit:
        where += f", which holds {code(commit[:SHORT_HASH_LENGTH])}"
    return f"The repro still crashes on {where}, the commit that was to fix this crash."


def _has_new_likely_fix(context: JobContext, project: Project, number: int) -> bool:
    try:
        request = ThreadRequest(Conversation(context, number), project=project)
    except ThreadGoneError:
        return False
    old = request.known()
    return old is not None and bool(_likely_fixes(add_history(request.any_case, old)) - _likely_fixes(old))


def _likely_fixes(findings: Findings) -> set[str]:
    return {ranked.commit for ranked in findings.related if ranked.confident}


def _job(context: JobContext, number: int, commit: str | None) -> Job:
    job, queue = context.job, queue_for(context.config)
    name = f"recheck-{job.repository}-{number}-{commit or 'newest'}"
    return job.then("recheck", id=name, number=number, commit=commit, queue=queue, released=job.released)
