"""The receiver, on a real Redis."""

import json
import signal
from pathlib import Path

import psutil
import pytest

from bot.github.events import sign
from bot.service.store import SERVED
from bot.web import MAX_PAYLOAD_BYTES, create_app
from config.errors import ConfigError
from config.settings import Settings
from tasks.local_redis import local_redis
from tasks.redis_store import PREFIX, connect
from tasks.unfinished import JOBS

SECRET = "a secret of the test"
OPENED = {
    "action": "opened",
    "installation": {"id": 5},
    "repository": {"id": 7, "full_name": "Acme/tally"},
    "issue": {"number": 3, "user": None, "body": None},
    "sender": {"login": "reporter", "type": "User"},
}
COMMENTED = OPENED | {"action": "created", "comment": {"id": 9, "body": "/repro", "user": OPENED["sender"]}}
EDITED = COMMENTED | {"action": "edited", "changes": {"body": {"from": ""}}}
BOT = {"login": "crashbot[bot]", "type": "Bot"}


@pytest.fixture(scope="module")
def redis_server(tmp_path_factory):
    with local_redis(tmp_path_factory.mktemp("r") / "data") as running:
        yield running


class Receiver:
    def __init__(self, url, **settings):
        settings = Settings(GITHUB_WEBHOOK_SECRET=SECRET, REDIS_URL=url, **settings)
        self.client, self.redis = create_app(settings).test_client(), connect(settings)

    def post(self, payload, event="issues", delivery="d-1", content_type="application/json", **headers):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        headers = {
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": delivery,
            "X-Hub-Signature-256": sign(body, SECRET),
        } | headers
        return self.client.post("/webhook", data=body, headers=headers, content_type=content_type)

    def jobs(self):
        return [json.loads(text) for text in self.redis.hvals(JOBS)]


@pytest.fixture
def receiver(redis_server):
    made = Receiver(redis_server[0], owners="other, acme", metrics_token="let me see")
    made.redis.flushall()
    return made


def test_an_event_becomes_one_job_however_often_it_is_delivered(receiver):
    assert [receiver.post(OPENED).status_code for _ in range(2)] == [202, 202]
    (job,) = receiver.jobs()
    assert (job["kind"], job["installation"], job["repository"], job["number"], job["delivery"]) == (
        "look",
        5,
        7,
        3,
        "d-1",
    )
    assert receiver.redis.llen("crashbot.quick") == 1


@pytest.mark.parametrize(
    "signature", ["", "sha256=00", "sha256=é", sign(b"other", SECRET), sign(json.dumps(OPENED).encode(), "x")]
)
def test_a_bad_signature_gets_401(receiver, signature):
    assert receiver.post(OPENED, **{"X-Hub-Signature-256": signature}).status_code == 401
    assert not receiver.jobs()


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"{", "JSON"),
        (b"\xff\xfe", "JSON"),
        (b"[" * 100_000, "JSON"),
        ([], "object"),
        ({}, "no repository"),
        (OPENED | {"issue": None}, "no issue"),
        (OPENED | {"issue": {"number": "three"}}, "issue.number"),
    ],
    ids=range(7),
)
def test_a_malformed_payload_gets_400_and_its_cause(receiver, payload, cause):
    response = receiver.post(payload)
    assert response.status_code == 400 and cause in response.text


def test_it_does_not_start_without_a_secret(redis_server):
    with pytest.raises(ConfigError, match="GITHUB_WEBHOOK_SECRET"):
        create_app(Settings(REDIS_URL=redis_server[0]))


@pytest.mark.parametrize("delivery", ["", "d" * 101], ids=["none", "long"])
def test_a_delivery_needs_an_id(receiver, delivery):
    assert receiver.post(OPENED, delivery=delivery).status_code == 400


def test_a_form_and_an_oversized_body_are_refused(receiver):
    assert "application/json" in receiver.post(b"payload=%7B%7D", content_type="application/x-www-form-urlencoded").text
    assert receiver.post(b" " * (MAX_PAYLOAD_BYTES + 1)).status_code == 413


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("ping", {"zen": "Keep it simple."}),
        ("star", OPENED),
        ("issues", OPENED | {"action": "assigned"}),
        ("issues", OPENED | {"repository": {"id": 7, "full_name": "outsider/tally"}}),
        ("issues", OPENED | {"installation": None}),
        ("issue_comment", COMMENTED | {"sender": BOT}),
        ("issue_comment", EDITED | {"comment": {"id": 9, "body": "/repro", "user": BOT}}),
        ("push", OPENED | {"ref": "refs/heads/topic"}),
        ("push", OPENED | {"ref": "refs/heads/main", "commits": [{"modified": ["README"]}]}),
    ],
)
def test_what_is_not_ours_is_accepted_and_dropped(receiver, event, payload):
    assert receiver.post(payload, event).status_code == 202
    assert not receiver.jobs()


def test_an_event_without_an_installation_takes_its_repositorys(receiver):
    receiver.redis.hset(PREFIX + SERVED, "7", "55")
    receiver.post(OPENED | {"installation": None})
    assert [job["installation"] for job in receiver.jobs()] == [55]


def test_without_redis_it_answers_503_and_takes_the_redelivery(receiver, redis_server, tmp_path):
    absent = Receiver(f"unix://{tmp_path}/none.sock")
    assert (
        absent.post(OPENED).status_code
        == absent.client.get("/healthz").status_code
        == absent.client.get("/livez").status_code
        == 503
    )

    redis_server[1].send_signal(signal.SIGSTOP)
    try:
        assert receiver.post(OPENED).status_code == 503
    finally:
        redis_server[1].send_signal(signal.SIGCONT)
    assert receiver.post(OPENED).status_code == 202 and len(receiver.jobs()) == 1


def test_metrics_are_closed_to_the_public(receiver, redis_server):
    receiver.post(OPENED)
    assert receiver.client.get("/metrics").status_code == 401
    assert Receiver(redis_server[0]).client.get("/metrics").status_code == 404
    shown = receiver.client.get("/metrics", headers={"Authorization": "Bearer let me see"}).text
    assert 'crashbot_queue_depth{queue="quick"} 1.0' in shown


def test_our_own_redis_is_closed_to_the_network_and_to_other_users(redis_server):
    socket = Path(redis_server[0].removeprefix("unix://"))
    assert not psutil.Process(redis_server[1].pid).net_connections("inet")
    assert [path.stat().st_mode & 0o077 for path in (socket, socket.parent)] == [0, 0]
