"""A report as the JSON object of `crashbot parse`."""

from typing import Any

from bot.model.crash import Frame
from bot.model.report import Report
from bot.model.repro import Repro


def report_json(report: Report) -> dict[str, Any]:
    crash, repro = report.crash, report.repro
    return {
        "is_crash": report.is_crash,
        "kind": crash.kind if crash else None,
        "message": crash.message if crash else None,
        "frames": [_frame(frame) for frame in crash.frames] if crash else [],
        "top_frame": _frame(crash.top_frame) if crash and crash.top_frame else None,
        "pass": crash.compiler_pass if crash else None,
        "commit": report.commit,
        "version": report.version,
        "good_version": report.good_version,
        "python": report.python,
        "os": report.os,
        "arch": report.arch,
        "files": [{"name": file.name, "content": file.content} for file in repro.files],
        "command": repro.command,
        "command_inferred": repro.inferred,
        "repairs": list(repro.repairs),
        "candidates": [_candidate(candidate) for candidate in report.candidates],
        "missing": list(report.missing),
        "links": list(report.links),
    }


def _candidate(repro: Repro) -> dict[str, Any]:
    return {
        "files": [{"name": file.name, "content": file.content} for file in repro.files],
        "command": repro.command,
        "command_inferred": repro.inferred,
        "repairs": list(repro.repairs),
        "guessed": repro.guessed,
        "partial": repro.partial,
    }


def _frame(frame: Frame) -> dict[str, Any]:
    return {"function": frame.function, "file": frame.file, "line": frame.line}
