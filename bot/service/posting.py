"""Posts findings that were made outside the service, as `--post` does."""

from dataclasses import replace
from functools import partial

from bot.github.public import TokenAccount
from bot.github.reader import read_repository
from bot.model.case import Project
from bot.model.findings import Findings
from bot.service.context import JobContext, Services
from bot.service.job import EndedError, Job, LaterError
from bot.service.jobs.publish import publish
from bot.service.retries import retry_in_place
from bot.service.store import MemoryStore
from bot.service.thread.conversation import Conversation
from bot.service.work.thread_watcher import new_record
from config.errors import CrashbotError, InputError
from config.settings import load_settings

LONGEST_WAIT_SECONDS = 120

_store = MemoryStore()  # one for the process, so that the write budget spans a whole sweep


class _NoQueue:
    def submit(self, job: Job, delay: float = 0) -> None:
        """Refuse: publishing starts no further job."""
        raise AssertionError(f"publishing queued a {job.kind} job")


def post_findings(project: Project, number: int, findings: Findings) -> None:
    """Write the comment and the labels of an issue with GITHUB_TOKEN."""
    settings = load_settings()
    if not settings.token or not project.name:
        raise InputError("posting needs GITHUB_TOKEN, and an issue given by its URL or as OWNER/NAME#N")
    if findings.faults:
        raise CrashbotError(
            f"{project.name}#{number}: not posted, since a fault here ({findings.faults[0].kind}) is no answer"
        )
    account = TokenAccount(settings)
    repository = project.id or read_repository(account.connect(), project.name).id
    job = Job(kind="publish", repository=repository, number=number)
    # No dashboard holds these findings, so the comment must not link to one.
    context = JobContext(
        Services(settings.model_copy(update={"dashboard_url": None}), account, _store, _NoQueue()), job
    )
    context.repository.config = project.config
    try:
        retry_in_place(partial(_publish, context, findings), settings, LONGEST_WAIT_SECONDS)
    except EndedError as error:
        raise InputError(f"{project.name}#{number}: {error}") from None
    except LaterError as error:
        raise CrashbotError(f"{project.name}#{number}: not posted: {error}") from None


def _publish(context: JobContext, findings: Findings) -> None:
    conversation = Conversation(context, context.job.number)
    if conversation.issue.locked:
        raise EndedError("it is locked")
    conversation.evidence = conversation.whole_evidence  # the command line has read all of it
    conversation.state.draft = replace(new_record(conversation, replace(findings, progress=None)), complete=True)
    publish(context)
