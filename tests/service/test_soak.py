"""A hundred issues, with every fault injected in a seeded order."""

import os
import random
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from bot.host.programs import tool
from bot.model.findings import Verdict
from tests.support.hosting import host_tally
from tests.support.service import Service, findings_of, said

pytestmark = pytest.mark.soak

SEED = int(os.environ.get("SOAK_SEED", 1))
ISSUES = 100
MOST_OUTSTANDING = 8  # before the next fault, so that a slow machine's backlog is not taken for slow recovery
DISK_BYTES = 1 << 30
LABELS = {
    Verdict.REPRODUCED: "crash: reproduced",
    Verdict.NOT_REPRODUCED: "crash: not reproduced",
    Verdict.NEEDS_INFO: "crash: needs info",
}


class Saboteur:
    """Each method is a fault. One that lasts yields while issues are filed."""

    def __init__(self, service, chance, cache):
        self.service, self.github, self.chance, self.cache = service, service.github, chance, cache
        self._disk = [tool("bwrap"), "--dev-bind", "/", "/", "--size", str(DISK_BYTES), "--tmpfs", cache]
        self._start_worker()

    def _start_worker(self):
        self.service.start("worker", under=self._disk, cache=self.cache)
        self.service.wait_for(lambda: len(self._pythons()) >= 9)  # the supervisor, three workers and their pools

    def _pythons(self):
        found = []
        for process in self.service.descendants():
            with suppress(psutil.Error):
                found += [process] if "tasks.worker" in process.cmdline() else []
        return found

    def worker_killed(self):
        self.service.kill("worker")
        self._start_worker()

    def pool_process_killed(self):
        pythons = self._pythons()
        workers = [process for process in pythons if process.ppid() == pythons[0].pid]
        self.chance.choice([process for worker in workers for process in worker.children()]).kill()

    def worker_killed_between_posting_and_recording(self):
        with self.github.holding(r"POST .*/issues/\d+/comments") as posted:
            yield
            self.service.wait_for(posted)
            self.worker_killed()

    def redis_restarted(self):
        self.service.kill_redis()
        yield
        self.service.start_redis()

    def redis_wiped(self):
        self.service.redis.flushall()

    def receiver_down(self):
        self.service.kill("web")
        yield
        self.github.flush()
        self.service.start("web")
        self.service.wait_until_healthy()

    def deliveries_twice_and_out_of_order(self):
        with self.service.deliveries_held():
            yield
        for name, body, guid in self.chance.sample(self.github.deliveries, min(10, len(self.github.deliveries))):
            self.github.send((name, body, self.chance.choice([guid, f"{guid}-again"])))

    def server_errors(self):
        self.github.add_fault("^(GET|POST|PATCH) /repositories", 502, times=6)
        self.github.add_fault(r"POST .*/issues/\d+/comments", 500, times=2, carried_out=True)

    def primary_rate_limit(self):
        headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3}
        self.github.add_fault("/repositories", 403, times=2, headers=headers, message="API rate limit exceeded")

    def secondary_rate_limit(self):
        self.github.add_fault("POST /repositories", 429, times=2, headers={"Retry-After": 2})

    def tokens_expired(self):
        self.github.tokens.clear()

    def disk_full(self):
        ballast = Path(f"/proc/{self._pythons()[0].pid}/root{self.cache}/ballast")
        with ballast.open("wb", buffering=0) as file, suppress(OSError):
            for _ in range((DISK_BYTES >> 20) + 1):
                file.write(bytes(1 << 20))
        yield
        ballast.unlink()


def test_a_hundred_issues_get_a_hundred_correct_comments(tmp_path_factory):
    chance, began = random.Random(SEED), time.monotonic()
    faults = [name for name in vars(Saboteur) if not name.startswith("_")] * 2
    chance.shuffle(faults)
    # A job may be an innocent bystander of all six killings.
    settings = {
        "catch_up_seconds": 2,
        "first_answer_seconds": 5,
        "progress_seconds": 2,
        "attempts": 7,
        "build_workers": 2,
    }
    with Service(tmp_path_factory.mktemp("s"), ("web", "scheduler"), run_workers=1, **settings) as service:
        projects = [
            host_tally(service.github, tmp_path_factory.mktemp("git"), fixed=fixed) for fixed in (True, False, False)
        ]
        service.github.announce_installation(projects[0].repo.installation)
        saboteur, expected = Saboteur(service, chance, tmp_path_factory.mktemp("disk")), {}

        def file_issues(total):
            while len(expected) < total:
                project, verdict = chance.choice(projects), chance.choice(list(LABELS))
                lines = f"nap {chance.random() / 4:.2f}\n{'weight' if verdict is Verdict.REPRODUCED else 1}\n"
                issue = project.report_without_repro() if verdict is Verdict.NEEDS_INFO else project.report(lines=lines)
                expected[issue] = verdict
                time.sleep(chance.random())

        def is_correct(issue):
            findings = findings_of(issue)
            stray = set(LABELS.values()) - {LABELS[expected[issue]]}
            is_labelled = LABELS[expected[issue]] in issue.labels and not stray & set(issue.labels)
            return findings and not findings.progress and findings.verdict is expected[issue] and is_labelled

        def outstanding():
            return [issue.html_url for issue in expected if not is_correct(issue)]

        for index, name in enumerate(faults, 1):
            service.wait_for(lambda: len(outstanding()) <= MOST_OUTSTANDING, 600)
            lasting = getattr(saboteur, name)()
            if lasting:
                next(lasting)
            file_issues(ISSUES * index // len(faults))
            if lasting:
                next(lasting, None)

        ended = time.monotonic()
        with suppress(TimeoutError):
            service.wait_for(lambda: not outstanding(), 120)
        assert outstanding() == []
        recovery = time.monotonic() - ended
        service.settle()
        assert outstanding() == []
        assert [len(said(issue)) for issue in expected] == [1] * ISSUES
        assert all(fault.hits == fault.times for fault in service.github.faults)
        doubles = sum(call.verb == "DELETE" and "/comments/" in call.path for call in service.github.calls)
        print(
            f"\nseed {SEED}: {ISSUES} correct comments under {len(faults)} faults in {time.monotonic() - began:.0f} s; "
            f"the last {recovery:.0f} s after the last fault; {doubles} doubles had to be deleted"
        )
