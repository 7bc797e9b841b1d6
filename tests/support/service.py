"""The real service in real processes, started from the Procfile, beside Redis and the fake GitHub."""

import json
import os
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import redis
import requests

from bot.service.thread.record import MAIN_MARKER, record_in
from tasks.local_redis import local_redis
from tasks.unfinished import DUE, JOBS, STARTS
from tests.support.fake_github import FakeGitHub

PROCFILE = dict(line.split(": ", 1) for line in (Path(__file__).parents[2] / "Procfile").read_text().splitlines())
QUICK = {
    "CRASHBOT_HEARTBEAT_SECONDS": 1,
    "CRASHBOT_SWEEP_SECONDS": 0.1,
    "CRASHBOT_RETRY_SECONDS": 0.1,
    "CRASHBOT_CATCH_UP_SECONDS": 3600,
    "CRASHBOT_WRITES_PER_HOUR": 100_000,
    "CRASHBOT_RUNS_PER_PERSON_HOUR": 10_000,
    "CRASHBOT_RUNS_PER_REPOSITORY_HOUR": 10_000,
    "CRASHBOT_MIN_FREE_MB": 1,
    "CRASHBOT_METRICS_TOKEN": "token-for-metrics",
}
PATIENCE = float(os.environ.get("TEST_PATIENCE", 120))  # seconds that a test waits for something to happen
_BACKGROUND = ("preview", "catch_up")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=PATIENCE, explain=str):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s\n{explain()}")
        time.sleep(0.05)
    return result


def said(thread):
    """The bot's comments."""
    return [comment for comment in thread.comments if comment.author == thread.repo.github.login]


def main_comment(thread):
    found = [comment for comment in said(thread) if comment.body.startswith(MAIN_MARKER)]
    return found[0] if found else None


def replies(thread):
    return [comment.body.partition("\n")[2] for comment in said(thread) if not comment.body.startswith(MAIN_MARKER)]


def findings_of(thread):
    comment = main_comment(thread)
    record = comment and record_in(comment.body, thread.repo.id, thread.id)
    return record and record.findings


def visible_text(comment):
    return "\n".join(comment.body.splitlines()[1:-1]).strip()


class Service:
    """`parts` are lines of the Procfile, or "serve". `settings` are CRASHBOT_ variables in lower case without the prefix."""

    def __init__(self, folder, parts=tuple(PROCFILE), github=None, **settings):
        self.folder, self.github, self._parts = Path(folder), github or FakeGitHub(), parts
        self.url = f"http://127.0.0.1:{free_port()}"
        self.environment = QUICK | self.github.settings | _variables(settings)
        self.environment |= {"PORT": self.url.rpartition(":")[2], "CRASHBOT_BIND": "127.0.0.1"}
        self.processes, self._exits, self._redis_exit = {}, ExitStack(), ExitStack()
        self._log = self.folder / "service.log"

    def __enter__(self):
        with self._exits:
            self._exits.enter_context(self.github)
            self._exits.enter_context(self._redis_exit)
            self._exits.callback(self._stop_all)
            if self._parts == "serve":
                self.run("serve", [Path(sys.executable).with_name("crashbot"), "serve", "--data", "r"])
                self.redis = redis.Redis(unix_socket_path=str(self.folder / "r/redis.sock"), decode_responses=True)
            else:
                self.start_redis()
                for part in self._parts:
                    self.start(part)
            if {"web", "serve"} & self.processes.keys():
                self.wait_until_healthy()
            self.github.webhook_url = f"{self.url}/webhook"
            self._exits = self._exits.pop_all()
        return self

    def __exit__(self, *_):
        self._exits.close()

    def start_redis(self):
        self.environment["REDIS_URL"], self.redis_process = self._redis_exit.enter_context(
            local_redis(self.folder / "r")
        )
        self.redis = redis.Redis.from_url(self.environment["REDIS_URL"], decode_responses=True)

    def kill_redis(self):
        self.redis_process.kill()
        self.redis_process.wait()

    def start(self, part, *arguments, name=None, under=(), **settings):
        """`under` is a command that runs it."""
        command = [*under, sys.executable, *shlex.split(PROCFILE[part])[1:], *arguments]
        self.run(name or part, command, **settings)

    def run(self, name, command, **settings):
        environment = os.environ | {key: str(value) for key, value in (self.environment | _variables(settings)).items()}
        with self._log.open("a") as log:
            process = subprocess.Popen(
                command, env=environment, cwd=self.folder, stdout=log, stderr=log, process_group=0
            )
        self.processes[name] = process

    def stop(self, name):
        """Asks it to stop, as a platform does. Returns its status."""
        process = self.processes[name]
        process.terminate()
        status = process.wait(60)
        del self.processes[name]
        return status

    def kill(self, name):
        """All of its Python processes at once, as when its machine fails. Sandboxes are left to end by themselves."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.wait()

    def descendants(self, name="worker"):
        return psutil.Process(self.processes[name].pid).children(recursive=True)

    def wait_until_healthy(self):
        def is_healthy():
            with suppress(requests.ConnectionError):
                return requests.get(f"{self.url}/healthz", timeout=10).ok

        self.wait_for(is_healthy)

    def wait_for(self, condition, seconds=PATIENCE):
        return wait_for(condition, seconds, lambda: self.log_text()[-6000:])

    def jobs(self):
        return [json.loads(text) for text in self.redis.hvals(JOBS)]

    def settle(self, seconds=PATIENCE):
        """Waits until all that has happened so far has been dealt with. After it, silence means silence."""

        def is_idle():
            deliveries = len(self.github.deliveries)
            self.github.flush()
            return all(job["kind"] in _BACKGROUND for job in self.jobs()) and deliveries == len(self.github.deliveries)

        self.wait_for(is_idle, seconds)

    @contextmanager
    def deliveries_held(self, *, lost=False):
        """What happens inside is delivered afterwards, last event first; or never."""
        self.github.flush()
        first, self.github.webhook_url = len(self.github.deliveries), None
        yield
        self.github.webhook_url = f"{self.url}/webhook"
        for delivery in [] if lost else self.github.deliveries[first:][::-1]:
            assert self.github.send(delivery) == 202

    def forget(self, repo):
        """As if Redis had lost all that it knew of this repository."""
        self.redis.delete(*self.redis.keys(f"*:repo:{repo.id}:*"))

    def bring_forward(self, job):
        """Ends the wait of a job that was put off."""
        self.wait_for(lambda: self.redis.hget(STARTS, job) == "0")
        self.redis.zadd(DUE, {job: 0})

    def log_text(self):
        return self._log.read_text()

    def log(self, thread=None):
        lines = [
            json.loads(line)
            for line in self.log_text().splitlines(keepends=True)
            if line[0] == "{" and line[-1] == "\n"
        ]
        place = thread and (thread.repo.id, thread.number)
        return [line for line in lines if not thread or (line.get("repository"), line.get("number")) == place]

    def metrics(self):
        headers = {"Authorization": f"Bearer {QUICK['CRASHBOT_METRICS_TOKEN']}"}
        lines = requests.get(f"{self.url}/metrics", headers=headers, timeout=10).text.splitlines()
        return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in lines if line[0] != "#"}

    def _stop_all(self):
        for process in self.processes.values():
            process.terminate()
        for name, process in list(self.processes.items()):
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            self.kill(name)


def _variables(settings):
    return {f"CRASHBOT_{name.upper()}": value for name, value in settings.items()}
