"""`results.jsonl`: a triage object a line, with what the page and a resumed sweep need under `sweep`."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import Any

from bot.apps.json_output import triage_json
from bot.apps.sweep.backlog import Item
from bot.comment.phrases import commit_link, crash_phrase, sentence, short_name, site_link
from bot.comment.quoting import plain
from bot.comment.verdict import headline
from bot.history.scoring import CONFIDENT
from bot.model.case import Case, Project
from bot.model.findings import Findings, Verdict
from bot.model.released_forms import released_repr
from bot.signature.signatures import signature_of

FORMAT = 1
FINGERPRINT_VERSION = 2
FINGERPRINT_LENGTH = 24
Line = dict[str, Any]


class Group(StrEnum):
    """What a maintainer would do with the issue, in the page's order."""

    FIXED = "Fixed"
    GONE = "No longer crashes"
    CRASHES = "Still crashes"
    REPRODUCED = "Reproduced"
    DIFFERENT = "Crashes another way"
    NOT_REPRODUCED = "Not reproduced"
    NEEDS_INFO = "Needs information"
    NOT_RUN = "Could not run"
    NO_CRASH = "Not a crash"


def fingerprint(item: Item, project: Project) -> str:
    """A thread is triaged again if this changes."""
    assert item.thread
    facts = {
        "format": FINGERPRINT_VERSION,
        "posts": [item.thread.title, item.thread.body, *item.thread.comments],
        "day": str(item.day),
        "config": project.config.model_dump(mode="json", exclude_defaults=True),
        "repository": project.name,
        "has_git": bool(project.git),
    }
    return f"v{FINGERPRINT_VERSION}-{_digest(facts)}"


def released_fingerprint(item: Item, project: Project) -> str:
    """Compute `fingerprint` as the first release did."""
    return _digest([1, released_repr((item.thread, item.day, project.config, project.name, bool(project.git)))])


def _digest(facts: object) -> str:
    return sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:FINGERPRINT_LENGTH]


def line_for(item: Item, case: Case, findings: Findings, *, posted: bool) -> Line:
    crash = findings.observed if findings.observed and signature_of(findings.observed) else findings.crash
    signature = signature_of(crash) if crash else None
    frame = findings.located.top_frame if findings.located else None
    file = findings.site or (frame and frame.file and frame.file.replace("\\", "/").rpartition("/")[2])
    function = frame.function if frame and frame.function != "<module>" else None
    return triage_json(case, findings, item.source) | {
        "sweep": {
            "format": FORMAT,
            "name": item.name,
            "title": case.report.title,
            "url": f"{case.project.url}/issues/{item.number}" if item.number else None,
            "fingerprint": fingerprint(item, case.project),
            "group": _group(findings).name,
            "headline": headline(findings, case.project) if findings.reported else _where(findings, case.project),
            "wanted": findings.wanted,
            "lead": _lead(findings, case.project),
            "signature": signature and signature.dumps(),
            "file": file,
            "function": function and short_name(function)[:120],
            "posted": posted,
            "retry": bool(findings.reported and not findings.reported.outcome.runs),  # its build may work next time
        }
    }


def read_lines(path: Path) -> Iterator[tuple[int, Line]]:
    """Each whole line with its offset. A sweep that was killed may have left half of one."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        offset = 0
        for text in file:
            with suppress(ValueError, KeyError, TypeError):
                line = json.loads(text)
                if text.endswith(b"\n") and line["sweep"]["format"] == FORMAT:
                    yield offset, line
            offset += len(text)


def line_at(path: Path, offset: int) -> Line:
    with path.open("rb") as file:
        file.seek(offset)
        return dict(json.loads(file.readline()))


def compact(path: Path, sources: Collection[str] | None = None) -> None:
    """Keep each thread's last whole line; with `sources`, only those threads'."""
    last = {line["report"]["source"]: offset for offset, line in read_lines(path)}
    kept = {offset for source, offset in last.items() if sources is None or source in sources}
    with path.with_suffix(".partial").open("w") as file:
        file.writelines(json.dumps(line) + "\n" for offset, line in read_lines(path) if offset in kept)
    path.with_suffix(".partial").replace(path)


def _where(findings: Findings, project: Project) -> str:
    return sentence(crash_phrase(findings.located, site_link(findings, project))) if findings.located else ""


def _lead(findings: Findings, project: Project) -> str | None:
    """A saved thread often has no date, and then a commit that matches it well may as well be older than it."""
    best = findings.related[0] if findings.related else None
    if not best or not (best.confident or best.probability >= CONFIDENT):
        return None
    label = "Likely fix" if best.confident else "A commit that resembles it"
    return f"{label}: {commit_link(best.commit, project)} {plain(best.subject, 120)}"


def _group(findings: Findings) -> Group:
    if findings.verdict is Verdict.REPRODUCED:
        if findings.gone:
            return Group.FIXED if findings.fixed else Group.GONE
        same = findings.newest and findings.newest.outcome.result == "same-crash"
        return Group.CRASHES if same else Group.REPRODUCED
    if findings.verdict is Verdict.NOT_REPRODUCED and findings.reported and not findings.reported.outcome.inconclusive:
        return Group.NOT_REPRODUCED
    return {
        Verdict.DIFFERENT_CRASH: Group.DIFFERENT,
        Verdict.NEEDS_INFO: Group.NEEDS_INFO,
        Verdict.NOT_A_CRASH: Group.NO_CRASH,
    }.get(findings.verdict, Group.NOT_RUN)
