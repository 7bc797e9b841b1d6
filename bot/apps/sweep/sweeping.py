"""Triages many threads at once, and records each as it ends."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bot.apps.sweep.backlog import BacklogItem
from bot.apps.sweep.results import (
    append_line,
    compact,
    fingerprint,
    is_finished,
    line_at,
    line_for,
    listing_fingerprint,
    read_lines,
    released_fingerprint,
)
from bot.github.errors import GoneError, OutageError, RateLimitError
from bot.model.case import CancelledError, Case, Project, Watcher
from bot.model.findings import Findings
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.interface import SandboxError
from bot.triage import commit_to_compile, has_something_to_run, open_case, triage
from config.errors import CrashbotError

SECONDS_BETWEEN_POSTS = 20  # with its labels a post is up to three writes, and GitHub allows some 500 an hour
MINUTE_SECONDS = 60

_Running = dict[Future[tuple[Case, Findings]], BacklogItem]


class _FinishedLine(NamedTuple):
    offset: int
    fingerprint: str
    listed: str | None


@dataclass
class _Stoppable(Watcher):
    stop: threading.Event = field(default_factory=threading.Event)

    def check(self) -> None:
        """Stop the work once the sweep has ended."""
        if self.stop.is_set():
            raise CancelledError


@dataclass
class Sweep:
    """One run over a backlog."""

    project: Project
    results: Path
    jobs: int
    advance: Callable[[], None]
    post: Callable[[Project, int, Findings], None] | None = None
    problems: list[str] = field(default_factory=list)
    interruption: str | None = None  # why it did not reach the end of the backlog
    _last_post: float = -SECONDS_BETWEEN_POSTS

    def run(self, items: Iterable[BacklogItem]) -> None:
        """Triage the threads, but for those that an earlier sweep finished and that have not changed."""
        compact(self.results)
        finished, stop = self._finished_lines(), threading.Event()
        seen = set()
        running: _Running = {}
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                try:
                    for item in items:
                        seen.add(item.source)
                        if self._needs_triage(item, finished.get(item.source)):
                            running[pool.submit(self._triage, item, stop)] = item
                            self._collect(running, leave=self.jobs)
                        else:
                            self.advance()
                except OutageError as error:
                    self.interruption = _explain(error)
                self._collect(running, leave=0)
            finally:
                stop.set()
        compact(self.results, None if self.interruption else seen)

    def _finished_lines(self) -> dict[str, _FinishedLine]:
        finished = {}
        for offset, line in read_lines(self.results):
            facts = line["sweep"]
            is_still_to_post = self.post is not None and not facts["posted"]
            if is_finished(line) and not is_still_to_post:
                finished[line["report"]["source"]] = _FinishedLine(offset, facts["fingerprint"], facts.get("listed"))
        return finished

    def _needs_triage(self, item: BacklogItem, earlier: _FinishedLine | None) -> bool:
        if item.problem:
            self.problems.append(item.problem)
            return False
        listed = listing_fingerprint(item, self.project)
        if earlier and listed and earlier.listed == listed:
            return False
        try:
            fingerprints = (fingerprint(item, self.project), released_fingerprint(item, self.project))
        except GoneError:  # deleted since it was listed
            return False
        if earlier is None or earlier.fingerprint not in fingerprints:
            return True
        if listed:  # only a label or our own comment has changed, so the next sweep need not ask again
            line = line_at(self.results, earlier.offset)
            line["sweep"]["listed"] = listed
            append_line(self.results, line)
        return False

    def _triage(self, item: BacklogItem, stop: threading.Event) -> tuple[Case, Findings]:
        case = _open(item, self.project, _Stoppable(stop=stop))
        if _can_run(case) and self.project.config.builds:
            choose_sandbox(self.project.sandbox, self.project.config.image)  # without one, the whole sweep stops
        return case, triage(case, newest_first=True)

    def _collect(self, running: _Running, leave: int) -> None:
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

    def _record(self, item: BacklogItem, case: Case, findings: Findings) -> None:
        is_posted = False
        try:
            is_posted = self._post(item, findings)
        finally:
            append_line(self.results, line_for(item, case, findings, posted=is_posted))

    def _post(self, item: BacklogItem, findings: Findings) -> bool:
        """Post the findings if that is wanted. Tell whether nothing is left to post."""
        if self.post is None or findings.faults or self.interruption:
            return False
        if item.number and findings.crash:
            time.sleep(max(0, self._last_post + SECONDS_BETWEEN_POSTS - time.monotonic()))
            self._last_post = time.monotonic()
            self.post(self.project, item.number, findings)
        return True


def plan(items: Iterable[BacklogItem], project: Project) -> str:
    """Say how many threads have something to run, and how many source builds that may take."""
    threads = crashes = with_repro = 0
    commits: set[str | None] = set()
    for item in items:
        case = _open(item, project, Watcher())
        threads += 1
        crashes += case.report.is_crash
        if _can_run(case):
            with_repro += 1
            commits.add(commit_to_compile(case))
    counts = f"{threads} threads: {crashes} report a crash, and {with_repro} of those have a repro to run."
    reported = commits - {None}
    if not reported:
        return f"{counts}\nIt takes 0 source builds."
    return (
        f"{counts}\nIt takes from 1 to {1 + len(reported)} source builds: the newest commit, and then a reported one "
        f"for each repro that no longer crashes. The config allows {project.config.limits.builds_per_day} a day."
    )


def _open(item: BacklogItem, project: Project, watcher: Watcher) -> Case:
    return open_case(item.thread, project, day=item.day, time=item.time, number=item.number, watcher=watcher)


def _can_run(case: Case) -> bool:
    """Tell whether a thread has a repro. Most of a backlog has some loose input, which alone is not worth a build."""
    return case.report.is_crash and bool(case.report.candidates) and has_something_to_run(case)


def _explain(error: OutageError) -> str:
    when = "later"
    if isinstance(error, RateLimitError) and error.seconds:
        when = f"in {error.seconds // MINUTE_SECONDS + 1:.0f} minutes"
    return f"The sweep stopped early ({error}). Run it again {when}, and it goes on from here."
