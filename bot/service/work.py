"""Long jobs. One runs in a thread at a time; it stores its result, and leaves GitHub to the publish step."""

import logging
from collections.abc import Callable
from dataclasses import replace

from bot.commands.command import Answer
from bot.commands.registry import COMMANDS
from bot.comment.quoting import prose
from bot.model.case import CancelledError
from bot.model.findings import Findings
from bot.service.hindrances import require_room, require_unhindered
from bot.service.job_context import JobContext
from bot.service.jobs import LaterError, QueueName
from bot.service.replies import WORKING
from bot.service.session import Session
from bot.service.thread import Conversation
from bot.service.watch_list import WatchList
from bot.service.watcher import ThreadWatcher
from bot.triage.steps import needs_compiling
from config.errors import InputError
from config.schema import RepoConfig, SourceBuild

log = logging.getLogger(__name__)


def queue_for(config: RepoConfig, *, if_mixed: QueueName = "build") -> QueueName:
    """Where work belongs, going by whether the config's builds are compiled."""
    compiled = {isinstance(build, SourceBuild) for build in config.builds}
    return if_mixed if len(compiled) == 2 else "build" if True in compiled else "run"


def run_triage(context: JobContext) -> None:
    def triage(session: Session) -> Answer | None:
        talk = session.talk
        if talk.is_current or talk.standing.is_crash is False:
            return None
        if not talk.issue.is_open and not talk.main_comments:
            del talk.state["seen"]  # so that reopening starts it anew
            return None
        job = context.job
        if job.queue != queue_for(context.config) == "build" and needs_compiling(session.any_case):
            context.submit(job.model_copy(update={"id": f"{job.id}-compiled", "queue": "build"}))
            return None
        return Answer(findings=session.triage())

    work_on_thread(context, triage)


def run_command(context: JobContext) -> None:
    order = context.job.order
    assert order

    def obey(session: Session) -> Answer | None:
        if context.job.id in session.talk.answered:
            return None
        try:
            return COMMANDS[order.name].run(order, session)
        except InputError as error:
            return Answer(refusal(error))

    work_on_thread(context, obey, reply_key=context.job.id)


def refusal(error: InputError) -> str:
    """One line, as a sentence. The message may quote the report."""
    text = str(error).strip()
    first_is_word = text.partition(" ")[0].isalpha()
    return prose((text[0].upper() if first_is_word else text[0]) + text[1:] + ("" if text[-1] in ".`" else "."))


def work_on_thread(context: JobContext, work: Callable[[Session], Answer | None], reply_key: str | None = None) -> None:
    job = context.job
    if job.kind != "recheck" and not context.within_quota(job):
        raise LaterError("over the quota of runs", context.settings.retry_seconds * 12)
    require_room(context)
    with context.store.lease(f"work:{job.repository}:{job.number}") as is_held:
        talk = Conversation(context, job.number)
        del talk.state[WORKING]  # what an attempt that died has left
        if talk.issue.locked:
            del talk.state["seen"]
            return
        talk.state["basis"] = talk.basis
        watcher = ThreadWatcher(talk, is_held)
        try:
            watcher.check_now()
            answer = work(Session(talk, watcher))
            watcher.check_now()
        except CancelledError:
            log.info("cancelled")
            answer = Answer(f"Cancelled `/{job.order.name}`." if job.order else None, _stopped(watcher, talk))
        finally:
            del talk.state[WORKING]
        try:
            require_unhindered(context, answer)
        finally:
            watcher.probes.clear()
        if answer is None:
            return
        findings = answer.findings or (watcher.draft.findings if watcher.is_stored else None)
        if findings is not None:
            watcher.store(replace(findings, progress=None), complete=True)
            WatchList(context).update(talk.issue, findings)
            for obstacle in findings.obstacles:
                log.warning("could not run: %s", obstacle)
        if answer.text:
            talk.outbox.offer(reply_key or job.id, answer.text, repeats_comment=answer.repeats_comment)
        if findings is not None or answer.text:
            context.submit(job.then("publish"))


def _stopped(watcher: ThreadWatcher, talk: Conversation) -> Findings | None:
    """What was found until then, perhaps by an earlier attempt or the preview."""
    record = watcher.draft if watcher.is_stored else talk.record
    if record is None or record.findings.progress is None or record.basis != talk.basis:
        return None
    if record.complete:
        return record.findings
    return replace(record.findings, notes=(*record.findings.notes, "The triage was cancelled; `/repro` runs it again."))
