"""`python -m bot.web`, the receiver: verify, filter, enqueue, 202. It calls nothing but Redis."""

import hmac
import logging
from typing import Any

from flask import Flask, Response, request
from gunicorn.app.base import BaseApplication
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ValidationError

from bot.github.events import Event, is_signed
from bot.service.arrivals import EVENTS, MalformedEventError, job_for
from bot.service.store import StoreOutageError
from config.logs import context
from config.settings import Settings
from tasks.metrics import Metrics
from tasks.processes import run_service
from tasks.redis_store import PREFIX, SERVED, RedisStore, connect
from tasks.unfinished import UnfinishedJobs

log = logging.getLogger("bot.web")

MAX_PAYLOAD_BYTES = 25 * 1024 * 1024  # GitHub's own cap


def create_app(settings: Settings) -> Flask:
    secret = settings.require_webhook_secret()
    client = connect(settings, timeout=2)
    jobs = UnfinishedJobs(client, settings)
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_PAYLOAD_BYTES

    def receive(body: bytes, name: str, delivery: str) -> Response:
        if request.mimetype == "application/x-www-form-urlencoded":
            return _answer(400, "the webhook's content type must be application/json, not a form")
        if not name or not 0 < len(delivery) <= 100:
            return _answer(400, "X-GitHub-Event or X-GitHub-Delivery is missing")
        if name not in EVENTS:
            return _answer(202, "ignored")
        try:
            event = Event.model_validate_json(body)
            job = job_for(name, event, delivery)
        except ValidationError as error:
            problem = error.errors()[0]
            return _answer(400, f"malformed payload: {'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}")
        except MalformedEventError as error:
            return _answer(400, f"malformed payload: {error}")
        if job is None or (event.repository and not settings.admits(event.repository.full_name.partition("/")[0])):
            return _answer(202, "ignored")
        if job.repository and not job.installation:
            job = job.model_copy(update={"installation": int(client.hget(PREFIX + SERVED, job.repository) or 0)})
            if not job.installation:
                return _answer(202, "ignored: the App is not installed there")
        if not jobs.submit_delivery(job):
            return _answer(202, "already received")
        log.info("queued %s %s", name, event.action)
        return _answer(202, "queued")

    @app.post("/webhook")
    def webhook() -> Response:
        body, headers = request.get_data(), request.headers
        if not is_signed(body, headers.get("X-Hub-Signature-256", ""), secret):
            return _answer(401, "the signature does not match GITHUB_WEBHOOK_SECRET")
        delivery = headers.get("X-GitHub-Delivery", "")
        with context(delivery=delivery[:100]):
            return receive(body, headers.get("X-GitHub-Event", ""), delivery)

    @app.get("/healthz")
    def healthz() -> Response:
        client.ping()
        return _answer(200, "ok")

    @app.get("/metrics")
    def metrics() -> Response:
        if not settings.metrics_token:
            return _answer(404, "metrics need CRASHBOT_METRICS_TOKEN")
        expected = f"Bearer {settings.metrics_token.get_secret_value()}"
        if not hmac.compare_digest(request.headers.get("Authorization", "").encode(), expected.encode()):
            return _answer(401, "send CRASHBOT_METRICS_TOKEN as a bearer token")
        return Response(generate_latest(Metrics(RedisStore(client, settings), jobs)), content_type=CONTENT_TYPE_LATEST)

    @app.errorhandler(StoreOutageError)
    def unavailable(error: StoreOutageError) -> Response:
        log.error("%s", error)
        return Response("Redis is unavailable\n", 503, mimetype="text/plain")

    return app


def _answer(status: int, text: str) -> Response:
    if status >= 400:
        log.warning("answered %d: %s", status, text)
    return Response(f"{text}\n", status, mimetype="text/plain")


class Server(BaseApplication):  # type: ignore[misc]
    """Unlike the `gunicorn` program, it reads no config file and imports nothing from the current folder."""

    def __init__(self, app: Flask, address: str) -> None:
        self._app, self._address = app, address
        super().__init__()

    def load_config(self) -> None:
        options: dict[str, Any] = {"bind": self._address, "workers": 2, "threads": 8, "graceful_timeout": 10}
        for name, value in (options | {"loglevel": "warning", "control_socket_disable": True}).items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def serve_web(settings: Settings) -> int:
    Server(create_app(settings), f"{settings.bind}:{settings.port}").run()
    return 0


if __name__ == "__main__":
    run_service(serve_web)
