"""Issue-to-fix pairs: folders that each hold `issue.md`, and `expect.json` with `repo`, `reported` and `fixes`."""

import json
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

from bot.case import Project
from bot.report.model import Report
from bot.report.reader import read_report
from bot.report.thread import split_thread
from bot.text import read_text
from config.cache import cache_folder
from config.loading import load_config


@dataclass(frozen=True)
class Pair:
    folder: Path
    project: Project
    clone: Path
    report: Report
    reported: str
    fixes: list[str]  # empty where the history holds no fix


def pairs_from_arguments(description: str | None) -> list[Pair]:
    parser = ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", type=Path, metavar="PAIRS")
    parser.add_argument("--git", action="append", default=[], metavar="OWNER/NAME=DIR")
    options = parser.parse_args()
    clones = {repo: Path(clone) for repo, _, clone in (item.partition("=") for item in options.git)}
    pairs = []
    for file in (file for folder in options.folders for file in sorted(folder.glob("*/expect.json"))):
        expected = json.loads(read_text(file))
        repo = expected["repo"]
        if repo not in clones:
            parser.error(f"give --git {repo}=DIR")
        project = Project(repo, load_config("", repo), cache_folder(), clones[repo])
        thread = split_thread(read_text(file.with_name("issue.md")))
        report = read_report(thread, project.config, repo, assume_crash=True)
        pairs.append(Pair(file.parent, project, clones[repo], report, expected["reported"], expected["fixes"]))
    if not pairs:
        parser.error("the folders hold no pairs")
    return pairs
