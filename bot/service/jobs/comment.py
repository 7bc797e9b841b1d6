"""The `comment` job: authorises, acknowledges and starts the commands of a new or edited comment."""

import logging

from bot.commands.command import Corrections
from bot.commands.parsing import CommandCall
from bot.commands.registry import COMMANDS, calls_in
from bot.service.context import JobContext
from bot.service.jobs.command import refusal
from bot.service.jobs.thread_change import take_up_change
from bot.service.repository.duplicates import IssueIndex
from bot.service.store import DAY
from bot.service.thread.conversation import Conversation
from bot.service.thread.replies import refusal_key
from bot.service.thread.state import ThreadState
from bot.service.work.request import ThreadRequest
from bot.service.work.running import offer_answer, queue_for
from config.errors import InputError

log = logging.getLogger(__name__)


def run(context: JobContext) -> None:
    """Obey the commands that the comment added, or else treat it as a change of the thread."""
    job, comment = context.job, context.job.comment
    assert comment
    earlier = {call.key for call in calls_in(comment.model_copy(update={"body": job.before}), context.config)}
    calls = [call for call in calls_in(comment, context.config) if call.key not in earlier]
    state = ThreadState(context.storage, job.number)
    if calls or job.fresh or state.is_known:  # other comments cost no request
        conversation = Conversation(context, job.number)
        context.repository.forget_role(job.sender)  # a command goes by the permission of this moment
        calls = [call for call in calls if is_to_be_obeyed(conversation, call, job.sender)]
        if calls:
            _obey(conversation, calls)
        else:
            take_up_change(conversation)
    state.note_taken(comment)


def is_to_be_obeyed(conversation: Conversation, call: CommandCall, sender: str) -> bool:
    """Tell whether a command is new, and comes from somebody who gets an answer to it."""
    if conversation.issue.locked or conversation.state.has_started(call):
        return False
    if call.key in conversation.answered or refusal_key(call.key) in conversation.answered:
        return False
    command = COMMANDS.get(call.name)
    if command and command.open_to_author and sender == conversation.issue.user.login:
        return True
    if conversation.context.repository.may_triage(sender):
        return True
    log.info("ignored a command from %s, who may not give it", sender)
    conversation.state.note_permission(call, sender, is_accepted=False)
    return False


def _obey(conversation: Conversation, calls: list[CommandCall]) -> None:
    context, job, state = conversation.context, conversation.context.job, conversation.state
    if not _is_within_allowance(context, calls):
        _refuse_for_today(conversation, calls)
        return
    for call in calls:
        try:
            _start(conversation, call)
        except InputError as error:
            state.outbox.offer(refusal_key(call.key), refusal(error))
        state.note_started(call, job.sender)
    if state.outbox.waiting() or any(COMMANDS[call.name].effort == "none" for call in calls):
        context.submit(job.then("publish"))
    context.writer.react_to_comment(calls[0].comment)  # last, so that a spent write budget can't hold up `/cancel`


def _is_within_allowance(context: JobContext, calls: list[CommandCall]) -> bool:
    job = context.job
    if context.repository.may_triage(job.sender):
        return True
    window, most = f"repros:{job.repository}:{job.sender}", context.settings.author_repros_per_day
    return all(context.store.admit(window, call.key, most, DAY) for call in calls)


def _refuse_for_today(conversation: Conversation, calls: list[CommandCall]) -> None:
    """Void an author's commands, with one reply a day."""
    context, job, outbox = conversation.context, conversation.context.job, conversation.state.outbox
    most = context.settings.author_repros_per_day
    for call in calls:
        if most and context.store.admit(f"repros-refused:{job.repository}:{job.sender}", call.key, 1, DAY):
            text = f"An issue's author may use `/repro` {most} times a day. Try again tomorrow, or ask a maintainer."
            outbox.offer(refusal_key(call.key), text)
            context.submit(job.then("publish"))
        else:
            outbox.settle(refusal_key(call.key))


def _start(conversation: Conversation, call: CommandCall) -> None:
    context, job, request = conversation.context, conversation.context.job, ThreadRequest(conversation)
    command = COMMANDS.get(call.name)
    if command is None:
        raise InputError("I don't know that command. `/crashbot help` lists them.")
    if not command.understands(call):
        raise command.misuse()
    if not conversation.may_give(call, job.sender):
        raise InputError(f"That form of `/{command.name}` needs triage permission.")
    accepted = call.model_copy(update={"arguments": command.accept(call, request)})
    conversation.state.note_permission(call, job.sender, is_accepted=True)
    if command.effort == "none":
        offer_answer(conversation, call.key, command.run(accepted, request))
        if command.amend(call, Corrections()).is_crash is False:
            IssueIndex(context).remove(conversation.number)
    else:
        queue = queue_for(context.config) if command.effort == "runs" else "run"
        context.submit(job.then("command", id=call.key, queue=queue, order=accepted))
