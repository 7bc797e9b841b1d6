"""Runs reproduced issues again: after a release, on a schedule, and when a commit closes one."""

import logging

from bot.commands.command import Answer
from bot.comment.quoting import code
from bot.comment.render import headline
from bot.model.findings import Findings, Verdict
from bot.model.outcome import Result
from bot.service.job_context import JobContext
from bot.service.jobs import Job
from bot.service.neighbours import Signatures, closing_commit
from bot.service.session import Session
from bot.service.store import DAY
from bot.service.thread import Conversation, ThreadGoneError
from bot.service.watch_list import WatchList
from bot.service.work import queue_for, work_on_thread
from bot.triage.requests import recheck
from bot.triage.steps import add_history
from config.errors import InputError

log = logging.getLogger(__name__)

MAX_DUPLICATES = 10
RANKED_PER_RECHECK = 3  # how many issues are searched for a new likely fix, for each that the budget lets run


def plan_rechecks(context: JobContext) -> None:
    watch_list, budget = WatchList(context), context.config.limits.rechecks_per_day
    jobs = [_job(context, number, commit) for number, commit in watch_list.awaiting_build().items()]
    if numbers := watch_list.longest_unchecked()[: budget * RANKED_PER_RECHECK]:
        project = context.project(with_git=True)

        def has_new_fix(number: int) -> bool:
            try:
                session = Session(Conversation(context, number))
            except ThreadGoneError:
                return False
            session.project = project
            old = session.known()
            return bool(old and _likely_fixes(add_history(session.any_case, old)) - _likely_fixes(old))

        if len(numbers) > 1:
            numbers.sort(key=lambda number: not has_new_fix(number))
        # Commits that no build ever holds must not take the whole budget.
        jobs = [*jobs[: (budget + 1) // 2], *(_job(context, number, None) for number in numbers)]
    for job in jobs:
        if not context.store.admit(f"rechecks:{job.repository}", f"{context.job.id}:{job.id}", budget, DAY):
            break
        context.submit(job)


def check_closing(talk: Conversation) -> None:
    """When a commit has closed a reproduced issue, its repro and its duplicates' must no longer crash."""
    context, record = talk.context, talk.record
    if not record or record.findings.verdict is not Verdict.REPRODUCED or "closed" in talk.state:
        return
    if commit := closing_commit(context, talk.number):
        marked = context.bucket("duplicate-of").snapshot()
        others = [int(number) for number, original in marked.items() if original == str(talk.number)]
        others += Signatures(context).matches(talk.number, record.findings)
        for number in [talk.number, *list(dict.fromkeys(others))[:MAX_DUPLICATES]]:
            context.submit(_job(context, number, commit))
    talk.state["closed"] = commit or ""


def run_recheck(context: JobContext) -> None:
    commit, number, watch_list = context.job.commit, context.job.number, WatchList(context)

    def run_again(session: Session) -> Answer | None:
        talk = session.talk
        before = talk.record.findings if talk.record and talk.standing.is_crash is not False else Findings()
        if before.verdict is not Verdict.REPRODUCED or not (commit or talk.issue.is_open):
            watch_list.remove(number)
            watch_list.stop_awaiting(number)
            return None
        old = session.findings()
        try:
            new = recheck(session.any_case, old, commit, at_tip=context.job.released)
        except InputError as error:  # the reported revision no longer builds, say
            log.warning("could not run it again: %s", error)
            watch_list.stop_awaiting(number)
            return Answer(findings=old)
        if commit is None:
            is_news = new.fixed and not before.fixed
            return Answer(headline(new, session.project) if is_news else None, add_history(session.any_case, new))
        if new is old or new.newest is None:
            watch_list.await_build(number, commit)
            return None
        watch_list.stop_awaiting(number)
        if new.newest.outcome.result is not Result.SAME_CRASH:
            return Answer(findings=new)
        build = new.newest.revision
        where = code(build.short) if build.id == commit else f"{code(build.short)}, which holds {code(commit[:10])}"
        return Answer(f"The repro still crashes on {where}, the commit that was to fix this crash.", new)

    work_on_thread(context, run_again, reply_key=f"still-{commit[:16]}" if commit else "fixed")


def _job(context: JobContext, number: int, commit: str | None) -> Job:
    name = f"recheck-{context.job.repository}-{number}-{commit or 'newest'}"
    queue = queue_for(context.config)
    return context.job.then(
        "recheck", id=name, number=number, commit=commit, queue=queue, released=context.job.released
    )


def _likely_fixes(findings: Findings) -> set[str]:
    return {candidate.commit for candidate in findings.related if candidate.confident}
