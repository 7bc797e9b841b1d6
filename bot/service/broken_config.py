"""Tells of a broken config once, where somebody who can mend it will see it. Reporters are told nothing."""

import logging
import re

from bot.commands.parsing import find_calls
from bot.commands.registry import COMMANDS
from bot.comment.quoting import prose
from bot.github.errors import GitHubError
from bot.github.model import Comment
from bot.github.writer import Writer
from bot.model.released_forms import stored_key
from bot.service.context import JobContext
from bot.service.thread.replies import key_of, reply_body
from config.errors import ConfigError
from config.loading import CONFIG_PATH

log = logging.getLogger(__name__)

ISSUE_TITLE = f"Crashbot can't read {CONFIG_PATH}"

_DRY_RUN_LINE = re.compile(r"^[^\w#\n]*mode\W+dry.?run", re.MULTILINE)


def report_broken_config(context: JobContext, error: ConfigError) -> None:
    """Tell a maintainer who gives a command, or else the author of the commit that last changed the config."""
    log.warning("broken config: %s", error)
    job, key = context.job, f"config-{stored_key(str(error))}"
    text = f"Crashbot does nothing until its config is mended: {prose(str(error))}. `crashbot check-config` checks one."
    writer = Writer(context.api, job.repository, _asks_for_dry_run(context), context.quotas.spend_write)
    told = context.storage.bucket("broken-config")
    with context.store.lease(f"config:{job.repository}"):
        try:
            if _is_a_maintainers_command(context):
                if not _has_reply(context.reader.comments(job.number), key):
                    writer.comment(job.number, reply_body(key, text))
            elif key not in told:
                _tell_the_author(context, writer, key, reply_body(key, text))
        except GitHubError as refused:
            log.warning("could not report the broken config: %s", refused)
        told[key] = "told"


def _is_a_maintainers_command(context: JobContext) -> bool:
    job = context.job
    if job.comment is None or not find_calls(job.comment, COMMANDS.keys() - {"help"}):
        return False
    return context.repository.may_triage(job.sender)


def _tell_the_author(context: JobContext, writer: Writer, key: str, body: str) -> None:
    """Comment on the commit. A token may lack the right, and a repository can switch that off; then open an issue."""
    commit = context.reader.last_change(CONFIG_PATH)
    if commit is None:
        return
    try:
        if not _has_reply(context.reader.commit_comments(commit), key):
            writer.comment_on_commit(commit, body)
    except GitHubError as refused:
        log.info("can't comment on the commit: %s", refused)
        ours = context.reader.issues(state="all", creator=context.identity.login)
        if not any(key_of(issue.body) == key for issue in ours):
            writer.open_issue(ISSUE_TITLE, f"{body}\n\nIt was last changed in {commit}.")


def _has_reply(comments: list[Comment], key: str) -> bool:
    return any(key_of(comment.body) == key for comment in comments)


def _asks_for_dry_run(context: JobContext) -> bool:
    try:
        return _DRY_RUN_LINE.search(context.repository.config_text) is not None
    except ConfigError:
        return False
