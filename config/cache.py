"""Where the caches lie. All of them are safe to delete."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("CRASHBOT_CACHE") or user_cache_path("crashbot")).expanduser().resolve()
