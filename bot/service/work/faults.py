"""Faults of our own machine or network. They never become an answer: the job waits."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from bot.builds.cache import make_room
from bot.commands.command import Answer
from bot.model.findings import Findings, Row, Verdict
from bot.model.problems import Audience, Problem, ProblemKind, UnavailableError
from bot.sandbox.interface import SandboxError
from bot.service.context import JobContext
from bot.service.job import FaultError, OperatorFaultError
from bot.service.retries import HALF_MINUTE, TEN_MINUTES, backoff
from config.cache import cache_folder

MEGABYTE = 1 << 20
WAITS_FOR_LINKS = 7  # about ten minutes; a reporter's link may stay broken for good


def require_room(context: JobContext) -> None:
    """Evict from the cache until there is room for a run, or else put the job off."""
    cache, least_mb = cache_folder(), context.settings.min_free_mb
    cache.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(cache).free < least_mb * MEGABYTE:
        make_room(cache, least_mb * MEGABYTE)
    if shutil.disk_usage(cache).free < least_mb * MEGABYTE:
        seconds = context.settings.retry_seconds * HALF_MINUTE
        raise OperatorFaultError(f"less than {least_mb} MB are free in {cache}", seconds)


def require_no_fault(context: JobContext, answer: Answer | None, link_problems: Collection[Problem] = ()) -> None:
    """Put the job off if a fault had a part in its answer. `link_problems` are those of the report's own links."""
    require_room(context)
    if answer is None or answer.findings is None:
        return
    findings = answer.findings
    faults = list(findings.faults)
    if findings.verdict is Verdict.REPRODUCED or context.job.waits >= WAITS_FOR_LINKS:
        faults = [fault for fault in faults if fault not in link_problems]
    if faults:
        raise _fault_error(context, faults[0], _explanation(findings, faults[0]))
    if findings.reported and _may_lack_a_commit(findings.reported):
        require_fresh_mirror(context)


def require_fresh_mirror(context: JobContext) -> None:
    """Put the job off if the mirror could not be updated, since that may be why a revision was not found."""
    if context.mirror.failure:
        raise _fault_error(context, Problem(ProblemKind.NETWORK), context.mirror.failure)


@contextmanager
def waiting_on_faults(context: JobContext) -> Iterator[None]:
    """Turn the errors that stand for a fault of ours into a wait."""
    try:
        yield
    except SandboxError as error:
        raise _fault_error(context, Problem(ProblemKind.NO_SANDBOX), str(error)) from None
    except UnavailableError as error:
        if not error.problem.is_ours:
            raise
        raise _fault_error(context, error.problem, str(error)) from None


def _may_lack_a_commit(reported: Row) -> bool:
    """Tell whether a commit stood in for the reporter's revision, or that revision was not found."""
    problem = reported.outcome.problem
    if problem and problem.kind is ProblemKind.UNKNOWN_REVISION:
        return True
    return reported.revision.is_commit and not reported.revision.exact


def _fault_error(context: JobContext, fault: Problem, explanation: str) -> FaultError:
    # Each try reads the thread again, and a day's budget of builds takes hours to return, so these waits grow long.
    seconds = backoff(context.settings, context.job.waits, TEN_MINUTES)
    kind = OperatorFaultError if fault.audience is Audience.OPERATOR else FaultError
    return kind(f"{fault.kind}: {explanation}", seconds)


def _explanation(findings: Findings, fault: Problem) -> str:
    """Collect what the findings say of a fault, for the operator."""
    rows = filter(None, (findings.reported, findings.newest, *findings.probed))
    details = [row.outcome.detail for row in rows if row.outcome.problem == fault]
    return " ".join(dict.fromkeys([*details, *findings.obstacles])) or fault.subject
