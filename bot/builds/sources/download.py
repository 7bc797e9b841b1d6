"""Binaries that the project's own CI has kept, one for each commit or version."""

import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, urlsplit

from bot.builds.build_context import BuildContext, Environment, prefix
from bot.builds.sources.builder import Builder, in_order
from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.host.scratch import scratch_folder
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from config.schema import DownloadBuild

_MAX_FILES = 500_000


@dataclass
class Download(Builder):
    config: DownloadBuild

    def __post_init__(self) -> None:
        self.takes_commits = "{commit}" in self.config.download

    @cached_property
    def releases(self) -> list[Revision]:
        if self.takes_commits or not self.project.git:
            return []
        repository = Repository(self.project.git)
        tagged = Tags(self.project).commits.items()
        return in_order(
            Revision(version, build=self.position, day=repository.day_of(commit)) for version, commit in tagged
        )

    def install(self, revision: Revision, context: BuildContext) -> Environment:
        from bot.host.downloading import DownloadError, download
        from bot.host.unpacking import unpack

        url = self._url(revision)
        max_bytes = self.project.config.limits.build_disk_mb << 20

        def make(folder: Path) -> None:
            with scratch_folder(self.project.cache) as scratch:
                archive, unpacked = scratch / (Path(urlsplit(url).path).name or "build"), scratch / "unpacked"
                try:
                    download(url, archive, hosts=(urlsplit(url).netloc, *self.config.hosts), max_bytes=max_bytes)
                    unpack(archive, unpacked, max_bytes=max_bytes, max_files=_MAX_FILES, allow_links=True)
                except DownloadError as error:
                    raise UnavailableError(f"there is no download of {revision.short}: {error}") from None
                for item in _root(unpacked).iterdir():
                    item.rename(folder / item.name)

        return prefix(context.cached(f"Downloading {revision.short}", ["download", url], make))

    def manual_commands(self, revision: Revision) -> str:
        return f"curl -LO {shlex.quote(self._url(revision))}  # unpack it, and put its bin on the PATH"

    def _url(self, revision: Revision) -> str:
        return self.config.download.replace("{commit}", revision.id).replace("{version}", quote(revision.id))


def _root(unpacked: Path) -> Path:
    """Many archives wrap `bin` in one folder named for the version."""
    items = list(unpacked.iterdir())
    wrapped = len(items) == 1 and not items[0].is_symlink() and (items[0] / "bin").is_dir()
    return items[0] if wrapped else unpacked
