"""Keeps the list of repositories that the App serves."""

import logging
import time

from bot.github.app import App, Installation
from bot.github.errors import UninstalledError
from bot.github.model import Repository
from bot.service.context import JobContext
from bot.service.jobs.catch_up import start_catching_up
from bot.service.jobs.index import start_indexing
from bot.service.store import DAY, SERVED, Bucket
from tasks.redis_store import RedisStore

log = logging.getLogger(__name__)

LOOK_BACK_SECONDS = 3 * DAY  # for what was missed, when Redis no longer knows where we left off


def discover(context: JobContext, app: App, store: RedisStore) -> None:
    """Start serving the repositories that are new, and forget those that are gone."""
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
            _serve(context, installation, repository, is_new=str(repository.id) not in unlisted)
            known[str(repository.id)] = str(installation.id)
            unlisted.discard(str(repository.id))
    for repository_id in unlisted:
        log.info("forgetting repository %s", repository_id)
        store.drop_all(f"repo:{repository_id}:")
        del known[repository_id]


def _serve(context: JobContext, installation: Installation, repository: Repository, *, is_new: bool) -> None:
    job = context.job.then("index", installation=installation.id, repository=repository.id)
    own = JobContext(context.services, job)
    own.repository.keep(repository)  # so that no job has to ask
    if is_new:
        start_catching_up(own, max(installation.updated_at.timestamp(), time.time() - LOOK_BACK_SECONDS))
    start_indexing(own)
