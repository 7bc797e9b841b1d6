"""`results.jsonl`: a triage object a line, with what the page and a resumed sweep need under `sweep`."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from bot.apps.json_output import triage_json
from bot.apps.sweep.backlog import BacklogItem
from bot.model.case import Case, Project
from bot.model.findings import Findings
from bot.model.released_forms import released_repr
from bot.model.revision import SHORT_HASH_LENGTH
from bot.pages.summary import Group, StripCell, Summary, summarise

FORMAT = 1
FINGERPRINT_VERSION = 2
FINGERPRINT_LENGTH = 24
FULL_HASH_LENGTH = 40

Line = dict[str, Any]


def fingerprint(item: BacklogItem, project: Project) -> str:
    """Fingerprint all that a thread's triage rests on. It is triaged again if this changes."""
    posts = [item.thread.title, item.thread.body, *item.thread.comments]
    return _versioned({"posts": posts, "time": str(item.time), **_project_facts(project)})


def listing_fingerprint(item: BacklogItem, project: Project) -> str | None:
    """Fingerprint what GitHub's list shows of an issue. While this holds, its comments need not be fetched."""
    if item.changed is None:
        return None
    return _versioned({"changed": item.changed, **_project_facts(project)})


def released_fingerprint(item: BacklogItem, project: Project) -> str:
    """Compute `fingerprint` as the first release did."""
    return _digest([1, released_repr((item.thread, item.day, project.config, project.name, bool(project.git)))])


def line_for(item: BacklogItem, case: Case, findings: Findings, *, posted: bool) -> Line:
    """Make the line for a thread that was just triaged."""
    summary = summarise(findings, case.project, case.report.title, item.name, item.number)
    has_no_build = findings.reported is not None and not findings.reported.outcome.runs
    facts = {
        "format": FORMAT,
        "fingerprint": fingerprint(item, case.project),
        "listed": listing_fingerprint(item, case.project),
        "posted": posted,
        "retry": has_no_build or bool(findings.faults),  # either may be mended by the next sweep
    }
    return triage_json(case, findings, item.source) | {"sweep": summary.model_dump(mode="json") | facts}


def is_finished(line: Line) -> bool:
    """Tell whether a line can stand as long as its thread is unchanged."""
    facts = line["sweep"]
    # The first release, which stored no cause, did not tell a server's passing fault from a lasting obstacle.
    may_be_a_fault = "cause" not in facts and facts["group"] == Group.NOT_RUN.name
    return not facts["retry"] and not may_be_a_fault


def summary_in(line: Line) -> Summary:
    """Read a line's summary. The first release stored no strip, which is then made from the line's revisions."""
    facts = line["sweep"]
    if "strip" not in facts:
        facts = facts | {"strip": [_cell(row, line["reported"]) for row in line["probed"]]}
    return Summary.model_validate(facts)


def read_lines(path: Path) -> Iterator[tuple[int, Line]]:
    """Yield each whole line with its offset. A sweep that was killed may have left half of one."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        offset = 0
        for text in file:
            with suppress(ValueError, KeyError, TypeError):
                line = json.loads(text)
                if text.endswith(b"\n") and line["sweep"]["format"] == FORMAT:
                    yield offset, line
            offset += len(text)


def line_at(path: Path, offset: int) -> Line:
    """Read the line that starts at an offset."""
    with path.open("rb") as file:
        file.seek(offset)
        return dict(json.loads(file.readline()))


def append_line(path: Path, line: Line) -> None:
    """Add a line, which replaces any earlier one of its thread."""
    with path.open("a") as file:
        file.write(json.dumps(line) + "\n")


def compact(path: Path, sources: Collection[str] | None = None) -> None:
    """Keep each thread's last whole line; with `sources`, only those threads'."""
    last = {line["report"]["source"]: offset for offset, line in read_lines(path)}
    kept = {last[source] for source in last.keys() & (last if sources is None else sources)}
    with path.with_suffix(".partial").open("w") as file:
        file.writelines(json.dumps(line) + "\n" for offset, line in read_lines(path) if offset in kept)
    path.with_suffix(".partial").replace(path)


def _project_facts(project: Project) -> dict[str, Any]:
    config = project.config.model_dump(mode="json", exclude_defaults=True)
    return {"config": config, "repository": project.name, "has_git": bool(project.git)}


def _versioned(facts: dict[str, Any]) -> str:
    return f"v{FINGERPRINT_VERSION}-{_digest(facts)}"


def _digest(facts: object) -> str:
    return sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:FINGERPRINT_LENGTH]


def _cell(row: Line, reported: Line | None) -> StripCell:
    revision = row["revision"]
    return StripCell(
        revision=revision[:SHORT_HASH_LENGTH] if len(revision) >= FULL_HASH_LENGTH else revision,
        outcome=row["outcome"] if row["judged"] else "unavailable",
        runs=row["runs"],
        crashes=row["crashes"],
        is_reported=reported is not None and reported["revision"] == revision,
    )
