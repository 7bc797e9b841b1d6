"""When a job is tried again, and when it is given up. The workers, the Action and the command line all go by this."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from bot.github.errors import OutageError, RateLimitError
from bot.service.job import (
    FaultError,
    Job,
    LaterError,
    NotFoundYetError,
    OperatorFaultError,
    ReportChangedError,
    TurnOverError,
)
from bot.service.store import DAY
from config.settings import Settings

log = logging.getLogger(__name__)

OLDEST_JOB_SECONDS = 7 * DAY
STUCK_AFTER_WAITS = 3
TRIES_IN_PLACE = 5

# Waits are multiples of CRASHBOT_RETRY_SECONDS, which is 5 by default.
HALF_MINUTE = 6
MINUTE = 12
TEN_MINUTES = 120

Value = TypeVar("Value")


@dataclass(frozen=True)
class Retry:
    """A job to run again, with its counts brought up to date."""

    job: Job
    seconds: float
    reason: str
    is_stuck: bool = False  # it has met a fault several times
    needs_operator: bool = False


@dataclass(frozen=True)
class GiveUp:
    """A job that is not run again."""

    cause: str  # fit for a public comment


def after_error(job: Job, error: Exception, settings: Settings) -> Retry | GiveUp:
    """Decide what becomes of a job whose attempt raised this error."""
    if not isinstance(error, LaterError):
        failures = job.failures + 1
        if failures >= settings.attempts:
            return GiveUp(f"each of {settings.attempts} attempts ended in an error of my own, which is in my log")
        return Retry(job.model_copy(update={"failures": failures}), settings.retry_seconds * failures, "it failed")
    if time.time() - job.submitted > OLDEST_JOB_SECONDS:
        return GiveUp("it could not be done within a week")
    counts = {
        "waits": job.waits + isinstance(error, FaultError),
        "not_found": job.not_found + isinstance(error, NotFoundYetError),
        "restarts": job.restarts + isinstance(error, ReportChangedError),
        "turns": job.turns + isinstance(error, TurnOverError),
    }
    is_stuck = isinstance(error, FaultError) and counts["waits"] >= STUCK_AFTER_WAITS
    needs_operator = isinstance(error, OperatorFaultError)
    return Retry(job.model_copy(update=counts), error.seconds, str(error), is_stuck, needs_operator)


def backoff(settings: Settings, waits: int, longest: int = MINUTE) -> float:
    """Return the wait after a fault. It doubles with each earlier one, up to `longest` times the first."""
    return settings.retry_seconds * min(1 << waits, longest)


def retry_in_place(work: Callable[[], Value], settings: Settings, longest_seconds: float) -> Value:
    """Sleep through GitHub's passing faults where no queue can hold the work. A longer wait raises the fault."""

    def seconds_asked(error: BaseException | None) -> float | None:
        if isinstance(error, RateLimitError):
            return error.seconds or settings.retry_seconds * MINUTE
        if isinstance(error, LaterError):
            return error.seconds
        return None

    def is_worth_waiting(error: BaseException) -> bool:
        return isinstance(error, LaterError | OutageError) and (seconds_asked(error) or 0) <= longest_seconds

    def wait(attempt: RetryCallState) -> float:
        assert attempt.outcome
        error = attempt.outcome.exception()
        seconds = seconds_asked(error) or backoff(settings, attempt.attempt_number - 1)
        log.warning("waiting %.0f s: %s", seconds, error)
        return seconds

    stop = stop_after_attempt(TRIES_IN_PLACE)
    return Retrying(retry=retry_if_exception(is_worth_waiting), wait=wait, stop=stop, reraise=True)(work)
