"""Triages many threads at once, and records each as it ends."""

import json
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from bot.apps.sweep.backlog import Item
from bot.apps.sweep.results import compact, fingerprint, line_for, read_lines, released_fingerprint
from bot.model.case import CancelledError, Case, Project, Watcher
from bot.model.findings import Findings
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.interface import SandboxError
from bot.triage.needs import runnable, wanted_from_reporter
from bot.triage.steps import commit_to_compile, open_case, triage
from config.errors import CrashbotError

SECONDS_BETWEEN_POSTS = 20  # with its labels a post is up to three writes, and GitHub allows some 500 an hour


@dataclass
class _Stoppable(Watcher):
    stop: threading.Event = field(default_factory=threading.Event)

    def check(self) -> None:
        if self.stop.is_set():
            raise CancelledError


@dataclass
class Sweep:
    project: Project
    results: Path
    jobs: int
    advance: Callable[[], None]
    post: Callable[[Project, int, Findings], None] | None = None
    problems: list[str] = field(default_factory=list)
    _last_post: float = -SECONDS_BETWEEN_POSTS

    def run(self, items: Iterable[Item]) -> None:
        """Threads that an earlier sweep finished, and that have not changed, are kept as they are."""
        compact(self.results)
        done = {
            line["report"]["source"]: line["sweep"]["fingerprint"]
            for _, line in read_lines(self.results)
            if not line["sweep"]["retry"] and (line["sweep"]["posted"] or not self.post)
        }
        seen, stop = set(), threading.Event()
        running: dict[Future[tuple[Case, Findings]], Item] = {}
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                for item in items:
                    seen.add(item.source)
                    if item.problem or done.get(item.source) in (
                        fingerprint(item, self.project),
                        released_fingerprint(item, self.project),
                    ):
                        self.problems += filter(None, [item.problem])
                        self.advance()
                        continue
                    running[pool.submit(self._triage, item, stop)] = item
                    self._collect(running, leave=self.jobs)
                self._collect(running, leave=0)
            finally:
                stop.set()
        compact(self.results, seen)

    def _triage(self, item: Item, stop: threading.Event) -> tuple[Case, Findings]:
        case = _open(item, self.project, _Stoppable(stop=stop))
        if _can_run(case) and self.project.config.builds:
            choose_sandbox(self.project.sandbox, self.project.config.image)  # without one, the whole sweep stops
        return case, triage(case, newest_first=True)

    def _collect(self, running: dict[Future[tuple[Case, Findings]], Item], leave: int) -> None:
        while len(running) > leave:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item = running.pop(future)
                try:
                    self._record(item, *future.result())
                except SandboxError:
                    raise
                except CrashbotError as error:
                    self.problems.append(f"{item.source}: {error}")
                self.advance()

    def _record(self, item: Item, case: Case, findings: Findings) -> None:
        if self.post and item.number and findings.crash:
            time.sleep(max(0, self._last_post + SECONDS_BETWEEN_POSTS - time.monotonic()))
            self._last_post = time.monotonic()
            self.post(self.project, item.number, findings)
        with self.results.open("a") as file:
            file.write(json.dumps(line_for(item, case, findings, posted=bool(self.post))) + "\n")


def plan(items: Iterable[Item], project: Project) -> str:
    threads = crashes = with_repro = 0
    commits: set[str | None] = set()
    for item in items:
        threads += 1
        if item.thread and (case := _open(item, project, Watcher())).report.is_crash:
            crashes += 1
            if _can_run(case):
                with_repro += 1
                commits.add(commit_to_compile(case))
    counts = f"{threads} threads: {crashes} report a crash, and {with_repro} of those have a repro to run."
    if not (old := commits - {None}):
        return f"{counts}\nIt takes 0 source builds."
    return (
        f"{counts}\nIt takes from 1 to {1 + len(old)} source builds: the newest commit, and then a reported one "
        f"for each repro that no longer crashes. The config allows {project.config.limits.builds_per_day} a day."
    )


def _open(item: Item, project: Project, watcher: Watcher) -> Case:
    assert item.thread
    return open_case(item.thread, project, day=item.day, number=item.number, watcher=watcher)


def _can_run(case: Case) -> bool:
    report = case.report
    return report.is_crash and not wanted_from_reporter(report, runnable(report.repro, case.project.config))
