"""Takes the commands of a new or edited comment: authorises, acknowledges, and starts them."""

import logging

from bot.commands.command import Standing
from bot.commands.parsing import Order
from bot.commands.registry import COMMANDS, orders_in
from bot.service.job_context import JobContext
from bot.service.look import look_at
from bot.service.neighbours import Signatures
from bot.service.replies import refusal_key
from bot.service.session import Session
from bot.service.store import DAY
from bot.service.thread import Conversation
from bot.service.work import queue_for, refusal
from config.errors import InputError

log = logging.getLogger(__name__)


def take_comment(context: JobContext) -> None:
    job, comment = context.job, context.job.comment
    assert comment
    earlier = {order.key for order in orders_in(comment.model_copy(update={"body": job.before}), context.config)}
    orders = [order for order in orders_in(comment, context.config) if order.key not in earlier]
    state = context.thread_state(job.number)
    if orders or job.fresh or "looked" in state or "basis" in state:  # other talk costs no request
        talk = Conversation(context, job.number)
        context.forget(f"role:{job.sender}")  # a command goes by the permission of this moment
        orders = [order for order in orders if is_heard(talk, order, job.sender)]
        if orders:
            _obey(talk, orders)
        else:
            look_at(talk)
    state[f"comment:{comment.place}:{comment.id}"] = comment.digest


def is_heard(talk: Conversation, order: Order, sender: str) -> bool:
    if talk.issue.locked or {order.key, refusal_key(order.key)} & talk.answered or f"started:{order.key}" in talk.state:
        return False
    command = COMMANDS.get(order.name)
    if talk.context.may_triage(sender) or (command and command.open_to_author and sender == talk.issue.user.login):
        return True
    log.info("ignored a command from %s, who may not give it", sender)
    return False


def _obey(talk: Conversation, orders: list[Order]) -> None:
    context, job = talk.context, talk.context.job
    if not _within_allowance(talk, orders):
        return
    for order in orders:
        try:
            _start(talk, order)
        except InputError as error:
            talk.outbox.offer(refusal_key(order.key), refusal(error))
        talk.state[f"started:{order.key}"] = job.sender
    if talk.outbox.waiting() or any(COMMANDS[order.name].effort == "none" for order in orders):
        context.submit(job.then("publish"))
    context.writer.react_to_comment(orders[0].comment)  # last, so that a spent write budget can't hold up `/cancel`


def _within_allowance(talk: Conversation, orders: list[Order]) -> bool:
    context, sender = talk.context, talk.context.job.sender
    most = context.settings.author_repros_per_day
    if context.may_triage(sender):
        return True
    if all(context.store.admit(f"repros:{context.job.repository}:{sender}", order.key, most, DAY) for order in orders):
        return True
    for order in orders:
        if most and context.store.admit(f"repros-refused:{context.job.repository}:{sender}", order.key, 1, DAY):
            text = f"An issue's author may use `/repro` {most} times a day. Try again tomorrow, or ask a maintainer."
            talk.outbox.offer(refusal_key(order.key), text)
            context.submit(context.job.then("publish"))
        else:
            talk.outbox.settle(refusal_key(order.key))
    return False


def _start(talk: Conversation, order: Order) -> None:
    context, job, session = talk.context, talk.context.job, Session(talk)
    command = COMMANDS.get(order.name)
    if command is None:
        raise InputError("I don't know that command. `/crashbot help` lists them.")
    if not command.understands(order):
        raise command.misuse()
    if not talk.may_give(order, job.sender):
        raise InputError(f"That form of `/{command.name}` needs triage permission.")
    accepted = order.model_copy(update={"arguments": command.accept(order, session)})
    talk.state[f"accepted:{order.key}"] = job.sender
    if command.effort == "none":
        if text := command.run(accepted, session).text:
            talk.outbox.offer(order.key, text)
        if command.amend(order, Standing()).is_crash is False:
            Signatures(context).remove(talk.number)
    else:
        queue = queue_for(context.config) if command.effort == "runs" else "run"
        context.submit(job.then("command", id=order.key, queue=queue, sender=job.sender, order=accepted))
