"""`python -m tasks.worker [QUEUE...]`: one Celery worker for each queue, so that no queue waits for another."""

import logging
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from multiprocessing.sharedctypes import RawValue
from typing import Any
from urllib.parse import urlsplit

from celery import signals

from bot.github.app import App
from bot.sandbox.choose import reap
from config.errors import InputError
from config.settings import Settings
from tasks.broker import TASK, make_celery, queue_key
from tasks.processes import run_service, supervise
from tasks.runner import Runner
from tasks.unfinished import QUEUES

log = logging.getLogger(__name__)


def work(settings: Settings) -> int:
    """Run the workers of the queues that the command line names, or of all."""
    queues = sys.argv[1:] or QUEUES
    if unknown := set(queues) - set(QUEUES):
        raise InputError(f"there is no queue `{unknown.pop()}`; the queues are {', '.join(QUEUES)}")
    return supervise(workers(settings, queues))


def workers(settings: Settings, queues: Sequence[str] = QUEUES) -> dict[str, Callable[[], object]]:
    """Check the settings, and return the function that runs each worker."""
    App(settings)  # a wrong key should stop the start, not every job
    address = urlsplit(settings.require_redis_url())
    if address.scheme != "unix" and not address.password:
        log.warning("REDIS_URL has no password, so whoever can reach it can change jobs and findings")
    reap()
    return {f"the {queue} worker": partial(_consume, settings, queue) for queue in queues}


def _consume(settings: Settings, queue: str) -> None:
    celery = make_celery(settings, for_worker=True)
    stopping: Any = RawValue("b")  # shared with the pool, whose jobs poll it and hand themselves back

    @cache
    def runner() -> Runner:
        """Make this pool process's runner, once."""
        return Runner(settings, lambda: bool(stopping.value))

    def run_job(name: str) -> None:
        """Take one message."""
        runner().run(name)

    celery.task(name=TASK, shared=False)(run_job)
    signals.worker_shutting_down.connect(lambda **_: setattr(stopping, "value", 1), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Celery from replacing ours
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    celery.Worker(
        hostname=f"{queue}@{socket.gethostname()}",
        queues=[queue_key(queue)],
        concurrency=getattr(settings, f"{queue}_workers"),
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


if __name__ == "__main__":
    run_service(work)
