"""`python -m bot.web`, the receiver: verify, filter, enqueue, 202. It calls nothing but Redis."""

import hmac
import logging
from http import HTTPStatus
from typing import Any

from flask import Flask, Response, request
from gunicorn.app.base import BaseApplication
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ValidationError

from bot.dashboard.views import add_dashboard
from bot.github.events import Event, is_signed
from bot.service.job import Job
from bot.service.routing import EVENTS, MalformedEventError, job_for
from bot.service.store import SERVED, StoreOutageError
from config.logs import context
from config.settings import Settings
from tasks.metrics import Metrics
from tasks.processes import run_service
from tasks.redis_store import RedisStore, connect
from tasks.unfinished import UnfinishedJobs

log = logging.getLogger("bot.web")

MAX_PAYLOAD_BYTES = 25 * 1024 * 1024  # GitHub's own cap
MAX_DELIVERY_ID_CHARACTERS = 100
REDIS_TIMEOUT_SECONDS = 2  # GitHub waits only ten for our answer

_SERVER_OPTIONS: dict[str, Any] = {
    "workers": 2,
    "threads": 8,
    "graceful_timeout": 10,
    "loglevel": "warning",
    "control_socket_disable": True,
}


def create_app(settings: Settings) -> Flask:
    """Make the receiver's app, with the dashboard if that is on."""
    receiver = _Receiver(settings)
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_PAYLOAD_BYTES
    app.post("/webhook")(receiver.webhook)
    app.get("/livez")(receiver.livez)
    app.get("/healthz")(receiver.healthz)
    app.get("/metrics")(receiver.metrics)
    app.register_error_handler(StoreOutageError, _without_redis)
    if settings.dashboard_url:
        add_dashboard(app, settings, receiver.store, receiver.jobs)
    return app


class _Receiver:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._secret = settings.require_webhook_secret()
        self._redis = connect(settings, timeout=REDIS_TIMEOUT_SECONDS)
        self.store = RedisStore(self._redis, settings)
        self.jobs = UnfinishedJobs(self._redis, settings)

    def webhook(self) -> Response:
        """Take one delivery from GitHub."""
        body, headers = request.get_data(), request.headers
        if not is_signed(body, headers.get("X-Hub-Signature-256", ""), self._secret):
            return _answer(HTTPStatus.UNAUTHORIZED, "the signature does not match GITHUB_WEBHOOK_SECRET")
        delivery = headers.get("X-GitHub-Delivery", "")
        with context(delivery=delivery[:MAX_DELIVERY_ID_CHARACTERS]):
            return self._receive(body, headers.get("X-GitHub-Event", ""), delivery)

    def livez(self) -> Response:
        """Tell a load balancer whether this receiver can take webhooks."""
        self._redis.ping()
        return _answer(HTTPStatus.OK, "ok")

    def healthz(self) -> Response:
        """Tell a monitor whether the service needs its operator. The reasons are not for the public."""
        stuck = list(self.jobs.stuck().values())
        if not stuck:
            return _answer(HTTPStatus.OK, "ok")
        if any(job.needs_operator for job in stuck):
            return _answer(HTTPStatus.SERVICE_UNAVAILABLE, f"stuck jobs: {len(stuck)}; the workers' log says why")
        return _answer(HTTPStatus.OK, f"ok; jobs that wait for a fault to pass: {len(stuck)}")

    def metrics(self) -> Response:
        """Report the whole service to Prometheus."""
        token = self._settings.metrics_token
        if not token:
            return _answer(HTTPStatus.NOT_FOUND, "metrics need CRASHBOT_METRICS_TOKEN")
        expected = f"Bearer {token.get_secret_value()}"
        if not hmac.compare_digest(request.headers.get("Authorization", "").encode(), expected.encode()):
            return _answer(HTTPStatus.UNAUTHORIZED, "send CRASHBOT_METRICS_TOKEN as a bearer token")
        return Response(generate_latest(Metrics(self.store, self.jobs)), content_type=CONTENT_TYPE_LATEST)

    def _receive(self, body: bytes, name: str, delivery: str) -> Response:
        if request.mimetype == "application/x-www-form-urlencoded":
            return _answer(HTTPStatus.BAD_REQUEST, "the webhook's content type must be application/json, not a form")
        if not name or not 0 < len(delivery) <= MAX_DELIVERY_ID_CHARACTERS:
            return _answer(HTTPStatus.BAD_REQUEST, "X-GitHub-Event or X-GitHub-Delivery is missing")
        if name not in EVENTS:
            return _answer(HTTPStatus.ACCEPTED, "ignored")
        try:
            event = Event.model_validate_json(body)
            job = job_for(name, event, delivery)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "body"
            return _answer(HTTPStatus.BAD_REQUEST, f"malformed payload: {where}: {problem['msg']}")
        except MalformedEventError as error:
            return _answer(HTTPStatus.BAD_REQUEST, f"malformed payload: {error}")
        is_admitted = event.repository is None or self._settings.admits(event.repository.full_name.partition("/")[0])
        if job is None or not is_admitted:
            return _answer(HTTPStatus.ACCEPTED, "ignored")
        return self._enqueue(job, f"{name} {event.action}")

    def _enqueue(self, job: Job, description: str) -> Response:
        if job.repository and not job.installation:
            installation = self.store.get(SERVED, str(job.repository))
            if installation is None:
                return _answer(HTTPStatus.ACCEPTED, "ignored: the App is not installed there")
            job = job.model_copy(update={"installation": int(installation)})
        if not self.jobs.submit_delivery(job):
            return _answer(HTTPStatus.ACCEPTED, "already received")
        log.info("queued %s", description)
        return _answer(HTTPStatus.ACCEPTED, "queued")


def _without_redis(error: StoreOutageError) -> Response:
    log.error("%s", error)
    return Response("Redis is unavailable\n", HTTPStatus.SERVICE_UNAVAILABLE, mimetype="text/plain")


def _answer(status: HTTPStatus, text: str) -> Response:
    if status >= HTTPStatus.BAD_REQUEST:
        log.warning("answered %d: %s", status, text)
    return Response(f"{text}\n", status, mimetype="text/plain")


class Server(BaseApplication):  # type: ignore[misc]
    """Runs an app under gunicorn, but reads no config file and imports nothing from the current folder."""

    def __init__(self, app: Flask, address: str) -> None:
        self._app, self._address = app, address
        super().__init__()

    def load_config(self) -> None:
        """Set the options that this version of gunicorn knows."""
        for name, value in (_SERVER_OPTIONS | {"bind": self._address}).items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Flask:
        """Return the app."""
        return self._app


def serve_web(settings: Settings) -> int:
    """Run the receiver until a signal stops it."""
    Server(create_app(settings), f"{settings.bind}:{settings.port}").run()
    return 0


if __name__ == "__main__":
    run_service(serve_web)
