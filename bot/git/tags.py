"""Maps releases to commits and back, through the repository's tags."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from bot.git.repository import Repository
from bot.model.case import Project

# As in 1.5, 8_5_0, 2024-01-13, 2_0_RC1 and 9_3_P1: the numbers share one separator.
_SPELLED_VERSION = re.compile(r"(?P<numbers>\d+(?:([._-])\d+(?:\2\d+)*)?)(?P<suffix>[._-]?[a-z]+[._-]?\d*)?", re.I)
_PATCH_SUFFIX = re.compile(r"^(?:p|patch)(?=\d)")
_FINAL_SUFFIXES = ("release", "stable", "final")
# Words of a tag's prefix that name no component.
_RELEASE_WORDS = frozenset({"v", "r", "n", "ver", "version", "rel", "release", "releases", "stable", "tag", "tags"})


class _Reading(NamedTuple):
    """One way to split a tag into a prefix and a version."""

    prefix: str
    version: str

    @property
    def component(self) -> str:
        """Return what the prefix names: `jq` for `jq-v`, and nothing for `rel/`."""
        words = re.findall(r"[a-z0-9]+", self.prefix.lower())
        return "".join(word for word in words if word not in _RELEASE_WORDS)


def parse_version(text: str | None) -> Version | None:
    """Parse a version as Python's packages spell them, or return None."""
    try:
        return Version(text or "")
    except InvalidVersion:
        return None


class Tags:
    """A project's release tags.

    A tag counts if it fits one of the config's patterns, or if its prefix names the project or nothing at all.
    Tags with another name count only where all of the repository's versions carry that one name.
    """

    def __init__(self, project: Project) -> None:
        self._repository = Repository(project.git) if project.git else None
        self._own_names = _names_of(project)
        self._patterns = [
            re.compile(re.escape(pattern).replace(r"\{version\}", r"(\d.*)"))
            for pattern in project.config.tags
            if "{version}" in pattern
        ]

    @cached_property
    def commits(self) -> dict[str, str]:
        """Return each tagged version with its commit."""
        commits: dict[str, str] = {}
        for tag, version in self._versions.items():
            commits.setdefault(version, self._tagged[tag])
        return commits

    def tags_of(self, version: str) -> list[str]:
        """Return the tags that are this version, those that fit the config's patterns first."""
        wanted = parse_version(_normalise(version.removeprefix("v")) or version)
        if wanted is None:
            return []
        return self._tags_by_version.get(wanted, [])

    def commit_of(self, version: str) -> str | None:
        """Return the commit that is tagged as this version."""
        tags = self.tags_of(version)
        if not tags:
            return None
        return self._tagged[tags[0]]

    def versions_holding(self, commit: str) -> set[Version]:
        """Return the versions at or after a commit."""
        if not self._repository:
            return set()
        holding = self._repository.tags_holding(commit)
        return {Version(version) for tag, version in self._versions.items() if tag in holding}

    def versions_within(self, commit: str) -> set[Version]:
        """Return the versions at or before a commit."""
        if not self._repository:
            return set()
        ancestors = self._repository.ancestors(commit)
        return {Version(version) for tag, version in self._versions.items() if self._tagged[tag] in ancestors}

    def first_release_with(self, commit: str) -> str | None:
        """Return the version of the oldest tag that holds a commit, pre-releases aside."""
        assert self._repository
        oldest_first = ("--sort=v:refname", "--sort=creatordate")
        for tag in self._repository.run("tag", "--no-column", *oldest_first, "--contains", commit).split():
            version = self._versions.get(tag)
            if version and not Version(version).is_prerelease:
                return version
        return None

    def patterns(self) -> list[str]:
        """Return the patterns that the release tags follow, the commonest first, as the config would list them."""
        prefixes = Counter(self._own_reading(tag).prefix for tag in self._versions if any(_readings(tag)))
        return [f"{prefix}{{version}}" for prefix, _ in prefixes.most_common()]

    @cached_property
    def _tagged(self) -> dict[str, str]:
        if not self._repository:
            return {}
        return self._repository.tags()

    @cached_property
    def _tags_by_version(self) -> dict[Version, list[str]]:
        tags: dict[Version, list[str]] = {}
        for tag, version in self._versions.items():
            tags.setdefault(Version(version), []).append(tag)
        return tags

    @cached_property
    def _versions(self) -> dict[str, str]:
        """Return each release tag with its version."""
        versions = {}
        for tag in self._tagged:
            if version := self._configured_version(tag):
                versions[tag] = version
        readings = {tag: self._own_reading(tag) for tag in self._tagged if any(_readings(tag))}
        accepted = self._own_names
        if not versions:
            accepted = accepted | _only_component(readings.values())
        for tag, reading in readings.items():
            if reading.component in accepted:
                versions.setdefault(tag, reading.version)
        return versions

    def _configured_version(self, tag: str) -> str | None:
        for pattern in self._patterns:
            if match := pattern.fullmatch(tag):
                version = match[1] if parse_version(match[1]) else _normalise(match[1])
                if version:
                    return version
        return None

    def _own_reading(self, tag: str) -> _Reading:
        """Split a tag so that its prefix is the project's name if it can be, as for `pcre2_10_42`."""
        return min(_readings(tag), key=lambda reading: reading.component not in self._own_names)


def _names_of(project: Project) -> set[str]:
    """Return what a prefix may name if the tag is the project's own, in the form of `_Reading.component`."""
    names = [*project.config.names, *project.config.packages]
    if project.name:
        names.append(project.name.rpartition("/")[2])
    elif project.git:
        names.append(project.git.stem)
    plain = {_Reading(name, "").component for name in names}
    plain |= {name.removeprefix("lib") for name in plain}
    return {"", *plain, *(f"{name}v" for name in plain), *(f"lib{name}" for name in plain)}


def _only_component(readings: Iterable[_Reading]) -> set[str]:
    """Return the one name that all tags with a dotted version carry, if there is just one."""
    components = {reading.component for reading in readings if "." in reading.version}
    if len(components) == 1:
        return components
    return set()


def _readings(tag: str) -> Iterator[_Reading]:
    """Yield each split of a tag whose end is a version, the longest version first."""
    for number in re.finditer(r"(?<![\d.])\d|(?<=\D\.)\d", tag):
        if version := _normalise(tag[number.start() :]):
            yield _Reading(tag[: number.start()], version)


def _normalise(spelled: str) -> str | None:
    """Turn a version as a tag spells it into one that `Version` takes."""
    match = _SPELLED_VERSION.fullmatch(spelled)
    if not match:
        return None
    suffix = re.sub(r"[._-]", "", match["suffix"] or "").lower()
    if suffix in _FINAL_SUFFIXES:
        suffix = ""
    version = re.sub(r"[_-]", ".", match["numbers"]) + _PATCH_SUFFIX.sub(".post", suffix)
    if parse_version(version):
        return version
    return None
