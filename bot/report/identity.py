"""Tells the project's own names and programs from those of its dependencies."""

import re
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property

from bot.model.crash import Frame
from config.schema import RepoConfig


def plain_name(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "").replace(".", "").replace(" ", "")


@dataclass(frozen=True)
class Identity:
    config: RepoConfig
    repo: str | None
    names: tuple[str, ...]  # in lower case; the published ones first

    @classmethod
    def of(cls, config: RepoConfig, repo: str | None = None) -> "Identity":
        names = [name.lower() for name in (*config.packages, *config.names)]
        if repo:
            name = repo.rpartition("/")[2].lower()
            core = re.sub(r"^(?:python-|py-|lib(?=\w{3}))|[-.](?:project|lang|python|py|rs|js|cpp|core)$", "", name)
            names += [name, core]
        return cls(config, repo, tuple(dict.fromkeys(filter(None, names))))

    @cached_property
    def _plain_names(self) -> set[str]:
        return set(map(plain_name, self.names))

    @cached_property
    def _programs(self) -> re.Pattern[str]:
        named = [rf"{re.escape(name)}(?:c?$|[-_])" for name in self.names]
        return re.compile("|".join([*map(translate, self.config.programs), *named, "(?!)"]))

    def is_name(self, word: str) -> bool:
        return plain_name(word) in self._plain_names

    def is_repo(self, repo: str) -> bool:
        """Also true of a fork, and of the repository before it moved to another owner."""
        return self.is_name(repo.removesuffix(".git").rpartition("/")[2])

    def is_program(self, program: str) -> bool:
        return bool(self._programs.match(program))

    def owns_frame(self, frame: Frame) -> bool:
        scope = re.split(r"::|_", frame.function or "")[0]
        return self.is_name(scope) or any(map(self.owns_path, filter(None, (frame.file, frame.module))))

    def owns_path(self, path: str) -> bool:
        folders = re.split(r"[\\/]", re.split(r"(?:site|dist)-packages|node_modules", path.lower())[-1])[:-1]
        return any(name in plain_name(folder) for name in self._plain_names for folder in folders)
