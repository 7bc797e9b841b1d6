"""A saved thread: the title first, later comments each after a line `<!-- comment -->`."""

import re

from bot.model.report import Thread

_SEPARATOR = re.compile(r"^[^\S\n]*<!--[^\S\n]*comment[^\S\n]*-->[^\S\n]*$", re.MULTILINE | re.IGNORECASE)


def split_thread(text: str) -> Thread:
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").lstrip()
    title, _, rest = text.partition("\n")
    if title.startswith(("```", "~~~")):
        title, rest = "", text
    body, *comments = (post.strip("\n") for post in _SEPARATOR.split(rest))
    return Thread(re.sub(r"^#+\s+", "", title).strip(), body, tuple(comments))
