"""The project's commit that crashed, as against a dependency's, a fix, a build id or an address."""

import re
from collections.abc import Sequence

from bot.report.identity import Identity
from bot.report.revision.mentions import Line, clause, heads_a_crash, is_history, mentions, worked
from bot.report.rules import Rules

RULES = Rules("revision/commits")

# How sure it is that a hash is the commit that crashed.
FOREIGN, UNKNOWN, SPOKEN, STATED, PRINTED = -1, 0, 3, 5, 7
LATER_POST = 2.5  # less for a comment, whose writer may run another

SHORT_HASH = 7
MAX_URL = 200  # characters before a hash that may hold its repository,
MAX_VERSION = 80  # its version,
MAX_OWNER = 70  # the name of the project whose it is,
MAX_LABEL = 40  # or a label such as "build id"
_DATE_LENGTHS = (8, 12, 14)
_DIGEST_LENGTHS = (16, 32)


def find_commit(lines: Sequence[Line], project: Identity) -> str | None:
    """Return the likeliest commit, in the longest form that the thread gives."""
    scores: dict[str, float] = {}
    rejected: set[str] = set()
    in_another_clone = _clones_another_project(lines, project)
    for line, found in mentions(lines, RULES["hash"], RULES["hex_digits"]):
        commit = found[1]
        before, after = clause(line.text, found.start(), found.end())
        score = _score(line, found, before, project)
        if in_another_clone and RULES["checks_out"].search(before):
            score = FOREIGN
        if score == FOREIGN or (score and _did_not_crash(before, after)):
            rejected.add(commit[:SHORT_HASH])
        elif score:
            scores[commit] = max(scores.get(commit, 0), score - LATER_POST * (line.post > 0))
    doubted = {commit for commit in scores if commit[:SHORT_HASH] in rejected}
    rejected = {commit for commit in doubted if scores[commit] <= STATED}
    likely = [commit for commit in scores if commit not in rejected]
    if not likely:
        return None
    best = max(likely, key=scores.__getitem__)
    return max((commit for commit in scores if commit.startswith(best)), key=len)


def _clones_another_project(lines: Sequence[Line], project: Identity) -> bool:
    commands = [line.text for line in lines if "git clone" in line.text]
    clones = [found[1] for found in map(RULES["cloned"].search, commands) if found]
    return bool(clones) and not any(map(project.is_repo, clones))


def _did_not_crash(before: str, after: str) -> bool:
    before = RULES["url"].sub("", before)
    return worked(before, after) or is_history(before, after)


def _score(line: Line, found: re.Match[str], before: str, project: Identity) -> int:
    text, commit = line.text[max(found.start() - MAX_URL, 0) : found.start()], found[1]
    if repository := RULES["repository"].search(text):
        return _in_a_link(line, repository, before, project)
    if (module := RULES["fetched_module"].search(text)) and _is_own_module(module[module.lastindex or 0], project):
        return STATED
    if commit.isalpha() or RULES["no_commit"].search(before[-MAX_LABEL:]):
        return UNKNOWN
    version = RULES["in_a_version"].search(text[-MAX_VERSION:])
    if version and not commit.isdigit():
        return _of_a_version(line, text.removesuffix(version[0]), project)
    score = UNKNOWN
    if not (_is_a_date(commit) or RULES["in_a_path"].search(text)):
        score = _in_words(line, before, project)
    is_called_a_commit = RULES["called_a_commit"].match(line.text, found.end())
    if score == UNKNOWN and (is_called_a_commit or heads_a_crash(line.text, found.start(), found.end())):
        score = SPOKEN
    may_be_another_number = commit.isdigit() or len(commit) in _DIGEST_LENGTHS
    if score == SPOKEN and may_be_another_number:
        return UNKNOWN
    return score


def _is_own_module(path: str, project: Identity) -> bool:
    """Tell whether a part of a module's path is the project's name, with or without a major version as in `yaml.v3`."""
    return any(project.is_name(part) or project.is_name(part.rpartition(".v")[0]) for part in path.split("/"))


def _is_a_date(digits: str) -> bool:
    return digits.isdigit() and digits.startswith("20") and len(digits) in _DATE_LENGTHS


def _in_a_link(line: Line, link: re.Match[str], before: str, project: Identity) -> int:
    repository, page, abbreviated = link.groups()
    if project.names and not project.is_repo(repository or abbreviated):
        return FOREIGN
    if repository and not page:  # a URL and a hash, as `--version` prints them
        return PRINTED
    if page and not page.startswith(("commit", "tree")):
        return UNKNOWN
    return _in_words(line, RULES["link_start"].sub("", before), project)


def _of_a_version(line: Line, before: str, project: Identity) -> int:
    """Judge a hash in or after a version, which belongs to whatever has that version."""
    words = RULES["name"].findall(before.replace(".__version__", "").replace("_version", ""))
    names = [word for word in words if not RULES["filler"].match(word)]
    if names:
        return PRINTED * project.is_own(names[-1].removesuffix("-v"))
    package = line.previous.removeprefix("Name: ")  # pip show
    is_another_package = package != line.previous and not project.is_name(package.strip())
    if is_another_package or _last_named(line.heading, project) == FOREIGN:
        return UNKNOWN
    return PRINTED


def _in_words(line: Line, before: str, project: Identity) -> int:
    named = _last_named(before[-MAX_OWNER:], project)
    if named == FOREIGN or RULES["reporters_own"].search(before):
        return FOREIGN
    if RULES["bare_answer"].fullmatch(before):
        is_asked_for = RULES["asks_for_one"].search(line.heading) and _last_named(line.heading, project) != FOREIGN
        if is_asked_for:
            return STATED
        return UNKNOWN
    owner = RULES["field_owner"].match(before)
    if owner and not named and not RULES["plain_word"].fullmatch(owner[1]):  # "Zlib commit: ..."
        return UNKNOWN
    last_word = RULES["name"].findall(RULES["trailing_preposition"].sub("", before))[-1:]
    if RULES["calls_it_a_commit"].search(before) or any(map(project.is_own, last_word)):
        return STATED + bool(named)
    if RULES["spoken"].search(before):
        return SPOKEN
    return UNKNOWN


def _last_named(text: str, project: Identity) -> int:
    """Return STATED if the last project that the text names is this one, and FOREIGN if it is another."""
    for word in reversed(RULES["name"].findall(RULES["joining_underscore"].sub(" ", text))):
        if project.is_own(word):
            return STATED
        if RULES["dependency"].fullmatch(word):
            return FOREIGN
    return UNKNOWN
