"""A report as the JSON object of `crashbot parse`."""

from typing import Any

from bot.model.crash import Crash, Frame
from bot.model.report import Report
from bot.model.repro import Repro


def report_json(report: Report) -> dict[str, Any]:
    """Return a report as plain data. Its `files` and `command` are the first candidate's."""
    return {
        "is_crash": report.is_crash,
        **_crash(report.crash),
        "commit": report.commit,
        "version": report.version,
        "good_version": report.good_version,
        "rival_versions": list(report.rival_versions),
        "python": report.python,
        "os": report.os,
        "arch": report.arch,
        **_repro(report.repro),
        "missing": list(report.missing),
        "links": list(report.links),
        "candidates": [_candidate(candidate) for candidate in report.candidates],
    }


def _crash(crash: Crash | None) -> dict[str, Any]:
    if crash is None:
        return {"kind": None, "message": None, "frames": [], "top_frame": None, "pass": None}
    return {
        "kind": crash.kind,
        "message": crash.message,
        "frames": [_frame(frame) for frame in crash.frames],
        "top_frame": crash.top_frame and _frame(crash.top_frame),
        "pass": crash.compiler_pass,
    }


def _frame(frame: Frame) -> dict[str, Any]:
    return {"function": frame.function, "file": frame.file, "line": frame.line}


def _repro(repro: Repro) -> dict[str, Any]:
    return {
        "files": [{"name": file.name, "content": file.content} for file in repro.files],
        "command": repro.command,
        "command_inferred": repro.inferred,
        "repairs": list(repro.repairs),
    }


def _candidate(repro: Repro) -> dict[str, Any]:
    return {**_repro(repro), "guessed": repro.guessed, "partial": repro.partial}
