"""The Celery app. Its messages hold only a job's id: the list of unfinished jobs is what counts."""

from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery

from config.settings import Settings

TASK = "crashbot.run_job.v1"


def queue_key(queue: str) -> str:
    """Name a queue's list in Redis."""
    return f"crashbot.{queue}"


def make_celery(settings: Settings, *, for_worker: bool = False) -> Any:
    """Make the Celery app. Only a worker's waits for Redis to come back."""
    # The shortest visibility timeout of any process holds for all, so all use the same.
    transport: dict[str, float] = {"visibility_timeout": settings.visibility_seconds, "socket_connect_timeout": 1}
    if not for_worker:
        transport |= {"max_retries": 0, "socket_timeout": 1}  # fail at once: GitHub waits only ten seconds
    celery = Celery("crashbot", set_as_current=for_worker, fixups=[])
    celery.conf.update(
        broker_url=_broker_url(settings.require_redis_url()),
        broker_transport_options=transport,
        broker_connection_max_retries=None if for_worker else 0,
        broker_connection_retry_on_startup=True,
        task_publish_retry=False,
        task_ignore_result=True,
        task_default_queue=queue_key("quick"),
        # Together these keep a process from reserving a job while it runs another.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_proc_alive_timeout=60,
    )
    return celery


def _broker_url(url: str) -> str:
    """Spell a redis-py URL as kombu wants it."""
    if not url.startswith("rediss://"):
        return url.replace("unix://", "redis+socket://").replace("?db=", "?virtual_host=")
    # Unlike redis-py, kombu checks no certificate unless it is told to.
    parts = urlsplit(url)
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query))
    return parts._replace(query=urlencode(options)).geturl()
