"""A few lines on each triaged issue of a repository, from which the dashboard lists them."""

from contextlib import suppress

from pydantic import ValidationError

from bot.pages.summary import Summary
from bot.service.repository.storage import RepositoryStorage


class Summaries:
    """Maps an issue's number to its summary. They derive from the records, so one of another format is skipped."""

    def __init__(self, storage: RepositoryStorage) -> None:
        self._bucket = storage.bucket("summaries")

    def put(self, number: int, summary: Summary) -> None:
        """Store an issue's summary."""
        self._bucket[str(number)] = summary.model_dump_json()

    def remove(self, number: int) -> None:
        """Remove an issue's summary."""
        del self._bucket[str(number)]

    def get(self, number: int) -> Summary | None:
        """Return an issue's summary, if it has one."""
        with suppress(ValidationError):
            return Summary.model_validate_json(self._bucket.get(str(number), ""))
        return None

    def newest_open(self, most: int) -> dict[int, Summary]:
        """Return the summaries of the newest open issues."""
        stored = self._bucket.snapshot()
        found: dict[int, Summary] = {}
        for number in sorted(map(int, stored), reverse=True):
            with suppress(ValidationError):
                summary = Summary.model_validate_json(stored[str(number)])
                if summary.is_open and len(found) < most:
                    found[number] = summary
        return found
