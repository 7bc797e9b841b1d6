"""The project's version that crashed, as against its dependencies' and the one that worked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.report.identity import Identity, plain_name
from bot.report.revision.mentions import Line, clause, heads_a_crash, is_history, mentions, worked

_VERSION = re.compile(
    r"(?<![\d.])(?<!\d[-+_])(\d{1,8}(?:\.\d{1,8}){1,3}(?:git"
    r"|[-.]?(?:a|b|rc|alpha|beta|dev|post|nightly|pre|DEV|SNAPSHOT)(?:[.-]?\d+)?(?![a-z])){0,3}"
    r"(?:\+[\w.]*\w)?)(?![\w%]|\.[\dx*]| \d\d:\d\d| ?(?:[KMG]i?B|ms|s|seconds|GHz)\b)"
)
_DOTTED = re.compile(r"\.\d")
_FILLER = re.compile(
    r"(?i)(?>(?:[\s:=*`'\"|(){\[\],@/_>.-]|(?<![a-z])(?:versions?|ver|v|s|release|used|is|was|of|at|the|and|or|commit|id"
    r"|tag|nightly|stable|latest|installed|devel|from|number|info|package|wheel|library|it|calls|to|compiler|runtime"
    r"|cli|build|candidate)(?![a-z]))*)"
)
_ABOUT_A_VERSION = re.compile(
    r"(?i)(?:^|\b(?:on|in|with|using|to|at|under|running|is|it's|tried|tested|affects|affected|since))"
    r"\W*(?:the )?(?:(?:latest|current|stable|nightly) )?(?:(?:version|release|tag)\W*)?v?$"
)
_VERSION_FIELD = re.compile(
    r"(?i)\W*(?:(?:what|which|affected|your|package|library|software|release|program|installed) )*(?:versions?"
    r"|release|build(?= info))\b"
    r"(?: (?:are you using|used|number|info\w*|affected|is (?:it|this)|or commit\w*|\(s\)))?\W*v?$"
)
_REQUIREMENT = re.compile(
    r"(?<![=-])[<>~^]=? ?$|^\s*[+-] \S+==$|\b(?:uv add|poetry add) .*|FIRRTL version $|https?://\S*$"
)
_GRADLE = re.compile(r"\.(\w+):[\w-]+:$")
_EXTRAS = re.compile(r"\[[\w,-]+\](?===)")
_ADDRESS = re.compile(r"(?:127\.0|192\.168|1?0\.0)\.\d+\.\d+$")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9+]*(?:[-_][A-Za-z][A-Za-z0-9]*|\.js\b)*")
_ASKED = re.compile(r"\b(\w{1,40})\.__version__\)?$")  # in a session, which answers on the next line
_ECHO = re.compile(r"\s*(?:Out\[\d+\]: )?['\"]?")
_GLUED = re.compile(r"[a-uw-z]")
_IN_A_PATH = re.compile(r"[/\\]\S*$")
_SENTENCE = re.compile(r"[a-z]+ [a-z]+ [a-z]+ ")
_TWO_WORDS = re.compile(r"[a-z]{2} [a-z]{2}")
_OTHER_RECORD = re.compile(r"Identifier:|OS|Kernel")  # in a macOS report, the line above says whose version follows
_OTHER_HEADING = re.compile(r"(?i)version|python|\bOS\b")
_BARE_ANSWER = re.compile(r"\W*(?:(?:version|release|tag|v)\W*)?(?:[a-z]\w*[-+ ]v?)?")
_SOME_NAME = re.compile(r"[a-z]{3,}(?<!version)(?<!release)")
_UPGRADED_FROM = re.compile(r"(?i)(?:upgrad|updat|mov|go|switch)\w* from v?$")
_QUALIFIED = re.compile(r"(?i)(?:\w+ (?:version|release)|(?:upgrad|updat|bump)\w* (?!from|to)\w+ (?:from|to))\W*v?$")
_NO_NAME = re.compile(r"(?i)(?:on|in|with|using|to|at|the|latest|current|stable|is) ")
_SECOND_OF_TWO = re.compile(r"\d\S* (?:\([^)]*\) )?(?:to|->|and) `?v?$")
_UPPER_BOUND = re.compile(r"(?i)\bbetween (?:versions? )?`?v?\d\S* and `?v?$")
_FROM = re.compile(r"(?i)\bfrom (?:\w+ )?v?$")
_ANNOTATED = re.compile(r"\d\S* \(")
_LIST_GOES_ON = re.compile(r"\S* (?:and|or) (?:\w+ )?v?\d")
_OF_A_FIX = re.compile(r"(?i)fix|before|prior")

# How sure it is that a number is the version that crashed.
FOREIGN, HISTORY, HINTED, SPOKEN, NAMED, FIELD, LISTED = 0, 1, 2, 3, 4, 6, 7
LATER_POST = 1.5  # less for a comment, whose writer may run another
PER_MENTION = 0.01  # breaks ties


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
            scores[version] = max(scores.get(version, FOREIGN), score) + PER_MENTION
    candidates = (version for version in scores if version not in good or scores[version] >= FIELD)
    ranked = sorted(candidates, key=lambda version: -scores[version])
    # Only the best one and other spellings of it that are named as the project's: a lesser one is another release.
    crashing = ranked[:1] + [version for version in ranked[1:4] if scores[version] >= NAMED]
    return Versions(tuple(crashing), next((version for version in good if version not in crashing[:1]), None))


def _scored(lines: Sequence[Line], project: Identity) -> Iterator[tuple[str, float, bool]]:
    for line, found in mentions(lines, _VERSION, _DOTTED):
        before, after = clause(line.text, found.start(), found.end())
        score = _ownership(line, found, before, project)
        if score == FOREIGN:
            continue
        if is_history(before, after):
            if _OF_A_FIX.search(before):
                continue
            score = HISTORY
        if line.post > 0 and score > HINTED:
            score -= LATER_POST
        yield found[1], score, _is_good(before, after)


def _is_good(before: str, after: str) -> bool:
    """In "from 18.1.8 (no trouble) to 19.1.5", each version is judged by the words up to the next one."""
    near_before = before.rpartition(")")[2] if _ANNOTATED.search(before) else _VERSION.split(before)[-1]
    near_after = after if _LIST_GOES_ON.match(after) else _VERSION.split(after)[0]
    left_behind = _FROM.search(before) and re.search(r"\bto\b", after)
    lower_bound = re.search(r"(?i)\bbetween\b", near_before) and re.match(r"\W* and ", after)
    return bool(left_behind or lower_bound) or worked(near_before, near_after)


def _ownership(line: Line, found: re.Match[str], before: str, project: Identity) -> float:
    """How surely the number is a version of this project."""
    text = line.text[: found.start()]
    if text.strip() == "<version>":  # Maven
        return LISTED if any(is_own(word, project) for word in re.split("[<>]", line.previous)) else FOREIGN
    if text.strip(" v'\"") == "rev:":  # pre-commit
        return FIELD if any(map(project.is_name, re.split(r"\W+", line.previous))) else FOREIGN
    if (group := _GRADLE.search(text[-120:])) and project.is_name(group[1]):
        return LISTED
    if _ADDRESS.match(found[1]) or (_REQUIREMENT.search(text[-200:]) and "/releases/" not in text):
        return FOREIGN
    if any(text.endswith(prefix) for prefix in _tag_prefixes(project)):
        return NAMED
    if owner := _owner(_EXTRAS.sub("", text[-120:]), project):
        in_programs_name = found[1].count(".") == 1 and _GLUED.search(text[-1:])  # as in `python3.12`
        return HINTED if in_programs_name else _after_its_name(text, project.is_name(owner))
    if (asked := _ASKED.search(line.previous)) and _ECHO.fullmatch(text):
        return NAMED if is_own(asked[1], project) else FOREIGN
    if len(text) < 60 and _VERSION_FIELD.match(text):
        return _in_a_field(line, project)
    if line.heading and _BARE_ANSWER.fullmatch(text) and _is_own_heading(line.heading, project):
        is_anothers = _SOME_NAME.search(text) and not any(map(project.is_name, re.split(r"[\W_]+", text)))
        return FOREIGN if is_anothers else FIELD
    if heads_a_crash(line.text, found.start(), found.end()):
        return SPOKEN
    return _in_a_sentence(line, found[1], before, project)


def _tag_prefixes(project: Identity) -> list[str]:
    """As `llvmorg-`. Those with the project's plain name, or a mere `v`, tell nothing more."""
    prefixes = (tag.partition("{version}")[0] for tag in project.config.tags)
    return [prefix for prefix in prefixes if len(prefix) > 1 and not project.is_name(prefix)]


