"""Takes the commands of a new or edited comment: authorises, acknowledges, and starts them."""

import logging

from bot.commands.base import Standing
from bot.commands.parsing import Order
from bot.commands.registry import COMMANDS, orders_in
from bot.conversation.desk import Desk
from bot.conversation.look import look_at
from bot.conversation.neighbours import Signatures
from bot.conversation.replies import refusal_key
from bot.conversation.session import Session
from bot.conversation.store import DAY
from bot.conversation.thread import Conversation
from bot.conversation.work import queue_for, refusal
from config.errors import InputError

log = logging.getLogger(__name__)


def take_comment(desk: Desk) -> None:
    job, comment = desk.job, desk.job.comment
    assert comment
    earlier = {order.key for order in orders_in(comment.model_copy(update={"body": job.before}), desk.config)}
    orders = [order for order in orders_in(comment, desk.config) if order.key not in earlier]
    state = desk.thread_state(job.number)
    if orders or job.fresh or "looked" in state or "basis" in state:  # other talk costs no request
        talk = Conversation(desk, job.number)
        desk.forget(f"role:{job.sender}")  # a command goes by the permission of this moment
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
    if talk.desk.may_triage(sender) or (command and command.open_to_author and sender == talk.issue.user.login):
        return True
    log.info("ignored a command from %s, who may not give it", sender)
    return False


def _obey(talk: Conversation, orders: list[Order]) -> None:
    desk, job = talk.desk, talk.desk.job
    if not _within_allowance(talk, orders):
        return
    for order in orders:
        try:
            _start(talk, order)
        except InputError as error:
            talk.outbox.offer(refusal_key(order.key), refusal(error))
        talk.state[f"started:{order.key}"] = job.sender
    if talk.outbox.waiting() or any(COMMANDS[order.name].effort == "none" for order in orders):
        desk.submit(job.then("publish"))
    desk.writer.react_to_comment(orders[0].comment)  # last, so that a spent write budget can't hold up `/cancel`


def _within_allowance(talk: Conversation, orders: list[Order]) -> bool:
    desk, sender = talk.desk, talk.desk.job.sender
    most = desk.settings.author_repros_per_day
    if desk.may_triage(sender):
        return True
    if all(desk.store.admit(f"repros:{desk.job.repository}:{sender}", order.key, most, DAY) for order in orders):
        return True
    for order in orders:
        if most and desk.store.admit(f"repros-refused:{desk.job.repository}:{sender}", order.key, 1, DAY):
            text = f"An issue's author may use `/repro` {most} times a day. Try again tomorrow, or ask a maintainer."
            talk.outbox.offer(refusal_key(order.key), text)
            desk.submit(desk.job.then("publish"))
        else:
            talk.outbox.settle(refusal_key(order.key))
    return False


def _start(talk: Conversation, order: Order) -> None:
    desk, job, session = talk.desk, talk.desk.job, Session(talk)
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
            Signatures(desk).remove(talk.number)
    else:
        queue = queue_for(desk.config) if command.effort == "runs" else "run"
        desk.submit(job.then("command", id=order.key, queue=queue, sender=job.sender, order=accepted))
