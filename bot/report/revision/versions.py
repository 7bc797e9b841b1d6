"""The project's version that crashed, as against its dependencies' and the one that worked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.report.identity import Identity
from bot.report.revision.mentions import Line, clause, heads_a_crash, is_history, mentions, worked
from bot.report.rules import Rules

RULES = Rules("revision/versions")

# How sure it is that a number is the version that crashed.
FOREIGN, OF_A_FIX, HISTORY, MAJOR_ONLY, HINTED, SPOKEN, NAMED, FIELD, LISTED = 0, 0.5, 1, 1.2, 2, 3, 4, 6, 7
LATER_POST = 1.5  # less for a comment, whose writer may run another
PER_MENTION = 0.0001  # breaks ties

MAX_SPELLINGS = 4  # of the crashing version
MAX_RIVALS = 8
NEAR = 120  # characters before a number in which its owner is named
MAX_FILLERS = 8  # words between the owner and the number
MAX_LABEL = 60  # characters of a form's field
MAX_FOLDER = 12  # characters between a path's last space and a version in it


@dataclass(frozen=True)
class Versions:
    """The versions of the project that a thread names."""

    crashing: tuple[str, ...]  # the likeliest first, then its other spellings
    good: str | None
    rivals: tuple[str, ...]  # all but the likeliest


@dataclass(frozen=True)
class _Mention:
    version: str
    score: float
    is_good: bool


def find_versions(lines: Sequence[Line], project: Identity, *, has_commit: bool = False) -> Versions:
    """Rank the project's versions. A major version alone, as in `clang-19`, counts only if nothing says more."""
    found = list(_full_versions(lines, project))
    if not has_commit:
        known_majors = {mention.version.partition(".")[0] for mention in found}
        found += [mention for mention in _major_versions(lines, project) if mention.version not in known_majors]
    good = [mention.version for mention in found if mention.is_good]
    scores = _scores(found)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    needed = dict.fromkeys(good, FIELD)  # one that is also said to work must stand in a field
    likely = [version for version in ranked if scores[version] >= needed.get(version, HISTORY)]
    # A module's own number, or a package's, may be another spelling of the best one.
    crashing = likely[:1] + [version for version in likely[1:MAX_SPELLINGS] if scores[version] >= NAMED]
    others = [version for version in dict.fromkeys([*likely, *good, *ranked]) if version not in crashing[:1]]
    first_good = next((version for version in good if version in others), None)
    return Versions(tuple(crashing), first_good, tuple(others[:MAX_RIVALS]))


