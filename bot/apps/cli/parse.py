"""`crashbot parse`: what a thread says, without running or fetching anything."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from bot.apps.cli.options import ConfigFile, Json, Repo, Sources

if TYPE_CHECKING:
    from bot.model.crash import Frame
    from bot.model.report import Report


def parse(sources: Sources, repo: Repo = None, config: ConfigFile = None, as_json: Json = False) -> None:
    """Show the crash, the repro and the revision that each thread reports."""
    from bot.report.export import report_json

    for source, report in read_reports(sources, repo, config):
        if as_json:
            print(json.dumps({"source": source} | report_json(report)))
        else:
            print(_printable("\n".join(_describe(source, report))))


def read_reports(sources: list[str], repo: str | None, config: Path | None) -> Iterator[tuple[str, "Report"]]:
    """Yield each source with the report that is read from it."""
    from bot.apps.cli.opening import read_source
    from bot.host.text_files import read_text
    from bot.report.reader import read_report
    from config.loading import load_config
    from config.schema import RepoConfig

    @cache
    def config_for(name: str | None) -> RepoConfig:
        if config:
            return load_config(read_text(config), name, str(config))
        return load_config("", name)

    for source in sources:
        opened = read_source(source, repo)
        yield source, read_report(opened.thread, config_for(opened.repo), opened.repo)


def _printable(text: str) -> str:
    """Replace the control characters by which a thread could command the terminal."""
    return "".join(character if character.isprintable() or character in "\n\t" else "?" for character in text)


def _describe(source: str, report: "Report") -> Iterator[str]:
    crash, repro = report.crash, report.repro
    if crash is None:
        yield f"{source}: not a crash"
        return
    yield f"{source}: {crash.kind}"
    python = report.python and f"Python {report.python}"
    rows = {
        "message": crash.message,
        "in": crash.top_frame and _place(crash.top_frame),
        "pass": crash.compiler_pass,
        "version": report.version,
        "commit": report.commit,
        "worked in": report.good_version,
        "platform": ", ".join(filter(None, (report.os, report.arch, python))),
        "files": ", ".join(file.name for file in repro.files),
        "command": repro.command and repro.command + " (inferred)" * repro.inferred,
        "repairs": "; ".join(repro.repairs),
        "candidates": len(report.candidates) if report.alternatives else None,
        "missing": ", ".join(report.missing),
        "links": " ".join(report.links),
    }
    yield from (f"  {name:<10} {value}" for name, value in rows.items() if value)


def _place(frame: "Frame") -> str:
    file = frame.file
    if file and frame.line:
        file += f":{frame.line}"
    return " at ".join(filter(None, (frame.function, file)))
