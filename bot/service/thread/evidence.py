"""The part of a thread that a triage reads, and the fingerprints by which a later change in it is recognised."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

from bot.model.crash import Crash
from bot.model.released_forms import stored_key
from bot.model.report import Report, Thread
from bot.model.repro import Repro
from bot.report.reader import read_report, replace_repro
from config.schema import RepoConfig

FINGERPRINT_VERSION = 2
FINGERPRINT_LENGTH = 16


@dataclass(frozen=True)
class Evidence:
    """A thread's text up to one comment, with what commands have corrected in it."""

    thread: Thread
    config: RepoConfig
    repository_name: str
    last_comment: int = 0  # the id of the newest comment that was considered
    assume_crash: bool = False
    replacement: str | None = None  # a comment whose code blocks are the repro
    wheels: tuple[str, ...] = ()

    @cached_property
    def report(self) -> Report:
        """Read the report, without what its links hold."""
        report = read_report(self.thread, self.config, self.repository_name, assume_crash=self.assume_crash)
        if self.replacement:
            return replace_repro(report, self.replacement, self.config)
        return report

    @cached_property
    def wording(self) -> str:
        """Fingerprint the text itself. A better reader leaves this as it is."""
        return _fingerprint(
            title=self.thread.title,
            body=self.thread.body,
            comments=self.thread.comments,
            assume_crash=self.assume_crash,
            replacement=self.replacement,
            wheels=self.wheels,
        )

    @cached_property
    def basis(self) -> str:
        """Fingerprint what the reader makes of the text. A reworded sentence leaves this as it is."""
        report = self.report
        # A guessed candidate can come from any stray line, so only those that the thread offers as repros count.
        offered = [repro for repro in report.alternatives if not repro.guessed]
        return _fingerprint(
            crash=_crash_facts(report.crash),
            repros=[_repro_facts(repro) for repro in (report.repro, *offered)],
            missing=report.missing,
            links=report.links,
            commit=report.commit,
            versions=[report.version, *report.other_versions],
            good_version=report.good_version,
            platform=[report.os, report.arch, report.python],
            wheels=self.wheels,
        )

    @cached_property
    def released_basis(self) -> str:
        """Compute `basis` as the first release did."""
        report = replace(self.report, title="", text="")
        if report.crash:
            report = replace(report, crash=replace(report.crash, text=""))
        return stored_key((report, self.wheels))


def _fingerprint(**facts: Any) -> str:
    text = json.dumps({"format": FINGERPRINT_VERSION, **facts}, sort_keys=True)
    return f"v{FINGERPRINT_VERSION}-{sha256(text.encode()).hexdigest()[:FINGERPRINT_LENGTH]}"


def _crash_facts(crash: Crash | None) -> dict[str, Any] | None:
    if crash is None:
        return None
    return {
        "kind": crash.kind,
        "message": crash.message,
        "frames": [[frame.function, frame.file, frame.line] for frame in crash.frames],
    }


def _repro_facts(repro: Repro) -> dict[str, Any]:
    return {"files": [[file.name, file.content] for file in repro.files], "command": repro.command}
