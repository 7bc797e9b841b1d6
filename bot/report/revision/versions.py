"""The project's version that crashed, as against its dependencies' and the one that worked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.report.identity import Identity, plain_name
from bot.report.revision.mentions import Line, clause, is_history, mentions, worked

_VERSION = re.compile(
    r"(?<![\d.])(?<!\d[-+_])(\d{1,8}(?:\.\d{1,8}){1,3}(?:git"
    r"|[-.]?(?:a|b|rc|alpha|beta|dev|post|nightly|pre|DEV|SNAPSHOT)(?:[.-]?\d+)?(?![a-z])){0,3}"
    r"(?:\+[\w.]*\w)?)(?![\w%]|\.[\dx*]| ?(?:[KMG]i?B|ms|s|seconds|GHz)\b)"
)
_DOTTED = re.compile(r"\.\d")
_FILLER = re.compile(
    r"(?i)(?:[\s:=*`'\"|()\[\],@/_>.-]|(?<![a-z])(?:versions?|ver|v|release|used|is|was|of|at|the|and|or|commit|id"
    r"|tag|nightly|stable|latest|installed|devel|from|number|info|package|wheel|library|it|calls|to|compiler|runtime"
    r"|cli|build|candidate)(?![a-z]))*+"
)
_ABOUT_A_VERSION = re.compile(
    r"(?i)(?:^|\b(?:on|in|with|using|to|at|under|running|is|it's|tried|tested|affects))\W*(?:the )?(?:(?:latest"
    r"|current|stable|nightly) )?(?:(?:version|release|tag)\W*)?v?$"
)
_VERSION_FIELD = re.compile(
    r"(?i)\W*(?:(?:what|which|affected|your|package|library|software|release|program|installed) )*(?:versions?"
    r"|release|build(?= info))\b(?: (?:are you using|used|number|info\w*|affected|or commit\w*|\(s\)))?\W*v?$"
)


@dataclass(frozen=True)
class Versions:
    crashing: tuple[str, ...]  # the likeliest first
    good: str | None


def find_versions(lines: Sequence[Line], project: Identity) -> Versions:
    scores: dict[str, float] = {}
    good: list[str] = []
    for version, score, is_good in _scored(lines, project):
        if is_good:
            good.append(version)
        else:
            scores[version] = max(scores.get(version, 0), score) + 0.01
    ranked = sorted(
        (version for version in scores if version not in good or scores[version] >= 6),
        key=lambda version: -scores[version],
    )
    # Only the best one and other spellings of it that are named as the project's: a lesser one is another release.
    crashing = ranked[:1] + [version for version in ranked[1:4] if scores[version] >= 4]
    return Versions(tuple(crashing), next((version for version in good if version not in crashing[:1]), None))


def _scored(lines: Sequence[Line], project: Identity) -> Iterator[tuple[str, float, bool]]:
    for line, found in mentions(lines, _VERSION, _DOTTED):
        before, after = clause(line.text, found.start(), found.end())
        score = _ownership(line, found, before, project)
        if not score:
            continue
        # "from 18.1.8 (no trouble) to 19.1.5": each version is judged by the words up to the next one.
        near = _VERSION.split(before)[-1] if not re.search(r"\d\S* \(", before) else before.rpartition(")")[2]
        moved_on = re.search(r"(?i)\bfrom (?:\w+ )?v?$", before) and re.search(r"\bto\b", after)
        moved_on = moved_on or (re.search(r"(?i)\bbetween\b", near) and re.match(r"\W* and ", after))
        is_good = bool(moved_on) or worked(
            near, _VERSION.split(after)[0] if not re.match(r"\S* (?:and|or) v?\d", after) else after
        )
        if is_history(before, after):
            if re.search(r"(?i)fix|before|prior", before):
                continue
            score = 1
        yield found[1], score - (1.5 if line.post > 0 else 0) * (score > 2), is_good


def _ownership(line: Line, found: re.Match[str], before: str, project: Identity) -> float:
    """How surely the number is a version of this project; 0 if it is something else's."""
    text = line.text[: found.start()]
    if (
        re.search(r"[<>~^]=? ?$|^\s*[+-] \S+==$|\b(?:uv add|poetry add) .*|FIRRTL version $|https?://\S*$", text[-200:])
        and "/releases/" not in text
    ):
        return 0
    if owner := _owner(text[-120:], project):
        in_path = re.search(r"[/\\]\S*$", text[-200:]) and " " not in text[-12:]
        tabular = not re.search(r"[a-z]+ [a-z]+ [a-z]+ ", text)
        exact = not in_path and project.is_name(owner)
        if "__version__" in _VERSION.split(text)[-1]:  # a module's own number may be no release's
            return 4 + exact * tabular / 2
        return 2 if in_path else 4 + exact + 2 * tabular
    field = _VERSION_FIELD.match(text) if len(text) < 60 else None
    if field and re.match(r"Name: ", line.previous):  # pip show
        return 7 if project.is_name(line.previous[6:].strip()) else 0
    if field and re.match(r"Identifier:|OS|Kernel", line.previous):
        return 6 if any(map(project.is_name, re.split(r"\W+", line.previous))) else 0
    if field:
        return (
            6
            if not line.heading
            or _is_own_heading(line.heading, project)
            or not re.search(r"(?i)version|python|\bOS\b", line.heading)
            else 0
        )
    if (
        line.heading
        and re.fullmatch(r"\W*(?:(?:version|release|tag|v)\W*)?(?:[a-z]\w*[-+ ]v?)?", text)
        and _is_own_heading(line.heading, project)
    ):
        named = re.search(r"[a-z]{3,}(?<!version)(?<!release)", text)
        return 0 if named else 6
    if re.search(r"(?i)(?:upgrad|updat|mov|go|switch)\w* from v?$", before):
        return 2
    if _ABOUT_A_VERSION.search(before) and found[1].count(".") >= 2 - (
        "version" in f"{line.heading} {before}".lower() or before.endswith("v")
    ):
        other = re.search(
            r"(?i)(?:\w+ (?:version|release)|(?:upgrad|updat|bump)\w* (?!from|to)\w+ (?:from|to))\W*v?$", before
        )
        if other and not re.match(r"(?i)(?:on|in|with|using|to|at|the|latest|current|stable|is) ", other[0]):
            return 0
        return 3 if before.strip() else 0 if line.heading or not re.search(r"[a-z]{2} [a-z]{2}", line.text) else 2
    return (
        3
        if re.search(r"\d\S* (?:\([^)]*\) )?(?:to|->|and) `?v?$", before)
        and _owner(_VERSION.split(before)[0].rstrip("`"), project)
        else 0
    )


