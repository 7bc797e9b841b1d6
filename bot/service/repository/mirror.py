"""A job's repository on disk."""

import logging
from collections.abc import Callable
from pathlib import Path

from bot.git.mirror import existing_mirror, fetch_pull_request, sync_mirror
from bot.git.process import GitError
from bot.github.errors import OutageError
from bot.model.case import Project
from bot.service.job import Job
from bot.service.repository.hosted import Account, HostedRepository
from config.cache import cache_folder

log = logging.getLogger(__name__)

WAITS_FOR_UPDATE = 2  # then the mirror is used as it is
WAITS_FOR_CLONE = 5  # then a triage does what it can without git


class Mirror:
    """Keeps this machine's git mirror of the repository up to date."""

    def __init__(
        self, repository: HostedRepository, account: Account, job: Job, tell_operator: Callable[[str], None]
    ) -> None:
        self._repository = repository
        self._account = account
        self._job = job
        self._tell_operator = tell_operator
        self.failure: str | None = None  # why the mirror is out of date or missing

    def project(self, *, with_git: bool) -> Project:
        """Describe the project for a triage. `with_git` updates the mirror first, which may take long."""
        described, config = self._repository.reader.repository, self._repository.config
        git = self._update() if with_git else None
        sandbox = self._repository.settings.sandbox
        return Project(described.full_name, config, cache_folder(), git, sandbox, described.id, described.host)

    def exists(self) -> bool:
        """Tell whether this machine has a mirror, however old."""
        return self._on_disk() is not None

    def token(self) -> str | None:
        """Return the token for git. Public repositories get one too, since GitHub throttles anonymous clones."""
        return self._account.git_token(self._job.installation, self._job.repository)

    def fetch_pull_request(self, number: int) -> str:
        """Fetch a pull request into the mirror, and return its head."""
        mirror = self._on_disk()
        if mirror is None:
            raise OutageError(self.failure or "the repository has not been cloned")
        try:
            return fetch_pull_request(mirror, self._repository.reader.repository.clone_url, number, self.token())
        except GitError as error:
            raise OutageError(str(error)) from None

    def _on_disk(self) -> Path | None:
        return existing_mirror(cache_folder(), str(self._job.repository))

    def _update(self) -> Path | None:
        url = self._repository.reader.repository.clone_url
        try:
            return sync_mirror(url, cache_folder(), str(self._job.repository), self.token())
        except GitError as error:
            self.failure = str(error)
        self._repository.describe_anew()  # it may have been renamed
        mirror = self._on_disk()
        if mirror and self._job.waits >= WAITS_FOR_UPDATE:
            log.warning("going on with the mirror as it is: %s", self.failure)
            return mirror
        if self._job.waits < WAITS_FOR_CLONE:
            raise OutageError(self.failure)
        log.warning("going on without history: %s", self.failure)
        self._tell_operator(self.failure)
        return None
