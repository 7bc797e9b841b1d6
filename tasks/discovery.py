"""Keeps the list of repositories that the App serves."""

import logging
import time

from bot.github.app import App
from bot.github.errors import UninstalledError
from bot.service.catch_up import start_catching_up
from bot.service.indexing import start_indexing
from bot.service.job_context import JobContext
from bot.service.store import DAY, Bucket
from tasks.redis_store import SERVED, RedisStore

log = logging.getLogger(__name__)

LOOK_BACK_SECONDS = 3 * DAY  # for what was missed, when Redis no longer knows where we left off


def discover(context: JobContext, app: App, store: RedisStore) -> None:
    with store.lease("discover"):  # or an older list could overwrite a newer one
        _list_repositories(context, app, store)


def _list_repositories(context: JobContext, app: App, store: RedisStore) -> None:
    known = Bucket(store, SERVED)
    unlisted = set(known)
    for installation in app.installations():
        if not context.settings.admits(installation.owner):
            continue
        try:
            repositories = [each for each in app.repositories(installation.id) if not each.archived]
        except UninstalledError:
            continue
        for repository in repositories:
            own = JobContext(
                context.services, context.job.then("index", installation=installation.id, repository=repository.id)
            )
            own.keep_repository(repository, 2 * context.settings.discover_seconds)  # so that no job has to ask
            if str(repository.id) not in unlisted:
                start_catching_up(own, max(installation.updated_at.timestamp(), time.time() - LOOK_BACK_SECONDS))
            start_indexing(own)
            known[str(repository.id)] = str(installation.id)
            unlisted.discard(str(repository.id))
    for repository_id in unlisted:
        log.info("forgetting repository %s", repository_id)
        store.drop_all(f"repo:{repository_id}:")
        del known[repository_id]
