"""One self-contained page from a sweep's results. Lines are streamed, so memory stays flat."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from bot.apps.sweep.results import Group, Line, line_at, read_lines
from bot.comment.quoting import prose
from bot.comment.render import unfolded
from bot.signature.duplicate_index import group_duplicates
from bot.signature.signatures import Signature

_HOTSPOTS = 8
_ADVICE = {
    Group.FIXED: "a later revision passes: can be closed",
    Group.GONE: "ends in an ordinary error now",
    Group.CRASHES: "on the newest revision",
    Group.REPRODUCED: "the newest gave no clear result",
    Group.DIFFERENT: "than the report says",
    Group.NOT_REPRODUCED: "passes where it was reported",
    Group.NEEDS_INFO: "no repro, or part of one",
    Group.NOT_RUN: "no fitting build, or an error",
    Group.NO_CRASH: "left alone",
}
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def write_page(results: Path, page: Path, subject: str, problems: list[str]) -> Counter[Group]:
    order: list[tuple[int, int, str, int]] = []
    counts: Counter[Group] = Counter()
    places: dict[str, Counter[str]] = {"file": Counter(), "function": Counter()}
    signatures, names = {}, {}
    for offset, line in read_lines(results):
        facts, group = line["sweep"], Group[line["sweep"]["group"]]
        order.append((list(Group).index(group), len(facts["name"]) if facts["url"] else 0, facts["name"], offset))
        counts[group] += 1
        for key, counter in places.items():
            counter.update(filter(None, [facts[key]]))
        if facts["signature"]:
            signatures[str(offset)] = Signature.loads(facts["signature"])
            names[str(offset)] = facts["name"], facts["function"] or facts["file"] or facts["title"][:80]
    twins = sorted(group_duplicates(signatures), key=len, reverse=True)
    twins_of = {member: number for number, members in enumerate(twins, 1) for member in members}

    def issues() -> Iterator[Line]:
        for *_, offset in sorted(order):
            yield line_at(results, offset) | {"twins": twins_of.get(str(offset))}

    script, style = (files("bot.apps.sweep").joinpath(name).read_text("utf-8") for name in ("page.js", "page.css"))
    context: dict[str, Any] = {
        "subject": subject,
        "today": date.today(),
        "groups": [(group, counts[group], _ADVICE[group]) for group in Group if counts[group]],
        "Group": Group,
        "total": counts.total(),
        "issues": issues(),
        "twins": [[names[member] for member in members] for members in twins],
        "hotspots": {key: counter.most_common(_HOTSPOTS) for key, counter in places.items() if counter},
        "problems": problems,
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": Markup(style),
    }
    with page.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(_templates().get_template("page.html").generate(context))
    return counts


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("bot.apps.sweep", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["comment"] = lambda text: Markup(_MARKDOWN.render(unfolded(text)))
    templates.filters["inline"] = lambda text: Markup(_MARKDOWN.renderInline(text))
    templates.filters["prose"] = prose
    return templates
