"""A hundred issues, with every fault injected in a seeded order, and a hostile reporter among them."""

import itertools
import os
import random
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from bot.host.programs import tool
from bot.model.findings import Verdict
from tests.support.hosting import MESSAGE, TITLE, host_tally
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

    def _start_worker(self, *under, **settings):
        self.service.start("worker", under=[*self._disk, *under], cache=self.cache, **settings)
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

    def new_issue_not_found(self):
        self.github.add_fault(r"GET /repositories/\d+/issues/\d+$", 404, message="Not Found")

    def submitted_too_quickly(self):
        self.github.add_fault(r"POST .*/comments$", 422, times=3, errors=["was submitted too quickly"])

    def git_away(self):
        self.github.add_fault("GET /git/", 503, times=6)

    def graphql_times_out(self):
        for key in self.service.redis.keys("*:memo:pull-requests"):
            self.service.redis.delete(key)
        fault = self.github.add_fault("POST /graphql", 504, times=999)
        yield
        fault.times = fault.hits

    def sandbox_away(self):
        self.service.kill("worker")
        self._start_worker("env", f"DOCKER_HOST=unix://{self.cache}/no-engine.sock", sandbox="docker")
        yield
        self.service.wait_for(lambda: not any(job["kind"] == "look" for job in self.service.jobs()))
        time.sleep(3)
        self.worker_killed()

    def disk_full(self):
        ballast = Path(f"/proc/{self._pythons()[0].pid}/root{self.cache}/ballast")
        with ballast.open("wb", buffering=0) as file, suppress(OSError):
            for _ in range((DISK_BYTES >> 20) + 1):
                file.write(bytes(1 << 20))
        yield
        ballast.unlink()


class HostileReporter:
    """Takes what one person can: each call is the next of these deeds, in the same repositories as the honest."""

    def __init__(self, projects, chance):
        self.projects, self.chance, self.issues = projects, chance, []
        self._deeds = itertools.cycle([self._slow_repro, self._edits, self._brackets, self._long_line, self._commands])

    def __call__(self):
        next(self._deeds)(self.chance.choice(self.projects))

    def _slow_repro(self, project):
        self.issues.append(project.report(lines=f"nap 2\n{len(self.issues)}\n", by="hostile"))

    def _edits(self, project):
        issue = self.issues[-1]
        for body in ["How do I add?", issue.body] * 3:
            issue.edit(body)

    def _brackets(self, project):
        self.issues[-1].comment("/repro " + "![" * 30_000, by="hostile")

    def _long_line(self, project):
        command = "tally /dev/null; head -c 900000 /dev/zero | tr '\\0' a"
        body = f"I built commit {project.tally.reported}.\n\n```console\n$ {command}\n```\n{MESSAGE}"
        self.issues.append(project.repo.open_issue(TITLE, body, "hostile"))

    def _commands(self, project):
        for _ in range(5):
            self.issues[-1].comment("/repro", by="hostile")


def soak(tmp_path_factory, *, has_hostile):
    """Files the honest issues, checks each one's comment, and returns the seconds of the slowest first answer."""
    chance, began = random.Random(SEED), time.monotonic()
    faults = [name for name in vars(Saboteur) if not name.startswith("_")] * 2
    chance.shuffle(faults)
    settings = {
        "catch_up_seconds": 2,
        "first_answer_seconds": 5,
        "progress_seconds": 2,
        "turn_seconds": 2,
        "heartbeat_seconds": 3,
        "attempts": 12,  # a job may be an innocent bystander of every killing
        "build_workers": 2,
        "runs_per_person_hour": 20,
    }
    with Service(tmp_path_factory.mktemp("s"), ("web", "scheduler"), run_workers=1, **settings) as service:
        projects = [
            host_tally(service.github, tmp_path_factory.mktemp("git"), fixed=fixed) for fixed in (True, False, False)
        ]
        service.github.announce_installation(projects[0].repo.installation)
        saboteur, expected = Saboteur(service, chance, tmp_path_factory.mktemp("disk")), {}
        hostile = HostileReporter(projects, random.Random(SEED))

        def file_issues(total):
            while len(expected) < total:
                project, verdict, by = chance.choice(projects), chance.choice(list(LABELS)), f"honest{len(expected)}"
                lines = f"nap {chance.random() / 20:.2f}\n{'weight' if verdict is Verdict.REPRODUCED else 1}\n"
                if verdict is Verdict.NEEDS_INFO:
                    expected[project.report_without_repro(by)] = verdict
                else:
                    expected[project.report(lines=lines, by=by)] = verdict
                if has_hostile:
                    hostile()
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

        with suppress(TimeoutError):
            service.wait_for(lambda: not outstanding(), 300)
        assert outstanding() == []
        honest = {(issue.repo.id, issue.number) for issue in expected}
        service.wait_for(lambda: not honest & {(job["repository"], job["number"]) for job in service.jobs()})
        assert outstanding() == []
        assert [len(said(issue)) for issue in expected] == [1] * ISSUES
        assert all(fault.hits == fault.times for fault in service.github.faults)
        slowest = max(said(issue)[0].created - issue.created for issue in expected)
        print(
            f"\nseed {SEED}, {len(faults)} faults, {len(hostile.issues)} hostile issues: {ISSUES} correct "
            f"comments in {time.monotonic() - began:.0f} s; the slowest first answer took {slowest:.1f} s"
        )
        return slowest


def test_a_hundred_honest_issues_get_their_comment_once_beside_a_hostile_reporter(tmp_path_factory):
    alone = soak(tmp_path_factory, has_hostile=False)
    beside = soak(tmp_path_factory, has_hostile=True)
    print(f"the slowest first answer took {beside / alone:.2f} times as long beside the hostile reporter")
