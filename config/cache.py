"""Where the caches lie. All of them are safe to delete."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from config.errors import ConfigError

_DEFAULT_CAP_GB = "40"
_DEFAULT_MIN_FREE_MB = "500"


def cache_folder() -> Path:
    """Return the folder that holds every cache."""
    return Path(os.environ.get("CRASHBOT_CACHE") or user_cache_path("crashbot")).expanduser().resolve()


def cache_cap() -> int:
    """Return the size to which the cache may grow, in bytes."""
    gigabytes = os.environ.get("CRASHBOT_CACHE_GB") or _DEFAULT_CAP_GB
    try:
        return int(float(gigabytes) * 2**30)
    except (ValueError, OverflowError):
        raise ConfigError(f"CRASHBOT_CACHE_GB is `{gigabytes}`; it must be a number") from None


def least_free_bytes() -> int:
    """Return the room on the cache's disk below which jobs wait."""
    megabytes = os.environ.get("CRASHBOT_MIN_FREE_MB") or _DEFAULT_MIN_FREE_MB
    try:
        return int(megabytes) << 20
    except ValueError:
        raise ConfigError(f"CRASHBOT_MIN_FREE_MB is `{megabytes}`; it must be a whole number") from None
