"""Links that may hold a repro or a log: attachments, gists, files on GitHub, Compiler Explorer."""

import re
from urllib.parse import unquote

from bot.report.identity import Identity

MAX_LINKS = 10

_TAIL = r"[^\s<>()\[\]\"'`]{1,2000}"
ATTACHMENT = re.compile(rf"https://github\.com/(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/{_TAIL}")
GIST = re.compile(r"https://gist\.github\.com/(?:[\w-]+/)?([0-9a-f]{20,32})\b")
RAW = re.compile(rf"https://(?:gist|raw)\.githubusercontent\.com/{_TAIL}")
BLOB = re.compile(rf"https://github\.com/([\w.-]+/[\w.-]+)/(?:blob|raw)/({_TAIL})")
EXPLORER = re.compile(r"https://(?:\w+\.)?(?:godbolt\.org|compiler-explorer\.com)/z/(\w+)")
_ANY = re.compile("|".join(pattern.pattern for pattern in (ATTACHMENT, GIST, RAW, BLOB, EXPLORER)))
_NO_INPUT = re.compile(
    r"(?i)\.(?:log|md|rst|dmp|ips|crash|mov)$|log|trace|output|stderr|dump|valgrind|asan|report"
    r"|^(?:crash|error|env|bt|gdb)\w*\.txt"
)


def find_links(text: str, project: Identity) -> tuple[str, ...]:
    links = (found[0].rstrip(".,;:!?*") for found in _ANY.finditer(text))
    return tuple(dict.fromkeys(link for link in links if not _cites_source(link, project)))[:MAX_LINKS]


def _cites_source(link: str, project: Identity) -> bool:
    """A link to some lines, or to the project's own code, explains the crash; it doesn't reproduce it."""
    blob = BLOB.match(link)
    return bool(
        blob and ("#L" in link or (project.is_repo(blob[1]) and not re.search(r"test|example|sample", blob[2])))
    )


def linked_name(link: str) -> str | None:
    """The name of the file behind a link, where the link shows it."""
    if GIST.match(link) or EXPLORER.match(link):
        return None
    return unquote(re.split(r"[?#]", link)[0].rpartition("/")[2]) or None


def unpacked_name(name: str) -> str:
    """GitHub takes few endings, so people attach `a.mlir` as `a.mlir.txt` or `a.mlir.gz`."""
    return re.sub(r"(?<=\w)(\.(?!tar\b)[A-Za-z]\w{0,7})\.(?:txt|gz|xz|bz2)$", r"\1", name)


def may_be_input(name: str) -> bool:
    return not _NO_INPUT.search(name)
