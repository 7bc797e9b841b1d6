"""One repository's part of the store."""

from collections.abc import Callable

from bot.github.model import Repository
from bot.service.store import DAY, Bucket, Store
from config.settings import Settings

THREAD_SECONDS = 90 * DAY


class RepositoryStorage:
    """Hands out buckets whose names carry the repository's id, so that no job can reach another repository's data."""

    def __init__(self, store: Store, repository: int, settings: Settings) -> None:
        self.repository_id = repository
        self._store = store
        self._settings = settings

    def bucket(self, name: str, seconds: float | None = None) -> Bucket:
        """Open a bucket. With `seconds`, it expires that long after its last change."""
        return Bucket(self._store, f"repo:{self.repository_id}:{name}", seconds)

    def thread_bucket(self, number: int) -> Bucket:
        """Open the bucket that holds a thread's state."""
        return self.bucket(f"thread:{number}", THREAD_SECONDS)

    def remember(self, name: str, fetch: Callable[[], str]) -> str:
        """Return what `fetch` gave lately, or else call it."""
        memo = self.bucket(f"memo:{name}", self._settings.remember_seconds)
        value = memo.get("value")
        if value is None:
            value = memo["value"] = fetch()
        return value

    def forget(self, name: str) -> None:
        """Make the next `remember` of that name ask again."""
        self.bucket(f"memo:{name}").clear()

    def keep_repository(self, repository: Repository, seconds: float) -> None:
        """Keep GitHub's description of the repository for that long."""
        self.bucket("memo:repository", seconds)["value"] = repository.model_dump_json()

    def kept_repository(self) -> Repository | None:
        """Return GitHub's description of the repository, unless it is too old to trust."""
        text = self.bucket("memo:repository").get("value")
        if text:
            return Repository.model_validate_json(text)
        return None
