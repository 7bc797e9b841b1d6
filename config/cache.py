"""Where the caches lie. All of them are safe to delete."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from config.errors import ConfigError


def cache_folder() -> Path:
    """Return the folder that holds every cache."""
    return Path(os.environ.get("CRASHBOT_CACHE") or user_cache_path("crashbot")).expanduser().resolve()


def cache_cap() -> int:
    """Return the size to which the cache may grow, in bytes."""
    gigabytes = os.environ.get("CRASHBOT_CACHE_GB") or "40"
    try:
        return int(float(gigabytes) * 2**30)
    except (ValueError, OverflowError):
        raise ConfigError(f"CRASHBOT_CACHE_GB is `{gigabytes}`; it must be a number") from None
