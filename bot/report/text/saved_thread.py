"""A saved thread: the title first, later comments each after a line `<!-- comment -->`."""

from bot.model.report import Thread
from bot.report.rules import Rules

RULES = Rules("text/markdown")


def split_thread(text: str) -> Thread:
    """Split a saved thread into its title, its body and its comments."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").lstrip()
    title, _, rest = text.partition("\n")
    if title.startswith(("```", "~~~")):
        title, rest = "", text
    body, *comments = (post.strip("\n") for post in RULES["comment_separator"].split(rest))
    return Thread(RULES["heading_mark"].sub("", title).strip(), body, tuple(comments))
