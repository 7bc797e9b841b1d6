"""Tells of a broken config once, where somebody who can mend it will see it. Reporters are told nothing."""

import logging
import re
from hashlib import sha256

from bot.commands.parsing import find_orders
from bot.commands.registry import COMMANDS
from bot.comment.quoting import prose
from bot.github.errors import GitHubError
from bot.github.model import Comment
from bot.github.writer import Writer
from bot.service.job_context import JobContext
from bot.service.replies import key_of, reply_body
from config.errors import ConfigError
from config.loading import CONFIG_PATH

log = logging.getLogger(__name__)


def report_broken_config(context: JobContext, error: ConfigError) -> None:
    """On the commit that last changed it, which tells its author; and to a maintainer who gives a command."""
    log.warning("broken config: %s", error)
    job, key = context.job, f"config-{sha256(ascii(str(error)).encode()).hexdigest()[:16]}"
    text = f"Crashbot does nothing until its config is mended: {prose(str(error))}. `crashbot check-config` checks one."
    writer = Writer(context.api, job.repository, _asks_for_dry_run(context), context.spend_write)
    told = context.bucket("broken-config")
    with context.store.lease(f"config:{job.repository}"):
        try:
            if job.comment and find_orders(job.comment, COMMANDS.keys() - {"help"}) and context.may_triage(job.sender):
                if key not in _keys(context.reader.comments(job.number)):
                    writer.comment(job.number, reply_body(key, text))
            elif key not in told:
                commit = context.reader.last_change(CONFIG_PATH)
                if commit and key not in _keys(context.reader.commit_comments(commit)):
                    writer.comment_on_commit(commit, reply_body(key, text))
        except GitHubError as refused:
            log.warning("could not report the broken config: %s", refused)
        told[key] = "told"


def _keys(comments: list[Comment]) -> set[str | None]:
    return {key_of(comment.body) for comment in comments}


def _asks_for_dry_run(context: JobContext) -> bool:
    try:
        return re.search(r"(?m)^[^\w#\n]*mode\W+dry.?run", context.config_text) is not None
    except ConfigError:
        return False
