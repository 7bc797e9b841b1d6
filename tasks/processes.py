"""Starts and stops the service's processes."""

import logging
import multiprocessing
import signal
import sys
from collections.abc import Callable, Mapping
from multiprocessing.connection import wait
from typing import NoReturn

from config.errors import CrashbotError, InputError
from config.logs import start_logging
from config.settings import Settings, load_settings

log = logging.getLogger(__name__)

STOP_SECONDS = 25  # most platforms kill a process 30 seconds after asking it to stop


def run_service(main: Callable[[Settings], int]) -> NoReturn:
    """Run one part of the service with its settings and its log, and exit with its status."""
    try:
        settings = load_settings()
        start_logging(settings)
        sys.exit(main(settings))
    except CrashbotError as error:
        print(f"crashbot: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def supervise(parts: Mapping[str, Callable[[], object]]) -> int:
    """Run each part in a process until one ends or a signal comes, then stop all. Return 0 after a signal."""
    fork = multiprocessing.get_context("fork")
    processes = [fork.Process(target=part, name=name) for name, part in parts.items()]
    for process in processes:
        process.start()
    told, tell = fork.Pipe(duplex=False)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: tell.send(None))
    ended = wait([told, *(process.sentinel for process in processes)])
    status = 0 if told.poll() else 1
    for process in processes:
        if status and process.sentinel in ended:
            log.error("%s has ended, so the rest will stop", process.name)
        process.terminate()
    for process in processes:
        process.join(STOP_SECONDS)
        process.kill()
    return status
