"""The `command` job: runs one slash command that takes long."""

import re

from bot.commands.command import Answer
from bot.commands.registry import COMMANDS
from bot.comment.quoting import prose
from bot.service.context import JobContext
from bot.service.work.faults import require_fresh_mirror
from bot.service.work.request import ThreadRequest
from bot.service.work.running import work_on_thread
from config.errors import InputError

_HASH = re.compile(r"[0-9a-f]{7,}")


def run(context: JobContext) -> None:
    """Run the job's command, and offer its answer or its refusal."""
    call = context.job.order
    assert call

    def obey(request: ThreadRequest) -> Answer | None:
        if context.job.id in request.conversation.answered:
            return None
        try:
            return COMMANDS[call.name].run(call, request)
        except InputError as error:
            require_fresh_mirror(context)
            return Answer(refusal(error))

    work_on_thread(context, obey, reply_key=context.job.id)


def refusal(error: InputError) -> str:
    """Word an error as one sentence. It may quote the report. A hash or a version at its start keeps its case."""
    text = str(error).strip()
    first_word = text.partition(" ")[0]
    if first_word.isalpha() and not _HASH.fullmatch(first_word):
        text = text[0].upper() + text[1:]
    if not text.endswith((".", "`")):
        text += "."
    return prose(text)
