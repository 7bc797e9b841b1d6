"""Chooses the includes and namespaces that a fragment of C or C++ takes for granted."""

import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

from bot.investigate.repairs.installation import Installation

_C_HEADERS = "assert ctype errno inttypes limits math stdbool stddef stdint stdio stdlib string time"
_CPP_HEADERS = (
    "algorithm array chrono fstream functional iostream limits map memory set sstream stdexcept string tuple "
    "unordered_map utility vector"
)
_MAX_PROJECT_HEADERS = 8
_TRIED_ALONE = 2
_MAX_NAMESPACES = 2

# #include <ring/ring.h>
_OWN_INCLUDE = re.compile(r'include ?[<"]([\w./+-]{1,200})')
# ring/ring.h:#include "detail/slot.h"
_INCLUDE = re.compile(r'^([\w./+-]{1,200}):[ \t]{0,20}# {0,20}include ?[<"]([\w./+-]{1,200})', re.MULTILINE)
# ring/ring.hpp:namespace ring {
_NAMESPACE = re.compile(r"^([\w./+-]{1,200}):namespace (\w{1,80})", re.MULTILINE)
_INNER_NAMESPACES = ("std", "detail", "details", "internal", "impl")


def preambles(source: str, installation: Installation, *, is_cpp: bool) -> list[str]:
    """List the lines to put before a fragment, once for each likely choice of the project's headers."""
    standard = [f"{name}.h" for name in _C_HEADERS.split()]
    namespaces = []
    if is_cpp:
        standard += _CPP_HEADERS.split()
        namespaces = _namespaces(installation)
    names = {PurePosixPath(path).name for path in _OWN_INCLUDE.findall(source)}
    included = [header for header in installation.headers if PurePosixPath(header).name in names]
    choices = _choices(installation, is_cpp=is_cpp)
    if included:
        # The source may define a macro before its own include, which must then stay the first.
        choices = [[], [header for header in choices[0] if header not in included]]
    found = []
    for own in choices:
        lines = [f"#include <{header}>\n" for header in (*standard, *own)]
        lines += [f"namespace {name} {{}} using namespace ::{name};\n" for name in namespaces]
        found.append("".join(line for line in lines if line not in source))
    return list(dict.fromkeys(found))


def _namespaces(installation: Installation) -> list[str]:
    """Name the standard library's namespace, and those that most of a library's headers open."""
    if not installation.headers:
        return []
    # A header's later namespaces may lie inside its first.
    first_of_each = dict(reversed(_NAMESPACE.findall(installation.header_outline())))
    headers = Counter(name for name in first_of_each.values() if name not in _INNER_NAMESPACES)
    return ["std", *(name for name, _ in headers.most_common(_MAX_NAMESPACES))]


def _choices(installation: Installation, *, is_cpp: bool) -> list[list[str]]:
    """List sets of headers: first all that no other one includes, and then the likeliest ones alone.

    An inner header often compiles only where an outer one includes it.
    """
    own = [header for header in installation.headers if is_cpp or header.endswith(".h")]
    if not own:
        return [[]]
    reached = _reached_from(own, installation.header_outline())
    inner = {other for header in own for other in reached[header] if header not in reached[other]}
    names = _project_names(installation)
    named = [header for header in own if PurePosixPath(header).stem.lower() in names]
    ranked = sorted(own, key=lambda header: (header not in named, -len(reached[header]), header.count("/")))
    outer = [header for header in ranked if header in named or header not in inner]
    if len(outer) > _MAX_PROJECT_HEADERS:
        outer = named[:_MAX_PROJECT_HEADERS] or ranked[:1]
    return [outer, *([header] for header in ranked[:_TRIED_ALONE])]


def _reached_from(headers: list[str], outline: str) -> dict[str, set[str]]:
    """Map each header to the project's other headers that it includes, directly or through one more."""
    by_name = {PurePosixPath(header).name: header for header in headers}
    direct: dict[str, set[str]] = defaultdict(set)
    for header, path in _INCLUDE.findall(outline):
        if other := by_name.get(PurePosixPath(path).name):
            direct[header].add(other)
    return {header: direct[header].union(*(direct[other] for other in direct[header])) - {header} for header in headers}


def _project_names(installation: Installation) -> set[str]:
    folders = [header.partition("/")[0] for header in installation.headers if "/" in header]
    return {name.lower() for name in (*installation.config.names, *installation.programs, *folders)}
