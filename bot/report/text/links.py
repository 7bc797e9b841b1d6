"""Links that may hold a repro or a log: attachments, gists, files on GitHub, Compiler Explorer."""

from urllib.parse import unquote

from bot.report.identity import Identity
from bot.report.rules import Rules

RULES = Rules("text/links")
SITES = RULES.group("site")

MAX_LINKS = 10


def find_links(text: str, project: Identity) -> tuple[str, ...]:
    """List a thread's links to files, in order and each once."""
    if "https://" not in text:
        return ()
    found = sorted((link.start(), link[0]) for site in SITES.values() for link in site.finditer(text))
    links = dict.fromkeys(link.rstrip(".,;:!?*") for _, link in found)
    return tuple(link for link in links if not _explains_only(link, project))[:MAX_LINKS]


def _explains_only(link: str, project: Identity) -> bool:
    """Tell whether a link is to some lines, to the project's own code, or to one of its releases."""
    repository, is_a_release, _ = link.partition("/releases/download/")
    if is_a_release:
        return project.is_repo(repository)
    blob = SITES["blob"].match(link)
    if not blob:
        return False
    return "#L" in link or (project.is_repo(blob[1]) and not RULES["example_path"].search(blob[2]))


def linked_name(link: str) -> str | None:
    """Return the name of the file behind a link, where the link shows it."""
    if SITES["gist"].match(link) or SITES["explorer"].match(link):
        return None
    path = link.partition("?")[0].partition("#")[0]
    return unquote(path.rpartition("/")[2]) or None


def unpacked_name(name: str) -> str:
    """Return a file's name without the ending that was added to attach it: `a.mlir.txt` gives `a.mlir`."""
    return RULES["disguised_ending"].sub(r"\1", name)


def may_be_input(name: str) -> bool:
    """Tell whether a linked file may be a repro's input, and is not named like a log."""
    return not RULES["no_input"].search(name)
