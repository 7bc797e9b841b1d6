"""Changes a draft according to the errors of its build. What is known of tools and errors is in `data/mends.toml`."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from bot.builds.allow_list import name_of
from bot.builds.build_log import is_an_error
from bot.builds.proposing.build_systems import MAKE
from bot.builds.proposing.draft import Draft

_MISSING = re.compile(
    r"not (?:found|installed|available)|please install|no such file"
    r"|could ?n[o']t (?:find|locate)|can(?:not|'t) (?:find|exec|locate)|unable to (?:find|locate)"
    r"|\bmissing\b|\brequire[sd]\b|\bneeds?\b|undefined macro|is undefined|no package|must (?:have|install)|error: no ",
    re.IGNORECASE,
)
_MISSING_MODULE = re.compile(r"No module named '(\w+)|invalid command '(\w+)'")
# ring.c:3:9: error: unknown type name 'slot'
_ERROR_IN_A_SOURCE = re.compile(r":\d{1,9}: (?:fatal )?error: |undefined reference|ld returned|error\[E\d{4}\]")
# configure: error: in-tree builds are not supported
_WANTS_A_BUILD_FOLDER = re.compile(r"(?i)in-(?:tree|source) build|separate (?:build )?directory")
# You can disable X11 support with -Denable-x11=false.
_ADVISED_SWITCH = re.compile(r"(?<![\w-])(-D[\w-]{1,60}=(?:false|disabled|OFF)|--(?:disable|without)-[\w-]{1,60})\b")
_CMAKE_OR_MESON = re.compile(r"cmake -B \$BUILD|meson setup")
_CONFIGURE = re.compile(r"\./configure")
# cc1: fatal error: ring/_core.c: No such file or directory
_MISSING_SOURCE = re.compile(r"error: (\w[\w/-]{0,200})\.(c|cpp): No such file")
_CALL_OF_MAKE = re.compile(r"(?<![\w-])make\b(?! -i)")
# The program that speaks, and the file that it speaks of, are not what is missing.
_SPEAKER = re.compile(r"\A\W{0,20}(?:CMake Error.*|\S{1,200}: (?=.*: )|autoreconf: |\S{1,200}:\d+: )")


@dataclass(frozen=True)
class Mend:
    """A changed draft, and what was changed, for people."""

    draft: Draft
    change: str


@cache
def known_mends() -> dict[str, Any]:
    """Return the rules, and the packages with the words for them."""
    return tomllib.loads((files("bot.builds") / "data/mends.toml").read_text("utf-8"))


def forgotten_includes() -> list[str]:
    """List the flags that give C++ the standard headers which an older compiler included by itself."""
    flags = (flag for rule in known_mends()["rules"] for flag in rule.get("add_flags", ()))
    return [flag for flag in flags if flag.startswith("-include ")]


def mend(draft: Draft, error: Sequence[str], log: Sequence[str], submodules: Sequence[str]) -> Mend | None:
    """Return the likeliest change that has not been made yet. `error` is the log from its first error."""
    for change in _mends(draft, error, log, submodules):
        if change.draft != draft:
            return change
    return None


def _mends(draft: Draft, error: Sequence[str], log: Sequence[str], submodules: Sequence[str]) -> Iterator[Mend]:
    present = draft.submodules or ()
    absent = [path for path in submodules if path not in present]
    for path in absent:
        if path in "\n".join(error):
            yield _with_submodules(draft, [path])
    yield from _by_rules(draft, log, last_resort=False)
    yield from _by_advice(draft, "\n".join(error))
    yield from _by_missing_module(draft, log)
    yield from _by_missing_cython_output(draft, "\n".join(error))
    for line in error:
        if _MISSING.search(line):
            yield from _by_missing_name(draft, line, absent)
    if absent:
        yield _with_submodules(draft, absent)
    # A script may go on after a tool was not found, and Cargo shows a build script's output only after its own error.
    for line in log:
        if line.endswith(": command not found") or (is_an_error(line) and _MISSING.search(line)):
            yield from _by_missing_name(draft, line, [])
    yield from _by_rules(draft, log, last_resort=True)
    if any(line.startswith("make") and "***" in line for line in log):
        serial = tuple(line.replace(MAKE, "make") for line in draft.build)
        yield Mend(replace(draft, build=serial), "one job at a time")
        if not any(map(_ERROR_IN_A_SOURCE.search, error)):
            yield Mend(_ignoring_errors(draft), "`make -i`, since the step that fails may be a test or a manual")


def _ignoring_errors(draft: Draft) -> Draft:
    def changed(lines: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_CALL_OF_MAKE.sub("make -i", line) for line in lines)

    return replace(draft, build=changed(draft.build), install=changed(draft.install))


def _with_submodules(draft: Draft, paths: list[str]) -> Mend:
    return Mend(replace(draft, submodules=(*(draft.submodules or ()), *paths)), f"the submodule {', '.join(paths)}")


def _by_rules(draft: Draft, log: Sequence[str], *, last_resort: bool) -> Iterator[Mend]:
    for rule in known_mends()["rules"]:
        if rule.get("last_resort", False) != last_resort:
            continue
        if not any(re.search(rule["pattern"], line) for line in log):
            continue
        tools = _changed(draft.tools, rule.get("remove_tools", []), rule.get("add_tools", []))
        flags = _changed(draft.compiler_flags, rule.get("remove_flags", []), rule.get("add_flags", []))
        lines = [line for line in rule.get("first_lines", []) if line not in draft.build]
        added = " ".join([*rule.get("add_tools", []), *rule.get("add_flags", []), *rule.get("first_lines", [])])
        mended = replace(draft, tools=tools, compiler_flags=flags, build=(*lines, *draft.build))
        yield Mend(mended, added or f"no {rule['remove_flags'][0]}")


def _changed(words: tuple[str, ...], removed: list[str], added: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in (*words, *added) if word not in removed))


def _by_advice(draft: Draft, error: str) -> Iterator[Mend]:
    """Do as a configure step says when it refuses to go on."""
    if _WANTS_A_BUILD_FOLDER.search(error):
        outside = "mkdir -p .out && cd .out && ../configure"
        build = tuple(re.sub(r"\A\./configure", outside, line) for line in draft.build)
        yield Mend(replace(draft, build=build), "a build folder of its own")
    for switch in _ADVISED_SWITCH.findall(error):
        step = _CMAKE_OR_MESON if switch.startswith("-D") else _CONFIGURE
        if not any(switch in line for line in draft.build):
            build = tuple(step.sub(rf"\g<0> {switch}", line, count=1) for line in draft.build)
            yield Mend(replace(draft, build=build), switch)


def _by_missing_module(draft: Draft, log: Sequence[str]) -> Iterator[Mend]:
    for module, command in _MISSING_MODULE.findall("\n".join(log)):
        for package in _packages_called("requirements", {(module or command).lower()}):
            if package not in map(name_of, draft.requirements):
                yield Mend(replace(draft, requirements=(*draft.requirements, package)), f"the wheel {package}")


def _by_missing_cython_output(draft: Draft, error: str) -> Iterator[Mend]:
    """Some setup scripts expect the C files that only an sdist has."""
    for stem, ending in _MISSING_SOURCE.findall(error):
        line = f"cython --cplus {stem}.pyx" if ending == "cpp" else f"cython {stem}.pyx"
        if "cython" in map(name_of, draft.requirements) and line not in draft.build:
            yield Mend(replace(draft, build=(line, *draft.build)), f"`{line}`")


def _by_missing_name(draft: Draft, line: str, absent_submodules: list[str]) -> Iterator[Mend]:
    words = _words(_SPEAKER.sub("", line))
    for path in absent_submodules:
        if path.rpartition("/")[2].lower() in words:
            yield _with_submodules(draft, [path])
    for package in _packages_called("libraries", words):
        yield Mend(replace(draft, libraries=_changed(draft.libraries, [], [package])), f"the library {package}")
    for package in _packages_called("tools", words):
        if package not in map(name_of, draft.tools):
            yield Mend(replace(draft, tools=(*draft.tools, package)), f"the tool {package}")


def _words(line: str) -> set[str]:
    """Return a line's words in each form that may name a package: `-lpng`, `zlib.h` and `BISON_EXECUTABLE`."""
    tokens = re.findall(r"[\w.+-]+", line.lower())
    words = set(tokens)
    for token in tokens:
        stem = token.removeprefix("-l").partition(".")[0]
        words |= {stem, stem.partition("_")[0], stem.rstrip("0123456789-")}
    # These are also plain English, and count only as the name of a command.
    commands = {first for first, second in pairwise(tokens) if second in ("not", "command", "no")}
    return words - ({"go", "which", "patch", "node"} - commands)


def _packages_called(kind: str, words: set[str]) -> list[str]:
    return [package for package, aliases in known_mends()[kind].items() if words & {package, *aliases}]
