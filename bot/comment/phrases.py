"""How a comment names a revision, a crash and an outcome."""

import re
from urllib.parse import quote

from bot.comment.quoting import code, plain
from bot.model.case import Project
from bot.model.crash import Crash
from bot.model.findings import Findings
from bot.model.outcome import Outcome, Result
from bot.model.revision import Revision
from bot.signature.similarity import follows_unnamed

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


def commit_link(commit: str, project: Project) -> str:
    linkable = project.url and re.fullmatch(r"[0-9a-f]{7,64}", commit)
    return f"[{code(commit[:10])}]({project.url}/commit/{commit})" if linkable else code(commit[:10])


def revision_name(revision: Revision, project: Project) -> str:
    return commit_link(revision.id.replace("|", ""), project) if revision.is_commit else plain(revision.id, 60)


def kind_name(crash: Crash) -> str:
    return _KINDS.get(crash.kind, crash.kind.replace("-", " "))


def crash_phrase(crash: Crash, link: str | None = None) -> str:
    """As "segmentation fault in `f` (f.c:3)"."""
    phrase, frame = kind_name(crash), crash.top_frame
    if frame and frame.function and frame.function != "<module>":
        # In a stripped library, the first frame with a name only called the one that crashed.
        phrase += f" {'under' if follows_unnamed(crash) else 'in'} {code(short_name(frame.function), 100)}"
    if frame and frame.file:
        place = plain(re.split(r"[\\/]", frame.file)[-1] + (f":{frame.line}" if frame.line else ""), 80)
        phrase += f" ([{place}]({link}))" if link else f" ({place})"
    telling = crash.kind in ("assertion", "panic", "fatal-error", "exception") and crash.format != "prose"
    if telling and crash.message and not (frame and frame.function):
        phrase += f": {code(crash.message, 100)}"
    return phrase


def site_link(findings: Findings, project: Project) -> str | None:
    frame = findings.located.top_frame if findings.located else None
    if not (project.url and frame and findings.site and findings.site_commit):
        return None
    line = f"#L{frame.line}" if frame.line else ""
    return f"{project.url}/blob/{quote(findings.site_commit, safe='')}/{quote(findings.site, errors='replace')}{line}"


def outcome_phrase(outcome: Outcome) -> str:
    if outcome.result in _RESULTS:
        runs = f", {outcome.runs} runs" if outcome.result is Result.PASSES and outcome.runs > 1 else ""
        doubt = f" (proves nothing: {plain(outcome.inconclusive)})" if outcome.inconclusive else ""
        return f"{_RESULTS[outcome.result]}{runs}{doubt}"
    if outcome.result is Result.DIFFERENT_CRASH:
        return "another crash" + (f": {kind_name(outcome.crash)}" if outcome.crash else "")
    name = "same crash" if outcome.compared or not outcome.crash else kind_name(outcome.crash)
    return f"**{name}**" + (f", {outcome.crashes} of {outcome.runs} runs" if outcome.runs > 1 else "")


def listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def sentence(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:] + ("" if phrase.endswith((".", ":")) else ".")


def short_name(function: str) -> str:
    """Without template arguments and parameters, which can fill a screen."""
    name = function[:2000].replace("(anonymous namespace)::", "")
    while (shorter := re.sub(r"(?<=\w)<[^<>]*>", "", name)) != name:
        name = shorter
    return re.sub(r"(?<=\w)(?<!operator)\(.*", "", name)