def _after_its_name(text: str, exact: bool) -> float:
    """`exact`: the name is the project's, not that of one of its programs or side packages."""
    in_path = _IN_A_PATH.search(text[-200:]) and " " not in text[-12:]
    tabular = not _SENTENCE.search(text)
    if "__version__" in _VERSION.split(text)[-1]:  # a module's own number may be no release's
        return NAMED + (exact and tabular and not in_path) / 2
    if in_path:
        return HINTED
    return (FIELD if tabular else NAMED) + exact


def _in_a_field(line: Line, project: Identity) -> int:
    if line.previous.startswith("Name: "):  # pip show
        return LISTED if project.is_name(line.previous.removeprefix("Name: ").strip()) else FOREIGN
    if _OTHER_RECORD.match(line.previous):
        return FIELD if any(map(project.is_name, re.split(r"\W+", line.previous))) else FOREIGN
    is_anothers = _OTHER_HEADING.search(line.heading) and not _is_own_heading(line.heading, project)
    return FOREIGN if is_anothers else FIELD


def _in_a_sentence(line: Line, version: str, before: str, project: Identity) -> int:
    if _UPGRADED_FROM.search(before):
        return HINTED
    called_a_version = "version" in f"{line.heading} {before}".lower() or before.endswith("v")
    if _ABOUT_A_VERSION.search(before) and (called_a_version or version.count(".") >= 2):
        qualified = _QUALIFIED.search(before)
        if qualified and not _NO_NAME.match(qualified[0]):  # "with CUDA version 12.4"
            return FOREIGN
        if before.strip():
            return SPOKEN
        return HINTED if _TWO_WORDS.search(line.text) and not line.heading else FOREIGN
    if _UPPER_BOUND.search(before):
        return SPOKEN
    follows_own = _SECOND_OF_TWO.search(before) and _owner(_VERSION.split(before)[0].rstrip("`"), project)
    return SPOKEN if follows_own else FOREIGN


def _owner(text: str, project: Identity) -> str | None:
    """The project's name, if nothing but words like "version" stands between it and the end of the text."""
    for word in reversed(list(_NAME.finditer(text))[-8:]):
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
        or name in project.config.programs
        or bool(re.search(r"-(?:opt|compile|runtime)$", name) and project.is_program(name))
    )


def _is_own_heading(heading: str, project: Identity) -> bool:
    words = re.findall(r"[\w+-]+", heading)
    named = any(is_own(word, project) for word in words) or any(project.is_name(a + b) for a, b in pairwise(words))
    return bool(_VERSION_FIELD.match(heading)) or (named and bool(re.search(r"(?i)version|release|-v\b", heading)))