def _owner(text: str, project: Identity) -> str | None:
    """The project's name, if nothing but words like "version" stands between it and the end of the text."""
    for word in reversed(list(re.finditer(r"[A-Za-z][A-Za-z0-9+]*(?:[-_][A-Za-z][A-Za-z0-9]*)*", text))[-8:]):
        name = re.sub(r"(?i)[-_](?:v|version)$", "", word[0])
        pair = " ".join(text[: word.end()].split()[-2:]).strip("*`-")
        if is_own(name, project) or project.is_name(pair):
            return pair if project.is_name(pair) else name
        if not _FILLER.fullmatch(text[word.start() :]):
            return None
    return None


def is_own(name: str, project: Identity) -> bool:
    """Also its programs, and packages such as `NAME-nightly`, `pyNAME` and `NAMEjni`."""
    core = re.sub(
        r"^(?:py|lib|python|apache)|(?:jni|lib|nightly|gpu|cpu|dev|bin|cli|core|compiler|c)$", "", plain_name(name)
    )
    by_glob = name.lower() not in project.names and project.is_program(name.lower()) and not re.search(r"[-_]", name)
    return (
        project.is_name(name)
        or project.is_name(core)
        or by_glob
        or bool(re.search(r"-(?:opt|compile|runtime)$", name) and project.is_program(name))
    )


def _is_own_heading(heading: str, project: Identity) -> bool:
    words = re.findall(r"[\w+-]+", heading)
    named = any(is_own(word, project) for word in words) or any(project.is_name(a + b) for a, b in pairwise(words))
    return bool(_VERSION_FIELD.match(heading)) or (named and bool(re.search(r"(?i)version|release|-v\b", heading)))
