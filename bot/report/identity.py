"""Tells the project's own names and programs from those of its dependencies."""

import re
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property

from bot.model.crash import Frame
from bot.report.rules import Rules
from config.schema import RepoConfig

RULES = Rules("identity")

_SEPARATORS = str.maketrans("", "", "-_. ")


def plain_name(name: str) -> str:
    """Return a name in lower case and without separators, so that all its spellings are equal."""
    return name.lower().translate(_SEPARATORS)


def is_installed(path: str) -> bool:
    """Tell whether a path is in a folder of installed packages."""
    return bool(RULES["installed_packages"].search(path))


@dataclass(frozen=True)
class Identity:
    """The names by which reports speak of a project."""

    config: RepoConfig
    repo: str | None
    names: tuple[str, ...]  # in lower case; the published ones first

    @classmethod
    def of(cls, config: RepoConfig, repo: str | None = None) -> "Identity":
        """Collect the names of a project's packages, those in its config, and its repository's."""
        names = [name.lower() for name in (*config.packages, *config.names)]
        if repo:
            name = repo.rpartition("/")[2].lower()
            names += [name, RULES["around_a_repository"].sub("", name)]
        return cls(config, repo, tuple(dict.fromkeys(filter(None, names))))

    @cached_property
    def _plain_names(self) -> set[str]:
        return set(map(plain_name, self.names))

    @cached_property
    def _programs(self) -> re.Pattern[str]:
        """Match the config's globs, and `NAME`, `NAMEc` and `NAME-anything`."""
        named = [rf"{re.escape(name)}(?:c?$|[-_])" for name in self.names]
        return re.compile("|".join([*map(translate, self.config.programs), *named, "(?!)"]))

    @property
    def only_ending(self) -> str | None:
        """Return the ending that unknown text is taken to have: that of the config's only `run` entry.

        Beside one that gives a file to its program, those don't count that compile a repro or that run any text.
        """
        inputs = self.config.input_endings
        endings = [ending for ending in inputs if ending != ".txt"] or inputs or list(self.config.run)
        if len(endings) == 1:
            return endings[0]
        return None

    def is_name(self, word: str) -> bool:
        """Tell whether a word is one of the project's names."""
        return plain_name(word) in self._plain_names

    def is_repo(self, repo: str) -> bool:
        """Tell whether a repository is the project's, a fork of it, or the same before it moved to another owner."""
        return self.is_name(repo.removesuffix(".git").rpartition("/")[2])

    def is_program(self, program: str) -> bool:
        """Tell whether a program is one of the project's own."""
        return bool(self._programs.match(program))

    def is_own(self, name: str) -> bool:
        """Tell whether a name has the project's version: its own, its programs', or a package's like `NAME-nightly`."""
        if self.is_name(name) or self.is_name(f"{name}c") or name in self.config.programs:  # as C3 is for `c3c`
            return True
        if self.is_name(RULES["around_a_package"].sub("", plain_name(name))):
            return True
        if "-" in name or "_" in name:  # `NAME-extras` may be another project
            return bool(RULES["program_suffix"].search(name)) and self.is_program(name)
        return self.is_program(name.lower())

    def owns_frame(self, frame: Frame) -> bool:
        """Tell whether a frame's namespace, prefix, file or module bears the project's name."""
        scope = (frame.function or "").partition("::")[0].partition("_")[0]
        return self.is_name(scope) or any(map(self.owns_path, filter(None, (frame.file, frame.module))))

    def owns_path(self, path: str) -> bool:
        """Tell whether a folder of the path, below any folder of installed packages, bears the project's name."""
        below = RULES["installed_packages"].split(path.lower())[-1]
        folders = plain_name(below.replace("\\", "/").rpartition("/")[0])
        return any(name in folders for name in self._plain_names)
