"""The store through which workers share finished builds. A store that is down only costs time.

For each key it holds `KEY.tar.gz`; `KEY.json` with the archive's checksum, written last; and `KEY.lease` while a
worker builds it.
"""

import hashlib
import json
import logging
import os
import secrets
import tarfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.host.scratch import empty_folder, scratch_folder
from bot.model.case import Watcher
from config.errors import ConfigError

if TYPE_CHECKING:
    from obstore.store import ObjectStore

log = logging.getLogger(__name__)

FORMAT = 1
LEASE_SECONDS = 60.0  # a lease that is not renewed for this long belongs to a dead worker
_RENEWALS_PER_LEASE = 6
_POLL_SECONDS = 0.5
_SCHEMES = ("file://", "s3://", "gs://", "az://")
_FASTEST_COMPRESSION = 1
_RETRIES = {"max_retries": 2, "retry_timeout": timedelta(seconds=30)}
_TIMEOUTS = {"timeout": timedelta(minutes=30), "read_timeout": timedelta(seconds=30)}


class StoreError(Exception):
    """The store did not answer, or gave a damaged entry."""


def store_url() -> str | None:
    """Return the operator's CRASHBOT_BUILD_STORE."""
    url = os.environ.get("CRASHBOT_BUILD_STORE")
    if url and not url.startswith(_SCHEMES):
        raise ConfigError(f"CRASHBOT_BUILD_STORE must start with one of {', '.join(_SCHEMES)}")
    return url or None


def is_shared(key: str) -> bool:
    """Tell whether the store holds a finished build."""
    url = store_url()
    if not url:
        return False
    try:
        return _SharedBuild(url, key).read("json") is not None
    except StoreError:
        return False


def fetch_or_build(key: str, folder: Path, build: Callable[[Path], None], cache: Path, watcher: Watcher) -> None:
    """Fill `folder` from the store or else, while other workers wait, with `build`, whose result is then shared."""
    url = store_url()
    if not url:
        return build(folder)
    try:
        shared = _SharedBuild(url, key)
        if shared.download_or_lease(folder, cache, watcher):
            return None
    except StoreError as error:
        log.warning("building without the build store: %s", error)
        empty_folder(folder)
        return build(folder)
    with shared.keeping_lease():
        build(folder)
        try:
            shared.upload(folder, cache)
        except StoreError as error:
            log.warning("a build was not shared: %s", error)
    return None


@contextmanager
def _as_store_error() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except (BaseError, OSError, ValueError, LookupError, TypeError, EOFError, tarfile.TarError) as error:
        raise StoreError(str(error).partition("\n")[0]) from error


class _SharedBuild:
    """One key's files in the store."""

    def __init__(self, url: str, key: str) -> None:
        from obstore.store import from_url

        options: dict[str, Any] = {"mkdir": True}
        if not url.startswith("file://"):
            # Options of our own replace those that obstore would read from the environment.
            allow_http = os.environ.get("AWS_ALLOW_HTTP", "false")
            options = {"retry_config": _RETRIES, "client_options": _TIMEOUTS | {"allow_http": allow_http}}
        with _as_store_error():
            self._store: ObjectStore = from_url(url, **options)
        self._name = f"v{FORMAT}/{key}"

    def read(self, ending: str) -> bytes | None:
        """Return the content of one of the key's small files, if it exists."""
        with _as_store_error(), suppress(FileNotFoundError):
            return bytes(self._store.get(f"{self._name}.{ending}").bytes())
        return None

    def download_or_lease(self, folder: Path, cache: Path, watcher: Watcher) -> bool:
        """Download the build and return True, or take the lease to build it and return False."""
        last_lease, last_change = None, time.monotonic()
        while not self._download(folder, cache):
            if self._take_lease():
                if self.read("json") is None:
                    return False
                self._delete("lease")  # its last holder finished just now
                continue
            # Changes are timed by our own clock, since the workers' clocks may differ.
            if (lease := self.read("lease")) != last_lease:
                last_lease, last_change = lease, time.monotonic()
                watcher.progress("Waiting for another worker's build")
            if time.monotonic() - last_change > LEASE_SECONDS:
                self._delete("lease")
                last_change = time.monotonic()
            watcher.check()
            time.sleep(_POLL_SECONDS)
        return True

    @contextmanager
    def keeping_lease(self) -> Iterator[None]:
        """Renew the lease until the block ends, and then give it up."""
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
                with suppress(StoreError), _as_store_error():
                    self._store.put(f"{self._name}.lease", secrets.token_hex().encode())

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            ended.set()
            renewer.join()
            with suppress(StoreError):
                self._delete("lease")

    def upload(self, folder: Path, cache: Path) -> None:
        """Put a finished build into the store."""
        with _as_store_error(), scratch_folder(cache) as scratch:
            archive = scratch / "build.tar.gz"
            with tarfile.open(archive, "w:gz", compresslevel=_FASTEST_COMPRESSION) as tar:
                tar.add(folder, ".")
            self._store.put(f"{self._name}.tar.gz", archive)
            self._store.put(f"{self._name}.json", json.dumps({"format": FORMAT, "sha256": _checksum(archive)}).encode())

    def _download(self, folder: Path, cache: Path) -> bool:
        manifest = self.read("json")
        if manifest is None:
            return False
        with _as_store_error(), scratch_folder(cache) as scratch:
            archive = scratch / "build.tar.gz"
            with archive.open("wb") as file, suppress(FileNotFoundError):
                file.writelines(self._store.get(f"{self._name}.tar.gz").stream())
            if _checksum(archive) != _listed_checksum(manifest):
                log.warning("the shared build %s does not match its checksum, and is built anew", self._name)
                self._delete("json")
                return False
            with tarfile.open(archive) as tar:
                tar.extractall(folder, filter="tar")
        return True

    def _take_lease(self) -> bool:
        from obstore.exceptions import AlreadyExistsError

        with _as_store_error(), suppress(AlreadyExistsError):
            self._store.put(f"{self._name}.lease", secrets.token_hex().encode(), mode="create")
            return True
        return False

    def _delete(self, ending: str) -> None:
        with _as_store_error(), suppress(FileNotFoundError):
            self._store.delete(f"{self._name}.{ending}")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listed_checksum(manifest: bytes) -> object:
    with suppress(ValueError, LookupError, TypeError):
        return json.loads(manifest)["sha256"]
    return None
