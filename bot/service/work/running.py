"""Runs a long job. One runs in a thread at a time; it stores its result, and leaves GitHub to the publish job."""

import logging
from collections.abc import Callable
from dataclasses import replace

from bot.commands.command import Answer
from bot.model.case import CancelledError
from bot.model.findings import Findings
from bot.service.context import JobContext
from bot.service.job import FaultError, LaterError, QueueName
from bot.service.repository.recheck_list import RecheckList
from bot.service.retries import MINUTE
from bot.service.thread.conversation import Conversation
from bot.service.thread.replies import Effects
from bot.service.work.faults import require_no_fault, require_room, waiting_on_faults
from bot.service.work.request import ThreadRequest
from bot.service.work.thread_watcher import PausedError, ThreadWatcher
from config.schema import RepoConfig, SourceBuild

log = logging.getLogger(__name__)

WAITING = "Waiting to run"
CANCELLED_NOTE = "The triage was cancelled; `/repro` runs it again."

Work = Callable[[ThreadRequest], Answer | None]


def queue_for(config: RepoConfig, *, if_mixed: QueueName = "build") -> QueueName:
    """Choose the queue for a repository's runs, by whether its builds are compiled."""
    compiled = [isinstance(build, SourceBuild) for build in config.builds]
    if not any(compiled):
        return "run"
    if all(compiled):
        return "build"
    return if_mixed


def work_on_thread(context: JobContext, work: Work, reply_key: str | None = None) -> None:
    """Do a job's work under the thread's lease, then store its answer and have that published."""
    job = context.job
    if job.kind != "recheck" and not context.quotas.may_run(job):
        raise LaterError("over the quota of runs", context.settings.retry_seconds * MINUTE)
    require_room(context)
    with context.store.lease(f"work:{job.repository}:{job.number}") as is_held:
        conversation = Conversation(context, job.number)
        state = conversation.state
        state.progress_reply = None  # what an attempt that died has left
        if conversation.issue.locked:
            state.queued_basis = None
            return
        state.current_basis = conversation.basis
        watcher = ThreadWatcher(conversation, is_held)
        try:
            answer = _attempt(work, ThreadRequest(conversation, watcher), watcher)
        except FaultError:
            watcher.probes.clear()  # the fault may have spoilt some of them
            watcher.show_waiting(WAITING)
            raise
        finally:
            state.progress_reply = None
        watcher.probes.clear()
        if answer:
            _store(conversation, watcher, answer, reply_key or job.id)


def offer_answer(conversation: Conversation, key: str, answer: Answer) -> None:
    """Put an answer's reply and effects into the thread's outbox."""
    outbox = conversation.state.outbox
    if answer.check_run or answer.close_as_duplicate_of:
        effects = Effects(check_run=answer.check_run, close_as_duplicate_of=answer.close_as_duplicate_of)
        outbox.offer_effects(key, effects)
    if answer.text:
        outbox.offer(key, answer.text, repeats_comment=answer.repeats_comment)


def _attempt(work: Work, request: ThreadRequest, watcher: ThreadWatcher) -> Answer | None:
    context = request.conversation.context
    try:
        watcher.check_now()
        with waiting_on_faults(context):
            answer = work(request)
        watcher.check_now()
    except CancelledError as error:
        log.info("cancelled")
        return _answer_after_stop(request.conversation, watcher, is_final=not isinstance(error, PausedError))
    require_no_fault(context, answer, request.link_problems)
    return answer


def _answer_after_stop(conversation: Conversation, watcher: ThreadWatcher, *, is_final: bool) -> Answer:
    """Keep what was found until then, perhaps by an earlier attempt or the preview."""
    call = conversation.context.job.order
    text = f"Cancelled `/{call.name}`." if call else None
    record = watcher.draft if watcher.is_stored else conversation.record
    if record is None or record.findings.progress is None or record.basis != conversation.basis:
        return Answer(text)
    findings = record.findings
    if not record.complete:
        findings = replace(findings, notes=(CANCELLED_NOTE, *findings.notes))
        watcher.is_to_be_redone = not is_final
    return Answer(text, findings)


def _store(conversation: Conversation, watcher: ThreadWatcher, answer: Answer, reply_key: str) -> None:
    context = conversation.context
    findings: Findings | None = answer.findings
    if findings is None and watcher.is_stored:
        findings = watcher.draft.findings
    if findings is not None:
        watcher.store(replace(findings, progress=None), complete=not watcher.is_to_be_redone)
        RecheckList(context.storage).update(conversation.issue, findings)
        for obstacle in findings.obstacles:
            log.warning("could not run: %s", obstacle)
    offer_answer(conversation, reply_key, answer)
    if findings is not None or answer.text:
        context.submit(context.job.then("publish"))
