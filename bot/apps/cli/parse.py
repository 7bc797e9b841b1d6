"""`crashbot parse`: what a thread says, without running or fetching anything."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bot.apps.cli.options import ConfigFile, Json, Repo, Sources

if TYPE_CHECKING:
    from pathlib import Path

    from bot.model.report import Report


def parse(sources: Sources, repo: Repo = None, config: ConfigFile = None, as_json: Json = False) -> None:
    """Show the crash, the repro and the revision that each thread reports."""
    from bot.report.export import report_json

    for source, report in read_reports(sources, repo, config):
        if as_json:
            print(json.dumps({"source": source} | report_json(report)))
        else:
            print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", "\n".join(_describe(source, report))))


def read_reports(sources: list[str], repo: str | None, config: "Path | None") -> Iterator[tuple[str, "Report"]]:
    from functools import cache

    from bot.apps.cli.opening import read_source
    from bot.host.text_files import read_text
    from bot.report.reader import read_report
    from config.loading import load_config

    config_for = cache(
        lambda name: load_config(read_text(config), name, str(config)) if config else load_config("", name)
    )
    for source in sources:
        opened = read_source(source, repo)
        yield source, read_report(opened.thread, config_for(opened.repo), opened.repo)


def _describe(source: str, report: "Report") -> Iterator[str]:
    crash, repro = report.crash, report.repro
    yield f"{source}: {crash.kind if crash else 'not a crash'}"
    if crash is None:
        return
    top = crash.top_frame
    place = top.file + (f":{top.line}" if top.line else "") if top and top.file else None
    rows = {
        "message": crash.message,
        "in": top and " at ".join(filter(None, (top.function, place))),
        "pass": crash.compiler_pass,
        "version": report.version,
        "commit": report.commit,
        "worked in": report.good_version,
        "platform": ", ".join(filter(None, (report.os, report.arch, report.python and f"Python {report.python}"))),
        "files": ", ".join(file.name for file in repro.files),
        "command": repro.command and repro.command + " (inferred)" * repro.inferred,
        "repairs": "; ".join(repro.repairs),
        "missing": ", ".join(report.missing),
        "links": " ".join(report.links),
    }
    yield from (f"  {name:<10} {value}" for name, value in rows.items() if value)
