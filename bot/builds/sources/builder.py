"""One entry of the config's `builds`: which revisions it offers, and how it makes each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

from packaging.version import Version

from bot.builds import installed
from bot.builds.build_context import BuildContext
from bot.builds.environment import Environment
from bot.git.tags import parse_version
from bot.model.case import Project
from bot.model.revision import Revision

DEPENDENCY_GRACE = timedelta(days=7)  # a release's own dependencies may come out just after it


@dataclass
class Builder(ABC):
    """The base of each kind of build."""

    project: Project
    position: int  # in the config's `builds`
    wheels: tuple[str, ...]  # further requirements, from a maintainer's command

    compiles = False
    takes_commits = False

    @cached_property
    def releases(self) -> list[Revision]:
        """List the releases on offer, oldest first, with yanked ones and pre-releases."""
        return []

    def pythons(self, revision: Revision) -> list[str]:
        """List the Pythons that a revision can be installed for; none where there is no choice to make."""
        return []

    def installable(self, revision: Revision) -> bool:
        """Return False where the listing shows no ready build. Such a revision is run only if someone names it."""
        return True

    def requirements(self, revision: Revision) -> list[str]:
        """List the packages that every repro gets. Those that `install` leaves out go into a layer beside it."""
        return list(self.wheels)

    def own_files(self, revision: Revision, root: Path) -> list[str]:
        """List the project's own programs and modules in an installed build, without its dependencies'."""
        return installed.unowned_files(root)

    @abstractmethod
    def install(self, revision: Revision, context: BuildContext) -> Environment:
        """Return a revision's build. Raise UnavailableError where there is no working one."""

    @abstractmethod
    def manual_commands(self, revision: Revision) -> str:
        """Return shell commands that make the same build without Crashbot."""


def in_order(releases: Iterable[Revision]) -> list[Revision]:
    """Sort releases, oldest first.

    Within a name they go by version, since backports come out late. Names go by date, since a rename can restart the
    count.
    """
    by_name: dict[str | None, list[Revision]] = {}
    for release in releases:
        if parse_version(release.id):
            by_name.setdefault(release.package, []).append(release)
    ordered = {}
    for group in sorted(by_name.values(), key=_first_day):
        for release in sorted(group, key=lambda release: Version(release.id)):
            ordered[release.id] = release
    return list(ordered.values())


def dependency_day(revision: Revision) -> date | None:
    """Return the last day on which a revision's dependencies may have come out."""
    if revision.day is None:
        return None
    return revision.day + DEPENDENCY_GRACE


def parse_day(text: str | None) -> date | None:
    """Parse a day that a listing may lack."""
    if not text:
        return None
    return date.fromisoformat(text)


def _first_day(releases: list[Revision]) -> date:
    return min(release.day or date.max for release in releases)
