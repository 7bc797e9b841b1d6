"""Decides under which key the warmed cache is saved, so that it never pushes out the project's own CI caches."""

import logging
import os
from datetime import UTC, datetime

from bot.github.api import Api
from bot.github.errors import GitHubError, OutageError

log = logging.getLogger(__name__)

KEY_PREFIX = "crashbot-1-"  # action.yml restores the newest entry that starts so
REPOSITORY_CACHE_BYTES = 10 * 10**9  # beyond it, GitHub evicts entries


def claim_cache_key(api: Api, repository: int, size: int) -> str | None:
    """Delete our older entries and return a new key, or None if that many bytes don't fit beside the others.

    This needs the permission `actions: write`. Without it the key is the week's, so that one entry is saved a week.
    """
    prefix, path = f"{KEY_PREFIX}{os.environ.get('RUNNER_ARCH', '')}-", f"/repositories/{repository}/actions/caches"
    now = datetime.now(UTC)
    try:
        entries = list(api.pages(path, "actions_caches"))
        ours = [entry for entry in entries if entry["key"].startswith(prefix)]
        others_size = sum(entry["size_in_bytes"] for entry in entries if entry not in ours)
        if others_size + size > REPOSITORY_CACHE_BYTES:
            log.warning("the cache is not saved: it would push out others; lower the input `cache-gb`")
            return None
        for entry in ours:
            api.request("DELETE", f"{path}/{entry['id']}")
    except (GitHubError, OutageError) as error:
        log.warning("the cache is saved only once a week; `actions: write` lets it be replaced daily: %s", error)
        return f"{prefix}week-{now:%G-%V}"
    return f"{prefix}{now:%Y%m%d%H%M%S}"
