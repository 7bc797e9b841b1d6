"""The receiver under a burst, beside a bare Flask route that pushes to Redis; and GitHub API calls per issue."""

import http.client
import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from uuid import uuid4

import redis
import requests
from flask import Flask, request

from bot.dashboard.views import MAX_ISSUES
from bot.github.events import sign
from bot.github.model import Repository
from bot.pages.summary import Summary
from bot.service.repository.storage import RepositoryStorage
from bot.service.repository.summaries import Summaries
from bot.web import Server
from config.settings import Settings
from tasks.redis_store import RedisStore, connect
from tests.support.fake_github import shapes
from tests.support.hosting import TITLE, host_tally, report_text
from tests.support.service import Service, findings_of, free_port, wait_for

DELIVERIES = 5000
SENDERS = 16
PAIRS = 2000
ISSUES = 10
VISITORS = 8
VISIT_PAUSE_SECONDS = 0.1
QUIET_SECONDS = 600


def serve_bare(redis_url: str, port: int) -> None:
    """Serve a route that only pushes the body to Redis."""
    app, client = Flask(__name__), redis.Redis.from_url(redis_url)

    @app.post("/webhook")
    def webhook() -> tuple[str, int]:
        """Push the body."""
        client.lpush("bare", request.get_data())
        return "queued", 202

    Server(app, f"127.0.0.1:{port}").run()


class Sender:
    """Sends one payload again and again, over one connection."""

    def __init__(self, port: int, body: bytes, secret: str) -> None:
        self._connection, self._body = http.client.HTTPConnection("127.0.0.1", port), body
        self._headers = {
            "X-GitHub-Event": "issues",
            "X-Hub-Signature-256": sign(body, secret),
            "Content-Type": "application/json",
        }

    def send(self) -> float:
        """Send it, and return the seconds until the 202."""
        began = time.perf_counter()
        self._connection.request("POST", "/webhook", self._body, self._headers | {"X-GitHub-Delivery": uuid4().hex})
        response = self._connection.getresponse()
        response.read()
        if response.status != 202:
            raise AssertionError(f"the receiver answered {response.status}")
        return time.perf_counter() - began


def measure_receiver(folder: Path) -> None:
    """Print the rate of a burst, and the latency beside the bare route."""
    with Service(folder, parts=("web",)) as service:
        with service.deliveries_held(lost=True):
            host_tally(service.github, folder / "git").report()
        body, secret = service.github.deliveries[-1][1], service.github.webhook_secret
        port, bare_port = int(service.environment["PORT"]), free_port()

        def burst(count: int) -> list[float]:
            sender = Sender(port, body, secret)
            return [sender.send() for _ in range(count)]

        began = time.perf_counter()
        with ThreadPoolExecutor(SENDERS) as pool:
            shares = [len(range(first, DELIVERIES, SENDERS)) for first in range(SENDERS)]
            times = [seconds for share in pool.map(burst, shares) for seconds in share]
        rate, queued = DELIVERIES / (time.perf_counter() - began), service.redis.llen("crashbot.quick")
        lost = DELIVERIES - min(queued, len({job["delivery"] for job in service.jobs()}))
        print(f"burst: {DELIVERIES} deliveries of {len(body)} bytes from {SENDERS} senders, {lost} lost")
        print(f"  {rate:.0f} a second, 99% answered within {quantiles(times, n=100)[-1] * 1000:.0f} ms")

        bare = multiprocessing.get_context("spawn").Process(
            target=serve_bare, args=(service.environment["REDIS_URL"], bare_port)
        )
        bare.start()
        try:
            wait_for(lambda: _answers(Sender(bare_port, body, secret)))
            senders = Sender(port, body, secret), Sender(bare_port, body, secret)
            ours, theirs = map(median, zip(*([sender.send() for sender in senders] for _ in range(PAIRS)), strict=True))
        finally:
            bare.terminate()
            bare.join()
        print(f"median latency: receiver {ours * 1000:.2f} ms, bare route {theirs * 1000:.2f} ms")
        print(f"  ratio {ours / theirs:.2f}")


def _answers(sender: Sender) -> bool:
    try:
        return bool(sender.send())
    except ConnectionError:
        return False


def measure_beside_dashboard(folder: Path) -> None:
    """Compare the webhook's latency with and without visitors who keep reloading the largest page."""
    with Service(folder, parts=("web",), dashboard_url="http://127.0.0.1") as service:
        with service.deliveries_held(lost=True):
            repo = host_tally(service.github, folder / "git").report().repo
        settings = Settings(REDIS_URL=service.environment["REDIS_URL"])
        storage = RepositoryStorage(RedisStore(connect(settings), settings), repo.id, settings)
        storage.keep_repository(Repository.model_validate(shapes.repository(repo)), QUIET_SECONDS)
        for number in range(MAX_ISSUES):
            Summaries(storage).put(
                number, Summary(name=f"#{number}", title=TITLE, group="CRASHES", headline="**A** `b`")
            )
        sender = Sender(
            int(service.environment["PORT"]), service.github.deliveries[-1][1], service.github.webhook_secret
        )
        alone, done = [sender.send() for _ in range(PAIRS)], threading.Event()

        def visit() -> int:
            pages = 0
            while not done.wait(VISIT_PAUSE_SECONDS):
                pages += requests.get(f"{service.url}/dashboard/{repo.id}", timeout=60).ok
            return pages

        with ThreadPoolExecutor(VISITORS) as pool:
            visitors = [pool.submit(visit) for _ in range(VISITORS)]
            beside = [sender.send() for _ in range(PAIRS)]
            done.set()
        pages = sum(visitor.result() for visitor in visitors)
        print(f"beside {VISITORS} visitors, who got {pages} pages of {MAX_ISSUES} issues:")
        print(f"  the webhook's median latency is {median(beside) / median(alone):.2f} times that without them")


def measure_api_calls(folder: Path) -> None:
    """Print how many requests to GitHub an issue takes."""
    with Service(folder) as service:
        project = host_tally(service.github, folder / "git")
        service.github.announce_installation(project.repo.installation)
        service.settle()

        def calls_for(body: str, *, is_remembered: bool) -> int:
            if not is_remembered:
                for key in service.redis.keys("*:memo:*"):
                    if service.redis.ttl(key) <= QUIET_SECONDS:
                        service.redis.delete(key)
            before = len(project.calls())
            issue = project.repo.open_issue(TITLE, body)
            service.settle()
            if not findings_of(issue):
                raise AssertionError("the issue got no comment")
            return len(project.calls()) - before

        def distinct() -> str:
            return report_text(project.tally.reported, lines="1\n").replace("parse_weight", f"parse_{uuid4().hex[:8]}")

        same = report_text(project.tally.reported)
        print("GitHub API calls for an issue, from its opening to its comment and labels:")
        print(f"  the repository's first, with creating labels: {calls_for(same, is_remembered=False)}")
        calls_for(distinct(), is_remembered=True)
        for name, body in (("a new crash", distinct), ("a duplicate", lambda: same)):
            busy, quiet = (mean(calls_for(body(), is_remembered=memo) for _ in range(ISSUES)) for memo in (True, False))
            print(f"  {name}: {busy:.1f} in a busy repository, {quiet:.1f} after ten quiet minutes")


def main() -> None:
    """Run each measurement in a folder of its own."""
    for measure in (measure_receiver, measure_beside_dashboard, measure_api_calls):
        with TemporaryDirectory() as folder:
            measure(Path(folder))


if __name__ == "__main__":
    main()
