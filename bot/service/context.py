"""What one job works with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from bot.github.model import Identity
from bot.github.reader import Reader
from bot.github.writer import Writer
from bot.service.job import Job, Queue
from bot.service.quotas import Quotas
from bot.service.repository.hosted import Account, HostedRepository
from bot.service.repository.mirror import Mirror
from bot.service.repository.storage import RepositoryStorage
from bot.service.store import Store
from config.schema import RepoConfig
from config.settings import Settings

LATE_EVENT_SHARE = 0.25  # of the usual wait for the first comment


@dataclass(frozen=True)
class Services:
    """What the process that runs the jobs provides."""

    settings: Settings
    account: Account
    store: Store
    queue: Queue
    check: Callable[[], None] = lambda: None  # called during long work; raises LaterError to hand the job back
    others_are_waiting: Callable[[Job], bool] = lambda job: False  # for the worker that this job holds
    tell_operator: Callable[[str], None] = lambda problem: None  # of a problem that the job goes on in spite of
    keeps_logs: bool = False  # of the attempts, for the dashboard or a workflow's artifact


class JobContext:
    """One job, with its repository on GitHub, in the store and on disk, and its quotas."""

    def __init__(self, services: Services, job: Job) -> None:
        self.services = services
        self.job = job
        self.settings = services.settings
        self.store = services.store
        self.submit = services.queue.submit
        self.api = services.account.connect(job.installation)
        self.storage = RepositoryStorage(self.store, job.repository, self.settings)
        self.repository = HostedRepository(self.api, self.storage, self.settings)
        self.mirror = Mirror(self.repository, services.account, job, services.tell_operator)
        self.quotas = Quotas(self.store, self.settings, job, self.repository.may_triage)

    @property
    def reader(self) -> Reader:
        """Return the reader of the job's repository."""
        return self.repository.reader

    @property
    def config(self) -> RepoConfig:
        """Return the repository's config. Raise ConfigError if it is broken."""
        return self.repository.config

    @property
    def identity(self) -> Identity:
        """Return who we are on GitHub."""
        return self.services.account.identity

    @cached_property
    def writer(self) -> Writer:
        """Return a writer that keeps to the quotas and to a dry run."""
        return Writer(self.api, self.job.repository, self.config.mode == "dry-run", self.quotas.spend_write)

    @property
    def first_answer_due(self) -> float:
        """Return when the first comment stops waiting for the verdict. A late event still gets a part of the wait."""
        seconds = self.settings.first_answer_seconds
        return max(self.job.asked + seconds, self.job.submitted + seconds * LATE_EVENT_SHARE)
