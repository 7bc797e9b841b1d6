"""Downloads from listed hosts only."""

import errno
import time
from collections.abc import Collection
from fnmatch import fnmatchcase
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urljoin

import requests
import urllib3

from bot.host.unpacking import DownloadError, size_in_words, unpack
from bot.model.problems import ProblemKind

__all__ = ["DownloadError", "download", "unpack"]

MAX_REDIRECTS = 5
_CHUNK = 1 << 16
_CONNECT_SECONDS = 30


def download(url: str, to: Path, *, hosts: Collection[str], max_bytes: int, seconds: float = 1800) -> None:
    """Save a URL's content at `to`, where nothing is left on a failure.

    `hosts` are names or globs, with the port if it is not the usual one.
    """
    deadline = time.monotonic() + seconds
    try:
        with _follow(url, hosts, min(seconds, _CONNECT_SECONDS)) as response, to.open("wb") as file:
            # `read1` returns what has come, so a server that drips bytes can't outlast the deadline.
            while chunk := response.raw.read1(_CHUNK, decode_content=True):
                if file.tell() + len(chunk) > max_bytes:
                    raise DownloadError(f"larger than {size_in_words(max_bytes)}")
                if time.monotonic() > deadline:
                    raise DownloadError(f"not complete after {seconds:g} seconds", ProblemKind.NETWORK)
                file.write(chunk)
    except (DownloadError, OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        to.unlink(missing_ok=True)
        if isinstance(error, DownloadError):
            raise DownloadError(error.reason, error.problem.kind, url=url, status=error.status) from None
        raise DownloadError(f"the transfer failed ({type(error).__name__})", _kind_of(error), url=url) from None


def kind_of_status(status: int) -> ProblemKind:
    """Tell a server's passing fault from its refusal."""
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS:
        return ProblemKind.NETWORK
    return ProblemKind.NO_BUILD


def _kind_of(error: Exception) -> ProblemKind:
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return ProblemKind.DISK_FULL
    if isinstance(error, ValueError):  # the URL itself is wrong
        return ProblemKind.NO_BUILD
    return ProblemKind.NETWORK


def _follow(url: str, hosts: Collection[str], timeout: float) -> requests.Response:
    secure = url.startswith("https:")
    for _ in range(MAX_REDIRECTS + 1):
        # An adapter sends just this request: a session would read a redirect's whole body, and add `.netrc` logins.
        request = requests.Request(
            "GET", url, headers={"Accept-Encoding": "identity", "User-Agent": "crashbot"}
        ).prepare()
        address = urllib3.util.parse_url(request.url or "")
        if address.scheme != "https" and (secure or address.scheme != "http"):
            raise DownloadError(f"leads to a URL of the scheme `{address.scheme}`")
        is_listed = any(fnmatchcase(address.netloc or "", host.lower()) for host in hosts)
        if address.auth or not is_listed:
            raise DownloadError(f"{address.netloc} is not one of the listed hosts")
        settings = requests.Session().merge_environment_settings(url, {}, True, None, None)
        response = requests.adapters.HTTPAdapter().send(
            request, stream=True, timeout=timeout, verify=settings["verify"] or True, proxies=settings["proxies"]
        )
        if response.status_code == HTTPStatus.OK:
            return response
        response.close()
        if not response.is_redirect:
            status = response.status_code
            raise DownloadError(f"the server answered {status}", kind_of_status(status), status=status)
        url = urljoin(url, response.headers["Location"])
    raise DownloadError(f"more than {MAX_REDIRECTS} redirects")
