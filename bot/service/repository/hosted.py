"""A job's repository on GitHub: its description, its config, and who may command it."""

from functools import cached_property
from typing import Protocol

from bot.github.api import Api
from bot.github.errors import GoneError
from bot.github.model import Identity, Repository
from bot.github.reader import Reader, read_repository
from bot.service.job import EndedError
from bot.service.repository.storage import RepositoryStorage
from config.errors import ConfigError, InputError
from config.loading import CONFIG_PATH, load_config
from config.schema import RepoConfig
from config.settings import Settings


class Account(Protocol):
    """The App, or a plain token."""

    @property
    def identity(self) -> Identity:
        """Return who we are on GitHub."""

    def connect(self, installation: int) -> Api:
        """Return the connection that acts for an installation."""

    def git_token(self, installation: int, repository: int) -> str | None:
        """Return a token with which git can fetch the repository."""


class NotFoundError(EndedError):
    """GitHub does not show the job's repository or thread."""

    def __init__(self, cause: GoneError) -> None:
        super().__init__(str(cause))
        self.status = cause.status


class HostedRepository:
    """Asks GitHub about the repository, and remembers the answers for a while."""

    def __init__(self, api: Api, storage: RepositoryStorage, settings: Settings) -> None:
        self._api = api
        self._storage = storage
        self.settings = settings

    @cached_property
    def reader(self) -> Reader:
        """Open the repository. Raise EndedError if it is no longer ours to serve."""
        repository = self._storage.kept_repository() or self.describe_anew()
        if repository.archived or not self.settings.admits(repository.owner):
            raise EndedError("the repository is archived, or its owner is not in CRASHBOT_OWNERS")
        return Reader(self._api, repository)

    def describe_anew(self) -> Repository:
        """Fetch the repository's description, and keep it."""
        try:
            repository = read_repository(self._api, self._storage.repository_id)
        except GoneError as error:
            raise NotFoundError(error) from None
        self.keep(repository)
        return repository

    def keep(self, repository: Repository) -> None:
        """Keep a description until after the next listing of the installations, which renews it."""
        self._storage.keep_repository(repository, 2 * self.settings.discover_seconds)

    @cached_property
    def config_text(self) -> str:
        """Fetch the config from the default branch. It is empty if there is none."""
        try:
            return self._storage.remember("config", lambda: self.reader.file(CONFIG_PATH) or "")
        except InputError as error:
            raise ConfigError(str(error)) from None

    @cached_property
    def config(self) -> RepoConfig:
        """Load the config. Raise ConfigError if it is broken."""
        return within_ceilings(load_config(self.config_text, self.reader.repository.full_name), self.settings)

    def may_triage(self, login: str) -> bool:
        """Tell whether somebody has triage permission or more."""

        def ask() -> str:
            if self.reader.may_triage(login):
                return "triage"
            return ""

        return bool(self._storage.remember(f"role:{login}", ask))

    def forget_role(self, login: str) -> None:
        """Make the next `may_triage` for that person ask GitHub."""
        self._storage.forget(f"role:{login}")


def within_ceilings(config: RepoConfig, settings: Settings) -> RepoConfig:
    """Lower a config's limits on memory and disk to what this machine allows."""
    ceilings = {
        "memory_mb": settings.max_memory_mb,
        "build_memory_mb": settings.max_memory_mb,
        "disk_mb": settings.max_disk_mb,
        "build_disk_mb": settings.max_disk_mb,
    }
    lowered = {}
    for name, ceiling in ceilings.items():
        if ceiling and getattr(config.limits, name) > ceiling:
            lowered[name] = ceiling
    if not lowered:
        return config
    return config.model_copy(update={"limits": config.limits.model_copy(update=lowered)})
