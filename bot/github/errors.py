"""GitHub's failures, sorted by what the caller should do about them."""

from config.errors import CrashbotError


class GitHubError(CrashbotError):
    """GitHub refused the request, and would again."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class GoneError(GitHubError):
    """The thing was deleted or moved away, or we may no longer see it."""


class UninstalledError(CrashbotError):
    """The installation was removed or suspended."""


class OutageError(CrashbotError):
    """A network fault or a 5xx. A write that ends so may still have been carried out."""


class RateLimitError(OutageError):
    """GitHub asks us to slow down."""

    def __init__(self, message: str, seconds: float | None) -> None:
        super().__init__(message)
        self.seconds = seconds  # how long GitHub asks us to wait, if it says
