"""The `refresh` job: the repository or its config has changed."""

import logging

from bot.service.context import JobContext

log = logging.getLogger(__name__)


def run(context: JobContext) -> None:
    """Read both anew. A broken config raises here, and so is reported at once."""
    context.storage.forget("repository")
    context.storage.forget("config")
    log.info("the mode is %s", context.config.mode)
    context.storage.bucket("broken-config").clear()
