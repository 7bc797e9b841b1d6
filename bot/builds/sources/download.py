"""Binaries that the project's own CI has kept, one for each commit or version."""

import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, urlsplit

from bot.builds.build_context import BuildContext
from bot.builds.environment import Environment, prefix
from bot.builds.sources.builder import Builder, in_order
from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.host.scratch import scratch_folder
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from config.schema import DownloadBuild

_MAX_FILES = 500_000
# Where a host sends its downloads, without the config's having to say so.
_REDIRECTS = {"github.com": ("release-assets.githubusercontent.com", "objects.githubusercontent.com")}


@dataclass
class Download(Builder):
    """Downloads and unpacks an archive."""

    config: DownloadBuild

    def __post_init__(self) -> None:
        self.takes_commits = "{commit}" in self.config.download

    @cached_property
    def releases(self) -> list[Revision]:
        """List the tagged versions, if the URL names a version."""
        if self.takes_commits or not self.project.git:
            return []
        repository = Repository(self.project.git)
        tagged = Tags(self.project).commits.items()
        return in_order(
            Revision(version, build=self.position, day=repository.day_of(commit)) for version, commit in tagged
        )

    def requirements(self, revision: Revision) -> list[str]:
        """List the entry's requirements, which all go beside the build."""
        return [*self.config.requirements, *self.wheels]

    def install(self, revision: Revision, context: BuildContext) -> Environment:
        """Return the unpacked archive of a revision."""
        from bot.host.downloading import DownloadError, download
        from bot.host.unpacking import unpack

        url = self._url(revision)
        max_bytes = self.project.config.limits.build_disk_mb << 20

        def make(folder: Path) -> None:
            with scratch_folder(self.project.cache) as scratch:
                archive, unpacked = scratch / (Path(urlsplit(url).path).name or "build"), scratch / "unpacked"
                try:
                    download(url, archive, hosts=allowed_hosts(url, self.config.hosts), max_bytes=max_bytes)
                    unpack(archive, unpacked, max_bytes=max_bytes, max_files=_MAX_FILES, allow_links=True)
                except DownloadError as error:
                    message = f"there is no download of {revision.short}: {error}"
                    raise UnavailableError(message, error.problem.kind, revision.id) from None
                for item in _root(unpacked).iterdir():
                    item.rename(folder / item.name)

        return prefix(context.cached(f"Downloading {revision.short}", ["download", url], make))

    def manual_commands(self, revision: Revision) -> str:
        """Return the command that fetches the archive."""
        return f"curl -LO {shlex.quote(self._url(revision))}  # unpack it, and put its bin on the PATH"

    def _url(self, revision: Revision) -> str:
        return self.config.download.replace("{commit}", revision.id).replace("{version}", quote(revision.id))


def allowed_hosts(url: str, listed: tuple[str, ...]) -> tuple[str, ...]:
    """Return the hosts that a download may come from."""
    host = urlsplit(url).netloc
    return (host, *_REDIRECTS.get(host, ()), *listed)


def _root(unpacked: Path) -> Path:
    """Return the folder that holds `bin`. Many archives wrap it in one that is named for the version."""
    items = list(unpacked.iterdir())
    if len(items) == 1 and not items[0].is_symlink() and (items[0] / "bin").is_dir():
        return items[0]
    return unpacked
