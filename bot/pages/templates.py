"""Fills the templates. All outside text is escaped, and a page can run no script but its own."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from bot.comment.quoting import prose
from bot.comment.render import unfolded
from bot.pages.listing import Entry, Listing
from bot.pages.summary import Group

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def fill(template: str, **values: Any) -> Iterator[str]:
    """Yield the text of a page, piece by piece."""
    return _environment().get_template(template).generate(values)


def fill_listing(
    listing: Listing, duplicate_sets: list[list[str]], entries: Iterable[Entry], **values: Any
) -> Iterator[str]:
    """Yield the text of a page that lists issues."""
    set_numbers = {}
    for number, members in enumerate(duplicate_sets, 1):
        set_numbers.update(dict.fromkeys(members, number))
    return fill(
        "listing.html",
        listing=listing,
        entries=entries,
        duplicate_sets=duplicate_sets,
        set_numbers=set_numbers,
        **values,
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bot.pages", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = files("bot.pages").joinpath("filters.js").read_text("utf-8")
    environment.globals.update(
        Group=Group,
        style=Markup(files("bot.pages").joinpath("style.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    environment.filters["evidence"] = _evidence
    environment.filters["inline"] = lambda text: Markup(_MARKDOWN.renderInline(text))
    environment.filters["prose"] = prose
    return environment


def _evidence(comment: str) -> Markup:
    """Show a comment without its first paragraph, which the page has as the headline."""
    return Markup(_MARKDOWN.render(unfolded(comment.partition("\n\n")[2])))
