"""How a comment names a revision, a crash and an outcome."""

import re
from urllib.parse import quote

from bot.comment.quoting import code, plain
from bot.model.case import Project
from bot.model.crash import Crash, Frame
from bot.model.findings import Findings
from bot.model.outcome import Outcome, Result
from bot.model.revision import SHORT_HASH_LENGTH, Revision
from bot.signature.places import follows_unnamed

_KINDS = {
    "segfault": "segmentation fault",
    "assertion": "failed assertion",
    "signal": "fatal signal",
    "leak": "memory leak",
    "race": "data race",
    "undefined-behavior": "undefined behavior",
    "exception": "uncaught exception",
    "out-of-memory": "out-of-memory crash",
}
_RESULTS = {
    Result.TIMEOUT: "stopped at a limit",
    Result.OUT_OF_MEMORY: "stopped at the memory limit",
    Result.UNAVAILABLE: "could not run",
    Result.FAILS: "no crash, but an error",
    Result.PASSES: "passes",
}
_KINDS_WITH_A_MESSAGE = ("assertion", "panic", "fatal-error", "exception")
_MAX_VERSION_CHARACTERS = 60
_MAX_NAME_CHARACTERS = 100
_MAX_SYMBOL_CHARACTERS = 2000
_HASH = re.compile(r"[0-9a-f]{7,64}")
_HEXADECIMAL_WORD = re.compile(r"[a-f]{7,}")
# Table<int>
_TEMPLATE_ARGUMENTS = re.compile(r"(?<=\w)<[^<>]*>")
# rehash(unsigned long)
_PARAMETERS = re.compile(r"(?<=\w)(?<!operator)\(.*")


def commit_link(commit: str, project: Project) -> str:
    """Show a short hash, linked to its commit where the repository's address is known."""
    short = code(commit[:SHORT_HASH_LENGTH])
    if project.url and _HASH.fullmatch(commit):
        return f"[{short}]({project.url}/commit/{commit})"
    return short


def revision_name(revision: Revision, project: Project) -> str:
    """Show a release's version, or a link to a commit."""
    if revision.is_commit:
        return commit_link(revision.id.replace("|", ""), project)
    return plain(revision.id, _MAX_VERSION_CHARACTERS)


def kind_name(crash: Crash) -> str:
    """Name the kind of a crash in words."""
    return _KINDS.get(crash.kind, crash.kind.replace("-", " "))


def crash_phrase(crash: Crash, link: str | None = None) -> str:
    """Describe a crash, as "segmentation fault in `f` (f.c:3)"."""
    phrase, frame = kind_name(crash), crash.top_frame or Frame()
    if frame.function and frame.function != "<module>":
        # In a stripped library, the first frame with a name only called the one that crashed.
        preposition = "under" if follows_unnamed(crash) else "in"
        phrase += f" {preposition} {code(short_name(frame.function), _MAX_NAME_CHARACTERS)}"
    if frame.file:
        phrase += f" ([{_place(frame)}]({link}))" if link else f" ({_place(frame)})"
    has_telling_message = crash.kind in _KINDS_WITH_A_MESSAGE and crash.format != "prose"
    if has_telling_message and crash.message and not frame.function:
        phrase += f": {code(crash.message, _MAX_NAME_CHARACTERS)}"
    return phrase


def site_link(findings: Findings, project: Project) -> str | None:
    """Return the address of the crashing line, if its file was found in the repository."""
    frame = findings.located.top_frame if findings.located else None
    if frame is None or project.url is None:
        return None
    if not findings.site or not findings.site_commit:
        return None
    link = f"{project.url}/blob/{quote(findings.site_commit, safe='')}/{quote(findings.site, errors='replace')}"
    return f"{link}#L{frame.line}" if frame.line else link


def outcome_phrase(outcome: Outcome) -> str:
    """Describe an outcome for a cell of the table."""
    if outcome.result is Result.SAME_CRASH:
        name = kind_name(outcome.crash) if outcome.crash and not outcome.compared else "same crash"
        return f"**{name}**, {outcome.crashes} of {outcome.runs} runs" if outcome.runs > 1 else f"**{name}**"
    if outcome.result is Result.DIFFERENT_CRASH:
        return f"another crash: {kind_name(outcome.crash)}" if outcome.crash else "another crash"
    phrase = _RESULTS[outcome.result]
    if outcome.result is Result.PASSES and outcome.runs > 1:
        phrase += f", {outcome.runs} runs"
    if outcome.inconclusive:
        phrase += f" (proves nothing: {plain(outcome.inconclusive)})"
    return phrase


def listed(items: list[str]) -> str:
    """Join items as "a, b and c"."""
    if len(items) <= 1:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def bullets(items: list[str]) -> list[str]:
    """Return the items as the one block of a list, or no block if there are none."""
    return ["\n".join(f"- {item}" for item in items)] if items else []


def sentence(phrase: str) -> str:
    """Give a phrase its full stop and, if it starts with a word and not with a hash or a name, its capital."""
    first_word = phrase.partition(" ")[0].rstrip(":,.")
    if first_word.replace("-", "").isalpha() and not _HEXADECIMAL_WORD.fullmatch(first_word):
        phrase = phrase[0].upper() + phrase[1:]
    return phrase if phrase.endswith((".", ":")) else f"{phrase}."


def short_name(function: str) -> str:
    """Drop a function's template arguments and parameters, which can fill a screen."""
    name = function[:_MAX_SYMBOL_CHARACTERS].replace("(anonymous namespace)::", "")
    while (shorter := _TEMPLATE_ARGUMENTS.sub("", name)) != name:
        name = shorter
    return _PARAMETERS.sub("", name)


def _place(frame: Frame) -> str:
    name = (frame.file or "").replace("\\", "/").rpartition("/")[2]
    return plain(f"{name}:{frame.line}" if frame.line else name, _MAX_NAME_CHARACTERS)
