"""The service's jobs, run one by one in the test's own process, beside the fake GitHub."""

from dataclasses import replace

from bot.github.app import App
from bot.github.events import Event
from bot.service.context import JobContext, Services
from bot.service.dispatch import handle
from bot.service.job import Job, LaterError
from bot.service.retries import after_error
from bot.service.routing import job_for
from bot.service.store import MemoryStore
from config.settings import Settings


class LocalService:
    """Takes deliveries past the receiver's checks. A job that is put off stays in `waiting` until `retry`."""

    def __init__(self, github, store=None, **settings):
        settings = Settings(**github.settings, **{"min_free_mb": 1, "retry_seconds": 1e-4} | settings)
        self.github, self.taken = github, len(github.deliveries)
        self.jobs, self.waiting, self.done = [], [], []
        self.services = Services(settings, App(settings), store or MemoryStore(), self, keeps_logs=True)

    def submit(self, job, delay=0):
        if not delay and job.id not in [other.id for other in self.jobs + [each.job for each in self.waiting]]:
            self.jobs.append(job)

    def settle(self):
        for name, body, guid in self.github.deliveries[self.taken :]:
            self.jobs += filter(None, [job_for(name, Event.model_validate_json(body), guid)])
        self.taken = len(self.github.deliveries)
        while self.jobs:
            job = self.jobs.pop(0)
            try:
                handle(self.services, job)
            except LaterError as error:
                self.waiting.append(after_error(job, error, self.services.settings))
            else:
                self.done.append(job)

    def retry(self, times=1):
        """Ends the wait of the jobs that were put off, that many times."""
        for _ in range(times):
            self.jobs, self.waiting = [each.job for each in self.waiting], []
            self.settle()

    def lose_store(self):
        self.services = replace(self.services, store=MemoryStore())

    def context(self, project):
        job = Job(kind="look", installation=project.repo.installation.id, repository=project.repo.id)
        return JobContext(self.services, job)
