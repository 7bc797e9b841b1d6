"""From links to files, within the limits below."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import webencodings

from bot.attachments.sites import explorer_files, gist_files
from bot.host.downloading import download
from bot.host.scratch import scratch_folder
from bot.host.unpacking import DownloadError, is_archive, size_in_words, unpack
from bot.model.problems import Problem, ProblemKind
from bot.model.repro import ReproFile
from bot.report.repro.languages import SOURCES, ending_of
from bot.report.rules import Rules
from bot.report.text.links import MAX_LINKS, SITES, linked_name, unpacked_name
from config.cache import cache_folder

RULES = Rules("attachments")

HOSTS = (
    "github.com",
    "api.github.com",
    "objects.githubusercontent.com",
    "release-assets.githubusercontent.com",
    "raw.githubusercontent.com",
    "gist.githubusercontent.com",
    "godbolt.org",
)
MAX_DOWNLOAD = 25 << 20  # GitHub's own limit on an attachment
MAX_TOTAL = 64 << 20  # of all of a thread's files, unpacked
MAX_FILES = 200  # in one archive or gist
MAX_NAME = 120  # characters
SECONDS = 60  # for one link

_TEXT_ENDINGS = {*SOURCES, ".log", ".txt", ".sh"}


@dataclass(frozen=True)
class LinkFailure:
    """A link that gave nothing."""

    url: str
    reason: str  # a phrase, such as "the server answered 404"


@dataclass(frozen=True)
class Fetched:
    """What a thread's links gave."""

    files: dict[str, tuple[ReproFile, ...]]  # by link
    problems: tuple[str, ...]  # "LINK: reason" for each link that gave nothing, for people to read
    failures: tuple[LinkFailure, ...] = ()  # the links that will never give anything
    faults: tuple[Problem, ...] = ()  # for each link that may later; its subject is the link


def fetch_links(links: Iterable[str], *, hosts: Collection[str] = HOSTS, route: Callable[[str], str] = str) -> Fetched:
    """Fetch the files behind links. `route` maps each URL to the one that is asked for, as for a mirror."""
    files: dict[str, tuple[ReproFile, ...]] = {}
    problems, failures, faults = [], [], []
    room = MAX_TOTAL
    for link in list(links)[:MAX_LINKS]:
        try:
            with scratch_folder(cache_folder()) as folder:
                files[link] = _Downloader(folder, hosts, route, room).fetch(link)
            room -= _size(files[link])
        except DownloadError as error:
            problems.append(f"{link}: {error.reason}")
            if fault := _passing_fault(link, error):
                faults.append(fault)
            else:
                failures.append(LinkFailure(link, error.reason))
    return Fetched(files, tuple(problems), tuple(failures), tuple(faults))


def _passing_fault(link: str, error: DownloadError) -> Problem | None:
    if error.problem.is_ours:
        return Problem(error.problem.kind, link)
    is_rate_limited = SITES["gist"].match(link) and error.status == HTTPStatus.FORBIDDEN
    if is_rate_limited:
        return Problem(ProblemKind.NETWORK, link)
    return None


def _size(files: Iterable[ReproFile]) -> int:
    return sum(len(file.data) for file in files)


@dataclass(frozen=True)
class _Downloader:
    folder: Path
    hosts: Collection[str]
    route: Callable[[str], str]
    room: int  # bytes

    def fetch(self, link: str) -> tuple[ReproFile, ...]:
        """Return the files behind one link."""
        files = self._from_an_api(link)
        if files is None:
            files = self._from_a_file(link)
        if _size(files) > self.room:
            raise DownloadError(f"the thread's files are larger than {size_in_words(MAX_TOTAL)} in all")
        return files

    def _save(self, url: str, name: str) -> Path:
        download(self.route(url), self.folder / name, hosts=self.hosts, max_bytes=MAX_DOWNLOAD, seconds=SECONDS)
        return self.folder / name

    def _read(self, url: str) -> bytes:
        return self._save(url, "answer").read_bytes()

    def _from_an_api(self, link: str) -> tuple[ReproFile, ...] | None:
        try:
            if gist := SITES["gist"].match(link):
                answer = json.loads(self._read(f"https://api.github.com/gists/{gist[1]}"))
                return tuple(_file(_plain(name), data) for name, data in gist_files(answer, self._read, MAX_FILES))
            if explorer := SITES["explorer"].match(link):
                return explorer_files(json.loads(self._read(f"https://godbolt.org/api/shortlinkinfo/{explorer[1]}")))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise DownloadError("the site's answer holds no files") from None
        return None

    def _from_a_file(self, link: str) -> tuple[ReproFile, ...]:
        name = _plain(linked_name(link) or "")
        if blob := SITES["blob"].match(link):
            link = f"https://raw.githubusercontent.com/{blob[1]}/{blob[2].partition('?')[0]}"
        path = self._save(link, name)
        # A model in PyTorch's or NumPy's format is a zip file too, and must stay whole.
        if not (RULES["archive"].search(name) and is_archive(path)):
            return (_file(unpacked_name(name), path.read_bytes()),)
        unpack(path, self.folder / "-unpacked", max_bytes=self.room, max_files=MAX_FILES)
        return _files_in(self.folder / "-unpacked")


def _files_in(root: Path) -> tuple[ReproFile, ...]:
    """Read an unpacked archive, from the one folder that holds everything."""
    paths = [path.relative_to(root) for path in sorted(root.rglob("*")) if path.is_file()]
    paths = [path for path in paths if not RULES["litter"].search(path.as_posix())]
    shared = 0
    for folders in zip(*(path.parent.parts for path in paths), strict=False):
        if len(set(folders)) > 1:
            break
        shared += 1
    return tuple(_file("/".join(map(_plain, path.parts[shared:])), (root / path).read_bytes()) for path in paths)


def _plain(name: str) -> str:
    return RULES["unsafe_character"].sub("_", name)[-MAX_NAME:].lstrip("- ").rstrip(". ") or "attachment"


def _file(name: str, data: bytes) -> ReproFile:
    """Make a file that keeps its bytes. Only text with a byte order mark, as PowerShell saves it, becomes UTF-8."""
    if ending_of(name) not in _TEXT_ENDINGS:
        return ReproFile(name, data.decode("utf-8", "surrogateescape"))
    try:
        return ReproFile(name, webencodings.decode(data, "utf-8", "surrogateescape")[0])
    except UnicodeDecodeError:
        raise DownloadError(f"`{name}` is not the UTF-16 that its first bytes announce") from None