def _scores(found: Sequence[_Mention]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for mention in found:
        if not mention.is_good:
            scores[mention.version] = max(scores.get(mention.version, FOREIGN), mention.score) + PER_MENTION
    return scores


def _full_versions(lines: Sequence[Line], project: Identity) -> Iterator[_Mention]:
    for line, found in mentions(lines, RULES["version"], RULES["dotted_number"]):
        before, after = clause(line.text, found.start(), found.end())
        score = _ownership(line, found, before, project)
        if score == FOREIGN:
            continue
        if is_history(before, after):
            score = HISTORY
            if RULES["of_a_fix"].search(before):
                score = OF_A_FIX
        if line.post > 0 and score > HINTED:
            score -= LATER_POST
        yield _Mention(found[1], score, score != OF_A_FIX and _is_good(before, after))


def _major_versions(lines: Sequence[Line], project: Identity) -> Iterator[_Mention]:
    for line, found in mentions(lines, RULES["major_version"], RULES["whole_number"]):
        if project.is_own(found["owner"]):
            before, after = clause(line.text, found.start("major"), found.end())
            score = MAJOR_ONLY
            if is_history(before, after):
                score = OF_A_FIX
            yield _Mention(found["major"], score, worked(before, after))


def _is_good(before: str, after: str) -> bool:
    """Judge a version by the words up to the next one, as in "from 18.1.8 (no trouble) to 19.1.5"."""
    near_before, near_after = RULES["version"].split(before)[-1], RULES["version"].split(after)[0]
    if RULES["annotated"].search(before):
        near_before = before.rpartition(")")[2]
    if RULES["list_goes_on"].match(after):
        near_after = after
    was_left_behind = RULES["from"].search(before) and "to" in after.split()
    is_lower_bound = "between" in near_before.lower() and RULES["and"].match(after)
    return bool(was_left_behind or is_lower_bound) or worked(near_before, near_after)


def _ownership(line: Line, found: re.Match[str], before: str, project: Identity) -> float:
    """Tell how surely a number is a version of this project. The first step that has an answer gives it."""
    text, version = line.text[: found.start()], found[1]
    if (score := _in_a_manifest(line, text, project)) is not None:
        return score
    is_a_requirement = RULES["requirement"].search(text[-NEAR:]) and "/releases/" not in text
    if is_a_requirement or RULES["address"].match(version):
        return FOREIGN
    for step in (_by_its_owner, _in_a_table, _as_an_answer):
        if (score := step(line, text, version, project)) is not None:
            return score
    if heads_a_crash(line.text, found.start(), found.end()):
        return SPOKEN
    return _in_a_sentence(line, version, before, project)


def _in_a_manifest(line: Line, text: str, project: Identity) -> float | None:
    """Read Maven's, pre-commit's and Gradle's way to name a dependency."""
    if text.strip() == "<version>":
        return LISTED * any(map(project.is_own, line.previous.replace("<", ">").split(">")))
    if text.strip(" v'\"") == "rev:":
        return FIELD * _names_the_project(line.previous, project)
    group = text.endswith(":") and RULES["gradle_group"].search(text[-NEAR:])
    if group and project.is_name(group[1]):
        return LISTED
    return None


def _by_its_owner(line: Line, text: str, version: str, project: Identity) -> float | None:
    prefixes = (tag.partition("{version}")[0] for tag in project.config.tags)
    for prefix in filter(text.endswith, prefixes):
        if len(prefix) > 1 and not project.is_name(prefix):  # as `llvmorg-`
            return NAMED
    owner = _owner(RULES["extras"].sub("", text[-NEAR:]), project)
    if not owner:
        return None
    is_in_programs_name = version.count(".") == 1 and RULES["glued_letter"].match(text[-1:])  # as in `python3.12`
    is_in_a_path = RULES["in_a_path"].search(text[-NEAR:]) and " " not in text[-MAX_FOLDER:]
    is_tabular = not RULES["sentence"].search(text)
    is_exact = project.is_name(owner)  # and not one of its programs or side packages
    if "__version__" in RULES["version"].split(text)[-1]:  # a module's own number may be no release's
        return NAMED + all((is_exact, is_tabular, not is_in_a_path)) / 2
    if is_in_programs_name or is_in_a_path:
        return HINTED
    return (FIELD if is_tabular else NAMED) + is_exact


def _in_a_table(line: Line, text: str, version: str, project: Identity) -> float | None:
    """Judge a number in a table by its column's header and its row's first cell."""
    header = line.column_at(len(text))
    first_cell, bar, _ = text.lstrip(" |").partition("|")
    if not header:
        return None
    if any(map(project.is_own, RULES["word"].findall(header))):
        return FIELD
    if RULES["version_field"].match(header) and (not bar or project.is_own(first_cell.strip(" *`"))):
        return FIELD
    return None


def _as_an_answer(line: Line, text: str, version: str, project: Identity) -> float | None:
    """Judge a number that answers a session's question, a form's field or a heading."""
    asked = RULES["asks_a_module"].search(line.previous)
    if asked and RULES["echo"].fullmatch(text):
        return NAMED * project.is_own(asked[1])
    if len(text) < MAX_LABEL and RULES["version_field"].match(text):
        return _in_a_field(line, project)
    if not (line.heading and RULES["bare_answer"].fullmatch(text) and _is_own_heading(line.heading, project)):
        return None
    is_anothers = RULES["some_name"].search(text) and not _names_the_project(text.replace("_", " "), project)
    if is_anothers:
        return FOREIGN
    return FIELD


def _in_a_field(line: Line, project: Identity) -> float:
    if line.previous.startswith("Name: "):  # pip show
        return LISTED * project.is_name(line.previous.removeprefix("Name: ").strip())
    if RULES["other_record"].match(line.previous):
        return FIELD * _names_the_project(line.previous, project)
    is_anothers = RULES["other_heading"].search(line.heading) and not _is_own_heading(line.heading, project)
    if is_anothers:
        return FOREIGN
    return FIELD


def _in_a_sentence(line: Line, version: str, before: str, project: Identity) -> float:
    if RULES["upgraded_from"].search(before):
        return HINTED
    is_called_a_version = RULES["calls_it_a_version"].search(before) or "version" in line.heading.lower()
    if RULES["about_a_version"].search(before) and (is_called_a_version or version.count(".") > 1):
        return _spoken_of(line, before)
    if RULES["upper_bound"].search(before):
        return SPOKEN
    if RULES["second_of_two"].search(before) and _owner(RULES["version"].split(before)[0].rstrip("`"), project):
        return SPOKEN
    return FOREIGN


def _spoken_of(line: Line, before: str) -> float:
    qualified = RULES["qualified"].search(before)
    if qualified and not RULES["no_name"].match(qualified[0]):  # "with CUDA version 12.4"
        return FOREIGN
    if before.strip():
        return SPOKEN
    begins_a_sentence = RULES["two_words"].search(line.text) and not line.heading
    if begins_a_sentence:
        return HINTED
    return FOREIGN


def _owner(text: str, project: Identity) -> str | None:
    """Return the project's name, if nothing but words like "version" stands between it and the end of the text."""
    for word in reversed(list(RULES["name"].finditer(text))[-MAX_FILLERS:]):
        two_words = " ".join(text[: word.end()].split()[-2:]).strip("*`-")
        name = RULES["version_suffix"].sub("", word[0])
        if project.is_name(two_words):
            return two_words
        if project.is_own(name):
            return name
        if not RULES["filler"].fullmatch(text[word.start() :]):
            return None
    return None


def _names_the_project(text: str, project: Identity) -> bool:
    return any(map(project.is_name, RULES["word"].findall(text.replace("-", " "))))


def _is_own_heading(heading: str, project: Identity) -> bool:
    if RULES["version_field"].match(heading):
        return True
    words = RULES["word"].findall(heading)
    is_named = any(map(project.is_own, words)) or any(project.is_name(one + other) for one, other in pairwise(words))
    return is_named and bool(RULES["asks_for_a_version"].search(heading))
