"""Keeps the list of repositories that the App serves."""

import logging
import time

from bot.conversation.catch_up import start_catching_up
from bot.conversation.desk import Desk
from bot.conversation.indexing import start_indexing
from bot.conversation.store import DAY, Bucket
from bot.github.app import App
from bot.github.errors import UninstalledError
from tasks.redis_store import SERVED, RedisStore

log = logging.getLogger(__name__)

LOOK_BACK_SECONDS = 3 * DAY  # for what was missed, when Redis no longer knows where we left off


def discover(desk: Desk, app: App, store: RedisStore) -> None:
    with store.lease("discover"):  # or an older list could overwrite a newer one
        _list_repositories(desk, app, store)


def _list_repositories(desk: Desk, app: App, store: RedisStore) -> None:
    known = Bucket(store, SERVED)
    unlisted = set(known)
    for installation in app.installations():
        if not desk.settings.admits(installation.owner):
            continue
        try:
            repositories = [each for each in app.repositories(installation.id) if not each.archived]
        except UninstalledError:
            continue
        for repository in repositories:
            own = Desk(desk.services, desk.job.then("index", installation=installation.id, repository=repository.id))
            own.keep_repository(repository, 2 * desk.settings.discover_seconds)  # so that no job has to ask
            if str(repository.id) not in unlisted:
                start_catching_up(own, max(installation.updated_at.timestamp(), time.time() - LOOK_BACK_SECONDS))
            start_indexing(own)
            known[str(repository.id)] = str(installation.id)
            unlisted.discard(str(repository.id))
    for repository_id in unlisted:
        log.info("forgetting repository %s", repository_id)
        store.drop_all(f"repo:{repository_id}:")
        del known[repository_id]
