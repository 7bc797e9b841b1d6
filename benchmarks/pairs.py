"""Crash reports with the commits that fixed them: those in `data/`, or the files and folders given."""

import json
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from benchmarks.clones import ending_at
from bot.git.mirror import sync_mirror
from bot.git.repository import Repository
from bot.host.text_files import read_text
from bot.model.case import Project
from bot.model.report import Report
from bot.report.reader import read_report
from bot.report.text.saved_thread import split_thread
from config.cache import cache_folder
from config.errors import CrashbotError, InputError
from config.loading import load_config

SHIPPED = sorted(Path(__file__).with_name("data").glob("*.yml"))


@dataclass(frozen=True)
class Pair:
    source: str  # the file or folder that it came from
    name: str
    project: Project
    repository: Repository
    report: Report
    reported: str
    fixes: list[str]  # empty where the history holds no fix
    cause: str | None  # the commit that began the crash, where that is known


def pairs_from_arguments(description: str | None, arguments: Sequence[str] | None = None) -> list[Pair]:
    parser = ArgumentParser(description=description)
    parser.add_argument("sources", nargs="*", type=Path, metavar="PAIRS", help="by default, those in benchmarks/data")
    parser.add_argument("--git", action="append", default=[], metavar="OWNER/NAME=DIR", help="in place of a download")
    options = parser.parse_args(arguments)
    clones = {repo: Path(clone) for repo, _, clone in (item.partition("=") for item in options.git)}
    try:
        pairs = [
            pair
            for source in options.sources or SHIPPED
            for pair in (_in_folder if source.is_dir() else _in_file)(source, clones)
        ]
    except (CrashbotError, OSError) as error:
        parser.error(str(error))
    return pairs or parser.error("there are no pairs")


def _in_file(file: Path, clones: Mapping[str, Path]) -> Iterator[Pair]:
    listed = yaml.safe_load(read_text(file))
    repo = listed["repo"]
    clone = clones.get(repo) or sync_mirror(listed["url"], cache_folder(), repo)
    repository = Repository(ending_at(listed["head"], clone, cache_folder()))
    for case in listed["pairs"]:
        yield _pair(file, f"{repo}#{case['issue']}", repo, repository, case["report"], case)


def _in_folder(folder: Path, clones: Mapping[str, Path]) -> Iterator[Pair]:
    for file in sorted(folder.glob("*/expect.json")):
        case, text = json.loads(read_text(file)), read_text(file.with_name("issue.md"))
        repo = case["repo"]
        if repo not in clones:
            raise InputError(f"give --git {repo}=DIR")
        yield _pair(folder, file.parent.name, repo, Repository(clones[repo]), text, case)


def _pair(source: Path, name: str, repo: str, repository: Repository, text: str, labels: Mapping[str, Any]) -> Pair:
    project = Project(repo, load_config("", repo), cache_folder(), repository.path)
    report = read_report(split_thread(text), project.config, repo, assume_crash=True)
    fixes = list(map(repository.commit, labels["fixes"]))
    cause = repository.commit(labels["cause"]) if "cause" in labels else None
    return Pair(source.name, name, project, repository, report, repository.commit(labels["reported"]), fixes, cause)
