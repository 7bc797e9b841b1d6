"""A config in the making, and its text."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import yaml

Keys = dict[str, Any]

DEBUG_FLAGS = ("-g", "-O0", "-UNDEBUG", "-Wno-error")
# Some commits build only as their project built them: optimised, without assertions, and by an older compiler.
FALLBACK_FLAGS = ("-g", "-w", "-fcommon")
_C_VARIANTS = {
    "asan": {"COMPILER_FLAGS": "-fsanitize=address -fno-omit-frame-pointer"},
    "ubsan": {"COMPILER_FLAGS": "-fsanitize=undefined,float-cast-overflow"},
    "release": {"COMPILER_FLAGS": "-O2 -DNDEBUG"},
}
_NO_WRAPPING = 10_000
_COMMENTS = {
    "builds": "How a commit is built. Only what lands in $PREFIX is kept.",
    "tools": "From conda-forge.",
    "libraries": "From conda-forge, where compilers, CMake and pkg-config find them.",
    "run": "How a file is run when the report gives no command.",
    "variants": "Built only when a crash needs it.",
}


@dataclass(frozen=True)
class Draft:
    """One way to build a checkout, and what is known so far of its result."""

    system: str  # the build system's name, for people
    build: tuple[str, ...]  # shell lines that configure and compile
    install: tuple[str, ...] = ()  # shell lines that fill $PREFIX
    subfolder: str = "."  # where the build files lie
    build_file: str = ""  # the one in that folder which the draft was made from
    makes_its_build_file: bool = False  # for a commit that lacks it
    compiler_flags: tuple[str, ...] = DEBUG_FLAGS
    fallback_flags: tuple[str, ...] = ()
    variants: dict[str, dict[str, str]] = field(default_factory=_C_VARIANTS.copy)
    tools: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    submodules: tuple[str, ...] | None = None
    published_as: str | None = None  # on PyPI
    names: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    run: dict[str, str] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    limits: dict[str, int] = field(default_factory=dict)
    since: str | None = None
    until: str | None = None
    earlier: tuple["Draft", ...] = ()  # the recipes for the commits before `since`, the newest first

    @property
    def build_path(self) -> str:
        """Return the build file's path from the top of the checkout."""
        return str(PurePosixPath(self.subfolder, self.build_file))

    def source_entry(self) -> Keys:
        """Return the draft's entry of `builds`."""
        lines = [*self.build, *self.install]
        source = _without_empty(
            source="\n".join(lines) + "\n",
            compiler_flags=" ".join(self.compiler_flags),
            fallback_flags=" ".join(self.fallback_flags),
            requirements=list(self.requirements),
            since=self.since,
            until=self.until,
        )
        if self.submodules is not None:
            source["submodules"] = list(self.submodules)
        return source

    def config_keys(self) -> Keys:
        """Return the config as its file would hold it."""
        builds = [draft.source_entry() for draft in (self, *self.earlier)]
        if self.published_as:
            builds.insert(0, {"pypi": self.published_as})
        return _without_empty(
            builds=builds,
            tools=list(self.tools),
            libraries=list(self.libraries),
            names=list(self.names),
            programs=list(self.programs),
            run=self.run,
            variants=self.variants,
            tags=list(self.tags),
            limits=self.limits,
        )

    def config_text(self, heading: list[str]) -> str:
        """Return the config as commented YAML."""
        parts = [f"# {line}\n" for line in heading]
        for key, value in self.config_keys().items():
            if key in _COMMENTS:
                parts.append(f"\n# {_COMMENTS[key]}\n")
            parts.append(yaml.dump({key: value}, Dumper=_Dumper, sort_keys=False, width=_NO_WRAPPING))
        return "".join(parts)


def _without_empty(**keys: Any) -> Keys:
    return {key: value for key, value in keys.items() if value}


class _Dumper(yaml.SafeDumper):
    """Writes YAML as people do: scripts as blocks, lists of words on one line, and other lists indented."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """Write text of several lines as a block."""
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        """Write a list of words on one line."""
        return super().represent_sequence(tag, sequence, all(isinstance(item, str) for item in sequence))

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indent a list below its key."""
        super().increase_indent(flow, indentless=False)
