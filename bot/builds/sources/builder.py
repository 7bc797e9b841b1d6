"""One entry of the config's `builds`: which revisions it offers, and how it makes each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import groupby

from packaging.version import InvalidVersion, Version

from bot.builds.build_context import BuildContext, Environment
from bot.model.case import Project
from bot.model.revision import Revision

DEPENDENCY_GRACE = timedelta(days=7)  # a release's own dependencies may come out just after it


@dataclass
class Builder(ABC):
    project: Project
    position: int  # in the config's `builds`
    wheels: tuple[str, ...]  # further requirements, from a maintainer's command

    compiles = False
    takes_commits = False

    @cached_property
    def releases(self) -> list[Revision]:
        """Oldest first, with yanked ones and pre-releases."""
        return []

    def pythons(self, revision: Revision) -> list[str]:
        """The Pythons that it can be installed for; empty where there is no choice to make."""
        return []

    def installable(self, revision: Revision) -> bool:
        """False where the listing alone shows that there is nothing to install."""
        return True

    @abstractmethod
    def install(self, revision: Revision, context: BuildContext) -> Environment:
        """Raises UnavailableError where there is no working build."""

    @abstractmethod
    def manual_commands(self, revision: Revision) -> str:
        """Shell commands that make the same environment without Crashbot."""


def parse_version(text: str | None) -> Version | None:
    try:
        return Version(text or "")
    except InvalidVersion:
        return None


def in_order(releases: Iterable[Revision]) -> list[Revision]:
    """By version within a name, since backports come out late; names by date, since a rename can restart the count."""
    known = sorted((item for item in releases if parse_version(item.id)), key=lambda item: item.package or "")
    names = [sorted(group, key=lambda item: Version(item.id)) for _, group in groupby(known, lambda item: item.package)]
    names.sort(key=lambda group: min(item.day or date.max for item in group))
    return list({item.id: item for group in names for item in group}.values())
