"""The service's jobs, run one by one in the test's own process, beside the fake GitHub."""

from bot.github.app import App
from bot.github.events import Event
from bot.service.context import JobContext, Services
from bot.service.dispatch import handle
from bot.service.job import Job, LaterError
from bot.service.routing import job_for
from bot.service.store import MemoryStore
from config.settings import Settings


class LocalService:
    """Takes deliveries past the receiver's checks. A job that would wait is set aside in `waiting`."""

    def __init__(self, github, **settings):
        settings = Settings(**github.settings, min_free_mb=1, **settings)
        self.github, self.taken = github, len(github.deliveries)
        self.jobs, self.waiting, self.done = [], [], []
        self.services = Services(settings, App(settings), MemoryStore(), self)

    def submit(self, job, delay=0):
        self.jobs += [] if delay else [job]

    def settle(self):
        for name, body, guid in self.github.deliveries[self.taken :]:
            self.jobs += filter(None, [job_for(name, Event.model_validate_json(body), guid)])
        self.taken = len(self.github.deliveries)
        while self.jobs:
            job = self.jobs.pop(0)
            try:
                handle(self.services, job)
            except LaterError:
                self.waiting.append(job)
            else:
                self.done.append(job)

    def context(self, project):
        job = Job(kind="look", installation=project.repo.installation.id, repository=project.repo.id)
        return JobContext(self.services, job)
