"""From links to files, within the limits below."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from bot.attachments.sites import explorer_files, gist_files
from bot.host.downloading import DownloadError, download, unpack
from bot.host.scratch import scratch_folder
from bot.host.text_files import decode
from bot.host.unpacking import is_archive, size_in_words
from bot.model.repro import ReproFile
from bot.report.repro.languages import SOURCES, ending_of
from bot.report.text import links as patterns
from config.cache import cache_folder
from config.errors import InputError

HOSTS = (
    "github.com",
    "api.github.com",
    "objects.githubusercontent.com",
    "raw.githubusercontent.com",
    "gist.githubusercontent.com",
    "godbolt.org",
)
MAX_DOWNLOAD = 25 << 20  # GitHub's own limit on an attachment
MAX_TOTAL = 64 << 20  # of all of a thread's files, unpacked
MAX_FILES = 200  # in one archive or gist
SECONDS = 60  # for one link

_ARCHIVE = re.compile(r"\.(?:zip|tar|tgz|gz|bz2|xz)$", re.IGNORECASE)
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX|\.git|\.DS_Store|__pycache__)(?:/|$)")


@dataclass(frozen=True)
class Fetched:
    files: dict[str, tuple[ReproFile, ...]]  # by link
    problems: tuple[str, ...]  # a sentence for each link that gave nothing


def fetch_links(links: Iterable[str], *, hosts: Collection[str] = HOSTS, route: Callable[[str], str] = str) -> Fetched:
    """`route` maps each URL to the one that is asked for, as for a mirror."""
    files: dict[str, tuple[ReproFile, ...]] = {}
    problems = []
    room = MAX_TOTAL
    for link in list(links)[: patterns.MAX_LINKS]:
        try:
            with scratch_folder(cache_folder()) as folder:
                found = _fetch(link, folder, hosts, route, room)
        except DownloadError as error:
            problems.append(str(error))
            continue
        if (size := sum(len(file.data) for file in found)) > room:
            problems.append(f"{link}: the thread's files are larger than {size_in_words(MAX_TOTAL)} in all")
        else:
            files[link], room = found, room - size
    return Fetched(files, tuple(problems))


def _fetch(
    link: str, folder: Path, hosts: Collection[str], route: Callable[[str], str], room: int
) -> tuple[ReproFile, ...]:
    def get(url: str, name: str = "answer") -> Path:
        download(route(url), folder / name, hosts=hosts, max_bytes=MAX_DOWNLOAD, seconds=SECONDS)
        return folder / name

    try:
        if gist := patterns.GIST.match(link):
            answer = json.loads(get(f"https://api.github.com/gists/{gist[1]}").read_bytes())
            found = gist_files(answer, lambda url: get(url).read_bytes(), MAX_FILES)
            return tuple(_file(_plain(name), data) for name, data in found)
        if explorer := patterns.EXPLORER.match(link):
            return explorer_files(json.loads(get(f"https://godbolt.org/api/shortlinkinfo/{explorer[1]}").read_bytes()))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise DownloadError(f"{link}: the site's answer holds no files") from None

    blob = patterns.BLOB.match(link)
    name = _plain(patterns.linked_name(link) or "")
    path = get(f"https://raw.githubusercontent.com/{blob[1]}/{blob[2].partition('?')[0]}" if blob else link, name)
    # A model in PyTorch's or NumPy's format is a zip file too, and must stay whole.
    if not (_ARCHIVE.search(name) and is_archive(path)):
        return (_file(patterns.unpacked_name(name), path.read_bytes()),)
    unpack(path, root := folder / "-unpacked", max_bytes=room, max_files=MAX_FILES)
    paths = [
        path
        for path in sorted(root.rglob("*"))
        if path.is_file() and not _LITTER.search(path.relative_to(root).as_posix())
    ]
    while paths and len({path.relative_to(root).parts[0] for path in paths}) == 1 and paths[0].parent != root:
        root /= paths[0].relative_to(root).parts[0]  # the one folder that holds everything
    return tuple(_file("/".join(map(_plain, path.relative_to(root).parts)), path.read_bytes()) for path in paths)


def _plain(name: str) -> str:
    return re.sub(r"[^\w.+ -]", "_", name)[-120:].lstrip("- ").rstrip(". ") or "attachment"


def _file(name: str, data: bytes) -> ReproFile:
    """An input keeps its bytes. A log, or what PowerShell saved as UTF-16, becomes plain text."""
    ending = ending_of(name)
    if ending == ".log" or (ending in (*SOURCES, ".txt") and data.startswith((b"\xff\xfe", b"\xfe\xff"))):
        try:
            return ReproFile(name, decode(data, name))
        except InputError:
            pass
    return ReproFile(name, data.decode("utf-8", "surrogateescape"))
