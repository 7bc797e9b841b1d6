"""Maps releases to commits and back, through the repository's tags."""

import re
from functools import cached_property

from packaging.version import Version

from bot.builds.sources.builder import parse_version
from bot.git.repository import Repository
from bot.model.case import Project


class Tags:
    def __init__(self, project: Project) -> None:
        self._repository = Repository(project.git) if project.git else None
        patterns = [re.escape(tag).replace(r"\{version\}", r"(\d.*)") for tag in project.config.tags]
        self._patterns = [re.compile(pattern) for pattern in patterns if r"(\d.*)" in pattern]

    @cached_property
    def commits(self) -> dict[str, str]:
        """Each tagged version, as its tag spells it, with its commit."""
        tags = self._repository.tags() if self._repository else {}
        return {version: commit for tag, commit in tags.items() if (version := self._version_in(tag))}

    def commit_of(self, version: str) -> str | None:
        return self._by_version.get(parse_version(version))

    def versions_holding(self, commit: str) -> set[Version]:
        return self._versions(self._repository.tags_holding(commit) if self._repository else set())

    def versions_within(self, commit: str) -> set[Version]:
        """Those at or before a commit."""
        merged = self._repository.run("tag", "--no-column", "--merged", commit) if self._repository else ""
        return self._versions(set(merged.split()))

    def first_release_with(self, commit: str) -> str | None:
        """The oldest tag that holds a commit, pre-releases aside."""
        assert self._repository
        names = self._repository.run(
            "tag", "--no-column", "--sort=v:refname", "--sort=creatordate", "--contains", commit
        )
        versions = filter(None, map(self._version_in, names.split()))
        return next((version for version in versions if not Version(version).is_prerelease), None)

    @cached_property
    def _by_version(self) -> dict[Version | None, str]:
        return {Version(version): commit for version, commit in self.commits.items()}

    def _versions(self, tags: set[str]) -> set[Version]:
        return {Version(version) for tag in tags if (version := self._version_in(tag))}

    def _version_in(self, tag: str) -> str | None:
        matches = (pattern.fullmatch(tag) for pattern in self._patterns)
        return next((match[1] for match in matches if match and parse_version(match[1])), None)
