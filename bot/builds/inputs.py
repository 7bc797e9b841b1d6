"""Which of a commit's files can change its build. Commits that agree in those share one build."""

import re
from fnmatch import translate
from functools import cache
from posixpath import splitext

from bot.git.repository import Repository
from bot.host.cache_entries import digest
from config.schema import SourceBuild

_PROSE_FILE = re.compile(
    r"(?i)\A(?:readme|licen[cs]e|copying|notice|changelog|changes|news|authors|contributors|todo)(?:\.txt)?"
    r"|\A[^/]+\.(?:md|rst|adoc)"
)
_SIDE_FOLDERS = frozenset({".github", "doc", "docs", "test", "tests"})
# In those folders these still count: a project may build one of its programs there.
_COMPILED_ENDINGS = frozenset({".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".rs", ".go", ".td"})
_BUILD_FILE = re.compile(
    r"\A(?:CMakeLists\.txt|meson\.build|Cargo\.toml|(?:GNUm|M)akefile.*|.*\.(?:cmake|mk|in|am))",
)
# These say how a project is built, but test data has such files too.
_OTHER_BUILD_FILES = frozenset(
    {"makefile", "configure", "configure.ac", "meson_options.txt", "meson.options", "Cargo.lock", "go.mod"}
    | {"pyproject.toml", "setup.py", "Rakefile", "SConstruct", "build.sh", ".gitmodules"}
)


def inputs_id(repository: Repository, commit: str, entry: SourceBuild) -> str:
    """Return a hash of all of a commit's files that the entry's recipe may depend on."""
    return digest([item for item in repository.blobs(commit).items() if can_change_build(item[0], entry)])


def can_change_build(path: str, entry: SourceBuild) -> bool:
    """Tell whether a file may change what the entry's recipe installs."""
    if entry.ignore is not None:
        return not _any_of(entry.ignore).match(path)
    top, _, rest = path.partition("/")
    if top in _words_of(entry.source):
        return True
    if not rest:
        return not _PROSE_FILE.fullmatch(path)
    if top not in _SIDE_FOLDERS:
        return True
    name = rest.rpartition("/")[2]
    return splitext(name)[1] in _COMPILED_ENDINGS or bool(_BUILD_FILE.fullmatch(name))


def is_build_file(path: str) -> bool:
    """Tell whether a file says how a project is built."""
    name = path.rpartition("/")[2]
    return name in _OTHER_BUILD_FILES or bool(_BUILD_FILE.fullmatch(name))


@cache
def _any_of(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs)) or "(?!)")


@cache
def _words_of(recipe: str) -> frozenset[str]:
    """Return the words that may name a file or folder. An option such as `--disable-docs` is one word."""
    return frozenset(re.findall(r"[\w.-]+", recipe))
