"""What commands and repairs may know of the project as it is installed."""

from collections.abc import Callable
from dataclasses import dataclass

from config.schema import RepoConfig

DEFINING_WORDS = "fn|const|static|struct|enum|trait|type|mod|macro_rules!|func|var"  # of Rust and Go


@dataclass(frozen=True)
class Installation:
    """The parts of one build that a repro can use."""

    config: RepoConfig
    programs: tuple[str, ...] = ()  # the project's own, the likeliest main one first
    modules: tuple[str, ...] = ()  # its top-level Python modules
    headers: tuple[str, ...] = ()  # its C headers, relative to the include folder
    requirement_for: Callable[[str], str | None] = lambda _: None  # the allowed package that provides a module
    # Maps the name of each Go package that a repro can import to its path, and "." to that of the module's top one.
    go_packages: Callable[[], dict[str, str]] = dict
    crates: Callable[[], list[str]] = list  # the names of its Rust libraries
    header_outline: Callable[[], str] = str  # the lines that include or open a namespace, each after its header's path
    # Gives the repository's one file that a path can mean, as it was at the build's commit.
    project_file: Callable[[str], str | None] = lambda _: None
    # Gives what follows a program's name in each line of the repository that starts with a call of it.
    documented_calls: Callable[[str], list[str]] = lambda _: []
    # Maps the path of each of the repository's files that has an ending and defines a name to its text.
    files_defining: Callable[[str, str], dict[str, str]] = lambda _name, _ending: {}
