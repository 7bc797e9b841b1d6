"""`python -m tasks.scheduler`: sends the jobs that are due, and starts the recurring ones. Running two is harmless."""

import logging
import signal
import threading
from uuid import uuid4

from bot.service.job import Job
from bot.service.store import SERVED, Store, StoreOutageError
from config.settings import Settings
from tasks.processes import run_service
from tasks.redis_store import RedisStore, connect
from tasks.unfinished import UnfinishedJobs

log = logging.getLogger(__name__)


def schedule(settings: Settings) -> int:
    """Run until a signal asks it to stop."""
    client = connect(settings)
    store, jobs = RedisStore(client, settings), UnfinishedJobs(client, settings)
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    while not stopping.is_set():
        try:
            jobs.send_due()
            _start_recurring(settings, store, jobs)
        except StoreOutageError as error:
            log.warning("%s", error)
        stopping.wait(settings.sweep_seconds)
    return 0


def _start_recurring(settings: Settings, store: Store, jobs: UnfinishedJobs) -> None:
    def is_due(name: str, seconds: float) -> bool:
        """Tell whether that long has passed since any scheduler last said so."""
        return store.admit(f"clock:{name}", uuid4().hex, 1, seconds)

    if is_due("discover", settings.discover_seconds):
        jobs.submit(Job(kind="discover", id="discover"))
    if is_due("catch-up", settings.catch_up_seconds):
        for repository, installation in store.fields(SERVED).items():
            job = Job(
                kind="catch_up", id=f"catch-up-{repository}", repository=int(repository), installation=int(installation)
            )
            jobs.submit(job)
            if is_due(f"recheck:{repository}", settings.recheck_seconds):
                jobs.submit(job.then("plan_rechecks", queue="run"))


if __name__ == "__main__":
    run_service(schedule)
