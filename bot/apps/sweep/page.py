"""One self-contained page from a sweep's results. Lines are streamed, so memory stays flat."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from bot.apps.sweep.results import line_at, read_lines, summary_in
from bot.pages.listing import Entry, Listing
from bot.pages.templates import fill_listing


def write_page(results: Path, page: Path, subject: str, problems: list[str]) -> Listing:
    """Write the page, and return its counts."""
    listing = Listing()
    for offset, line in read_lines(results):
        listing.add(str(offset), summary_in(line))
    total = listing.groups.total()
    subtitle = f"{total} {'thread' if total == 1 else 'threads'}, swept by Crashbot on {date.today()}."
    entries = _entries(results, listing)
    text = fill_listing(
        listing, listing.duplicate_sets(), entries, subject=subject, subtitle=subtitle, problems=problems
    )
    with page.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(text)
    return listing


def _entries(results: Path, listing: Listing) -> Iterator[Entry]:
    for offset in listing.keys_in_order():
        line = line_at(results, int(offset))
        yield Entry(offset, summary_in(line), line["comment"] if line["report"]["is_crash"] else "")
