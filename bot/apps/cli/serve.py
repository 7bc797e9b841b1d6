"""`crashbot serve`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

Data = Annotated[Path | None, Option("--data", metavar="DIR", help="Where its own Redis keeps the unfinished jobs.")]


def serve(data: Data = None) -> None:
    """Run the receiver, the workers and the scheduler, and a Redis unless REDIS_URL names one."""
    from contextlib import ExitStack
    from functools import partial

    from platformdirs import user_state_path
    from pydantic import SecretStr

    from bot.web import serve_web
    from config.logs import start_logging
    from config.settings import load_settings
    from tasks.local_redis import local_redis, watch_redis
    from tasks.processes import supervise
    from tasks.scheduler import schedule
    from tasks.worker import workers

    settings = load_settings()
    start_logging(settings)
    settings.require_webhook_secret()
    settings.require_app()
    with ExitStack() as stack:
        parts: dict[str, Callable[[], object]] = {}
        if not settings.redis_url:
            url, _ = stack.enter_context(local_redis((data or user_state_path("crashbot")).resolve()))
            settings = settings.model_copy(update={"redis_url": SecretStr(url)})
            parts["Redis"] = partial(watch_redis, url)
        parts |= {"the receiver": partial(serve_web, settings), "the scheduler": partial(schedule, settings)}
        raise Exit(supervise(parts | workers(settings)))
