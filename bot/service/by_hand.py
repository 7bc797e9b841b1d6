"""Posts findings that were made outside the service, as `--post` does."""

import time
from dataclasses import replace

from bot.github.public import TokenAccount
from bot.github.reader import read_repository
from bot.model.case import Project
from bot.model.findings import Findings
from bot.service.job_context import JobContext, Services
from bot.service.jobs import EndedError, Job, LaterError
from bot.service.publish import publish
from bot.service.record import Record, dump_record
from bot.service.store import MemoryStore
from bot.service.thread import Conversation
from config.errors import InputError
from config.settings import load_settings


class _NoQueue:
    def submit(self, job: Job, delay: float = 0) -> None:
        raise AssertionError("publishing starts no further job")


_store = MemoryStore()  # one for the process, so that the write budget spans a whole sweep


def post_findings(project: Project, number: int, findings: Findings) -> None:
    settings = load_settings()
    if not settings.token or not project.name:
        raise InputError("posting needs GITHUB_TOKEN, and an issue given by its URL or as OWNER/NAME#N")
    account = TokenAccount(settings)
    job = Job(
        kind="publish", repository=project.id or read_repository(account.connect(), project.name).id, number=number
    )
    context = JobContext(Services(settings, account, _store, _NoQueue()), job)
    context.config = project.config
    try:
        talk = Conversation(context, number)
        if talk.issue.locked:
            raise InputError(f"{project.name}#{number} is locked")
        done = replace(findings, progress=None)
        talk.state["draft"] = dump_record(Record(1, job.repository, talk.issue.id, talk.basis, time.time(), done))
        while not _published(context):
            pass
    except EndedError as error:
        raise InputError(f"{project.name}#{number}: {error}") from None


def _published(context: JobContext) -> bool:
    try:
        publish(context)
    except LaterError as error:
        time.sleep(error.seconds)
        return False
    return True
