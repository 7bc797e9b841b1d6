"""What a workflow gives the Action, and what the Action tells the workflow."""

import logging
import os
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from bot.apps.action.cache_key import claim_cache_key
from bot.apps.action.event import dispatched_job, is_own_comment, read_event
from bot.apps.action.reporting import report_run, set_outputs, write_summary
from bot.apps.action.thread_run import MINUTE_SECONDS, ThreadRun
from bot.apps.action.warming import warm
from bot.builds.cache import evict
from bot.git.mirror import sync_mirror
from bot.github.errors import GitHubError, OutageError
from bot.github.public import TokenAccount, fetch_repository
from bot.host.scratch import tree_size
from bot.model.case import Project
from bot.service.job import Job
from bot.service.repository.hosted import within_ceilings
from config.cache import cache_folder
from config.errors import InputError
from config.loading import load_config
from config.logs import start_logging
from config.redaction import redact
from config.settings import Settings, load_settings

log = logging.getLogger(__name__)

THREAD_EVENTS = ("issues", "issue_comment")
WARMING_EVENTS = ("schedule", "workflow_dispatch", "push")  # only these may save a cache
EVENTS = (*THREAD_EVENTS, "release", *WARMING_EVENTS)

CANCEL_SECONDS = 7  # the runner kills a step ten seconds after it was cancelled
RUNNER_SHARE = 0.75  # of the runner's memory and free disk may go to one sandbox
MEGABYTE = 1 << 20


class _OutOfTime(BaseException):
    """A cancelled run has not stopped by itself. No job's handler may catch this."""


def run_workflow(minutes: float) -> bool:
    """Handle the workflow's event, and tell whether all went well."""
    settings, name = _fitted_to_runner(load_settings()), _variable("GITHUB_EVENT_NAME")
    if name not in EVENTS:
        raise InputError(f"the workflow was started by `{name}`; the Action takes {', '.join(EVENTS)}")
    _check_token(settings)
    if name == "issue_comment" and is_own_comment(name, Path(_variable("GITHUB_EVENT_PATH"))):
        return True
    job, just_closed = _event_job(name)
    start_logging(settings)
    with _workflow_commands_off():
        problems = _work_on_event(settings, job, just_closed, minutes) if job else _warm_cache(settings)
    for problem in dict.fromkeys(problems):
        print("::error::" + redact(problem).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
    return not problems


def _event_job(name: str) -> tuple[Job | None, bool]:
    """Return the job, or None for a run that only warms the cache, and whether the event closed an issue."""
    issue = os.environ.get("CRASHBOT_ISSUE", "").strip()
    if name == "workflow_dispatch" and issue:
        return dispatched_job(issue, fetch_repository(_variable("GITHUB_REPOSITORY")).id), False
    if name in WARMING_EVENTS:
        return None, False
    return read_event(name, Path(_variable("GITHUB_EVENT_PATH")))


def _work_on_event(settings: Settings, job: Job, just_closed: bool, minutes: float) -> list[str]:
    del os.environ["GITHUB_TOKEN"]  # no child needs it
    run = ThreadRun(settings, job, minutes * MINUTE_SECONDS)

    def on_cancel(*_: object) -> None:
        run.interrupt()
        if not signal.getitimer(signal.ITIMER_REAL)[0]:
            signal.alarm(CANCEL_SECONDS)

    signal.signal(signal.SIGALRM, _raise_out_of_time)
    signal.signal(signal.SIGINT, on_cancel)
    signal.signal(signal.SIGTERM, on_cancel)
    try:
        run.run(just_closed=just_closed)
        report_run(run, job)
    except _OutOfTime:
        run.problems.append("The workflow was cancelled before all was written")
    signal.alarm(0)
    return run.problems


def _raise_out_of_time(*_: object) -> NoReturn:
    raise _OutOfTime


def _warm_cache(settings: Settings) -> list[str]:
    name, cache, account = _variable("GITHUB_REPOSITORY"), cache_folder(), TokenAccount(settings)
    found = fetch_repository(name)
    config = within_ceilings(load_config(found.config_text, name), settings)
    git = sync_mirror(found.clone_url, cache, str(found.id), account.git_token(0, found.id))
    problems = warm(Project(name, config, cache, git, settings.sandbox, found.id, found.host))
    evict(cache)
    key = claim_cache_key(account.connect(), found.id, tree_size(cache))
    set_outputs({"cache-key": key or ""})
    write_summary([f"The cache is saved as `{key}`." if key else "The cache is too large to be saved."], problems)
    return problems


def _fitted_to_runner(settings: Settings) -> Settings:
    """Keep a build from taking all of the runner's memory or disk, which would end the job without a word."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    memory_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / MEGABYTE
    disk_mb = shutil.disk_usage(cache_folder()).free / MEGABYTE
    ceilings = {
        "max_memory_mb": settings.max_memory_mb or int(memory_mb * RUNNER_SHARE),
        "max_disk_mb": settings.max_disk_mb or int(disk_mb * RUNNER_SHARE),
    }
    return settings.model_copy(update=ceilings)


def _variable(name: str) -> str:
    if not os.environ.get(name, "").strip():
        raise InputError(f"{name} is not set; `crashbot action` runs as a step of a GitHub workflow")
    return os.environ[name]


def _check_token(settings: Settings) -> None:
    _variable("GITHUB_TOKEN")
    try:
        log.debug("the token acts as %s", TokenAccount(settings).identity.login)
    except OutageError:
        return  # the jobs wait for GitHub
    except GitHubError as error:
        raise InputError(f"GitHub refuses GITHUB_TOKEN: {error}") from None


@contextmanager
def _workflow_commands_off() -> Iterator[None]:
    """Keep the runner from obeying commands that it finds in our output, since our log quotes strangers."""
    word = secrets.token_hex(16)
    print(f"::stop-commands::{word}", flush=True)
    try:
        yield
    finally:
        print(f"::{word}::", flush=True)
