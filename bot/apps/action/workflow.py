"""What a workflow gives the Action, and what the Action tells the workflow."""

import os
import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.apps.action.event import read_event
from bot.apps.action.run import ThreadRun
from bot.apps.action.warming import warm
from bot.apps.cli.opening import open_project
from bot.github.errors import GitHubError, OutageError
from bot.github.public import TokenAccount
from bot.service.jobs import Job
from config.errors import InputError
from config.logs import start_logging
from config.redaction import redact
from config.settings import Settings, load_settings

THREAD_EVENTS = ("issues", "issue_comment")
WARMING_EVENTS = ("schedule", "workflow_dispatch", "push")  # only these may save a cache
EVENTS = (*THREAD_EVENTS, "release", *WARMING_EVENTS)


def run_workflow(minutes: float) -> bool:
    """Whether all went well."""
    settings, name = load_settings(), _variable("GITHUB_EVENT_NAME")
    if name not in EVENTS:
        raise InputError(f"the workflow was started by `{name}`; the Action takes {', '.join(EVENTS)}")
    _check_token(settings)
    event = None if name in WARMING_EVENTS else read_event(name, Path(_variable("GITHUB_EVENT_PATH")))
    start_logging(settings)
    with _workflow_commands_off():
        if event:
            problems = _converse(settings, *event, minutes)
        else:
            problems = warm(open_project(_variable("GITHUB_REPOSITORY"), None, None, settings.sandbox, online=True))
    for problem in dict.fromkeys(problems):
        print("::error::" + redact(problem).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
    return not problems


def _converse(settings: Settings, job: Job, just_closed: bool, minutes: float) -> list[str]:
    del os.environ["GITHUB_TOKEN"]  # no child needs it
    run = ThreadRun(settings, job, minutes * 60)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: run.interrupt())
    run.run(just_closed=just_closed)
    return run.problems


def _variable(name: str) -> str:
    if not os.environ.get(name, "").strip():
        raise InputError(f"{name} is not set; `crashbot action` runs as a step of a GitHub workflow")
    return os.environ[name]


def _check_token(settings: Settings) -> None:
    _variable("GITHUB_TOKEN")
    try:
        TokenAccount(settings).identity  # noqa: B018
    except OutageError:
        return  # the jobs wait for GitHub
    except GitHubError as error:
        raise InputError(f"GitHub refuses GITHUB_TOKEN: {error}") from None


@contextmanager
def _workflow_commands_off() -> Iterator[None]:
    """The runner obeys commands that it finds in a step's output, and our log quotes strangers."""
    word = secrets.token_hex(16)
    print(f"::stop-commands::{word}", flush=True)
    try:
        yield
    finally:
        print(f"::{word}::", flush=True)
