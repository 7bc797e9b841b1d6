"""What one job works with: its repository, that repository's config, and its share of the store."""

import logging
import socket
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol
from uuid import uuid4

from bot.git.mirror import sync_mirror
from bot.git.process import GitError
from bot.github.api import Api
from bot.github.errors import GoneError, OutageError
from bot.github.model import Identity, Repository
from bot.github.reader import Reader, read_repository
from bot.github.writer import Writer
from bot.model.case import Project
from bot.service.jobs import EndedError, Job, LaterError, Queue
from bot.service.store import DAY, HOUR, Bucket, Store
from config.cache import cache_folder
from config.errors import ConfigError, InputError
from config.loading import CONFIG_PATH, load_config
from config.schema import RepoConfig
from config.settings import Settings

log = logging.getLogger(__name__)

THREAD_SECONDS = 90 * DAY
CLONE_TRIES = 5  # then a triage does what it can without git


class Account(Protocol):
    """The App, or a plain token."""

    @property
    def identity(self) -> Identity: ...

    def connect(self, installation: int) -> Api: ...

    def git_token(self, installation: int, repository: int) -> str | None: ...


@dataclass(frozen=True)
class Services:
    settings: Settings
    account: Account
    store: Store
    queue: Queue
    check: Callable[[], None] = lambda: None  # called during long work; raises LaterError to hand the job back


class JobContext:
    def __init__(self, services: Services, job: Job) -> None:
        self.services = services
        self.job = job
        self.settings = services.settings
        self.store = services.store
        self.submit = services.queue.submit
        self.api = services.account.connect(job.installation)

    @property
    def backoff(self) -> float:
        """How long to wait after a passing fault."""
        return self.settings.retry_seconds * min(1 << self.job.waits, 12)

    @property
    def first_answer_due(self) -> float:
        """An event that reaches us late still gets a while, so that the e-mail can hold the verdict."""
        patience = self.settings.first_answer_seconds
        return max(self.job.asked + patience, self.job.submitted + patience / 4)

    def bucket(self, name: str, seconds: float | None = None) -> Bucket:
        """Every name carries the repository's id, so no job can reach another repository's data."""
        return Bucket(self.store, f"repo:{self.job.repository}:{name}", seconds)

    def thread_state(self, number: int) -> Bucket:
        return self.bucket(f"thread:{number}", THREAD_SECONDS)

    def remember(self, name: str, fetch: Callable[[], str]) -> str:
        """Saves asking GitHub the same again for a while."""
        memo = self.bucket(f"memo:{name}", self.settings.remember_seconds)
        value = memo.get("value")
        if value is None:
            value = memo["value"] = fetch()
        return value

    def keep_repository(self, repository: Repository, seconds: float) -> None:
        self.bucket("memo:repository", seconds)["value"] = repository.model_dump_json()

    def forget(self, name: str) -> None:
        self.bucket(f"memo:{name}").clear()

    @cached_property
    def reader(self) -> Reader:
        try:
            known = self.remember(
                "repository", lambda: read_repository(self.api, self.job.repository).model_dump_json()
            )
        except GoneError:
            raise EndedError("the repository is gone") from None
        repository = Repository.model_validate_json(known)
        if repository.archived or not self.settings.admits(repository.owner):
            raise EndedError("the repository is archived, or its owner is not in CRASHBOT_OWNERS")
        return Reader(self.api, repository)

    @cached_property
    def config_text(self) -> str:
        try:
            return self.remember("config", lambda: self.reader.file(CONFIG_PATH) or "")
        except InputError as error:
            raise ConfigError(str(error)) from None

    @cached_property
    def config(self) -> RepoConfig:
        return load_config(self.config_text, self.reader.repository.full_name)

    @cached_property
    def writer(self) -> Writer:
        return Writer(self.api, self.job.repository, self.config.mode == "dry-run", self.spend_write)

    def spend_write(self) -> None:
        if not self.may_write():
            raise LaterError("the write budget is used up", self.settings.retry_seconds * 6)

    def may_write(self, share: float = 1) -> bool:
        """Takes one write from the installation's budget, unless more than that share of it is used."""
        limit = self.settings.writes_per_hour * share
        return all(
            self.store.admit(f"writes:{self.job.installation}:{seconds}", uuid4().hex, max(int(most), 1), seconds)
            for most, seconds in ((limit / 6, 60), (limit, HOUR))
        )

    def may_triage(self, login: str) -> bool:
        return bool(self.remember(f"role:{login}", lambda: "triage" if self.reader.may_triage(login) else ""))

    def within_quota(self, job: Job) -> bool:
        """Only unasked work counts against the repository, so a flood of issues never holds up a maintainer."""
        admit, settings, run = self.store.admit, self.settings, job.id.removesuffix("-compiled")
        return admit(f"runs:person:{job.sender}", run, settings.runs_per_person_hour, HOUR) and (
            job.kind == "command" or admit(f"runs:repo:{job.repository}", run, settings.runs_per_repository_hour, HOUR)
        )

    def git_token(self) -> str | None:
        if not self.reader.repository.private:
            return None
        return self.services.account.git_token(self.job.installation, self.job.repository)

    def project(self, *, with_git: bool) -> Project:
        repository, cache = self.reader.repository, cache_folder()
        git = None
        if with_git:
            try:
                git = sync_mirror(repository.clone_url, cache, str(repository.id), self.git_token())
                self.bucket("mirrors", 30 * DAY)[socket.gethostname()] = "synced"
            except GitError as error:
                self.forget("repository")  # it may have been made private
                if self.job.waits < CLONE_TRIES:
                    raise OutageError(str(error)) from None
                log.warning("going on without history: %s", error)
        return Project(
            repository.full_name, self.config, cache, git, self.settings.sandbox, repository.id, repository.host
        )

    def has_mirror(self) -> bool:
        """A first clone can take an hour; an update is quick."""
        return socket.gethostname() in self.bucket("mirrors")
