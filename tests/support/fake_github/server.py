"""The fake's HTTP server: who is asking, injected faults, the log of calls, and webhook deliveries."""

import base64
import itertools
import json
import logging
import random
import re
import secrets
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import jwt
import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, g, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from bot.github.events import sign
from tests.support.fake_github import shapes
from tests.support.fake_github.rest import fail, routes
from tests.support.fake_github.world import Installation, Repository


@dataclass
class Fault:
    """Answers the next `times` requests whose "VERB /path" matches."""

    pattern: str
    status: int | None = 502
    times: float = 1
    headers: dict = field(default_factory=dict)
    message: str = "Server Error"
    errors: tuple = ()  # the messages of a 422's single errors
    carried_out: bool = False  # the request takes effect before its reply goes wrong
    hold: threading.Event | None = None  # the reply waits for this
    hits: int = 0
    is_waiting: bool = False


@dataclass(frozen=True)
class Call:
    verb: str
    path: str
    status: int
    time: float
    installation: int | None


@dataclass(frozen=True)
class Caller:
    login: str | None = None
    installation: Installation | None = None
    only: tuple = ()  # the repository ids that the token is narrowed to
    permissions: dict | None = None  # those that it is narrowed to
    is_app: bool = False


class FakeGitHub:
    slug, login, app_id = "crashbot", "crashbot[bot]", 4242

    def __init__(self, host="127.0.0.1", port=0, *, url=None, web_url=None, private_key=None, webhook_secret=None):
        key = (
            serialization.load_pem_private_key(private_key.encode(), None)
            if private_key
            else rsa.generate_private_key(65537, 2048)
        )
        formats = (
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        self.private_key, self._public_key = key.private_bytes(*formats).decode(), key.public_key()
        self.webhook_secret = webhook_secret or secrets.token_hex(16)
        self.webhook_url = None  # while None, deliveries are only listed
        self.repositories, self.installations, self.tokens = {}, {}, {}
        self.faults, self.calls, self.deliveries = [], [], []
        self.remaining = 5000
        self.deepest_item = 9900  # that a list gives out by the number of its page
        self.takes_anonymous_clones = True
        self.graphql_error = None  # the type of the error with which every query is answered
        self.client_id, self.client_secret = "Iv1.0", secrets.token_hex(16)
        self.signed_in, self.codes = None, {}  # who uses the browser; code -> login
        self.on_reply = lambda endpoint, data: None
        self._ids = itertools.count(random.SystemRandom().randrange(10**6, 10**9))  # fakes may share a build cache
        self._lock, self._courier = threading.Lock(), ThreadPoolExecutor(1)

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.app = Flask(__name__)
        self.app.register_blueprint(routes)
        self.app.before_request(self._before)
        self.app.after_request(self._after)
        self.app.errorhandler(HTTPException)(lambda error: error.response or (jsonify(message=error.name), error.code))
        self._server = make_server(host, port, self.app, threaded=True)
        self.url = url or f"http://{host}:{self._server.port}"
        self.web_url = web_url or self.url

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._courier.shutdown(cancel_futures=True)

    @property
    def settings(self):
        """What a service needs in its environment to be this fake's App."""
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_APP_ID": str(self.app_id),
            "GITHUB_PRIVATE_KEY": self.private_key,
            "GITHUB_WEBHOOK_SECRET": self.webhook_secret,
            "GITHUB_CLIENT_ID": self.client_id,
            "GITHUB_CLIENT_SECRET": self.client_secret,
        }

    def new_id(self):
        return next(self._ids)

    def add_repository(self, name, path, *, private=False):
        """Each owner has an installation. `announce_installation` tells the App of it."""
        owner = name.split("/")[0]
        installation = self.installations.setdefault(owner, Installation(self, owner))
        repo = Repository(self, name, str(path), installation, private)
        self.repositories[repo.id] = repo
        return repo

    def announce_installation(self, installation, action="created"):
        if action == "deleted":
            del self.installations[installation.owner]
        sender = shapes.user(self, installation.owner)
        self.deliver(
            "installation",
            {"action": action, "installation": shapes.installation(self, installation), "sender": sender},
        )

    def issue_token(self, login, installation=None, only=(), permissions=None):
        """A person's token, a workflow's (`github-actions[bot]`), or an installation's."""
        token = f"ghs_{secrets.token_hex(20)}"
        self.tokens[token] = Caller(login, installation, tuple(only), permissions)
        return token

    def add_fault(self, *arguments, **options):
        self.faults.append(Fault(*arguments, **options))
        return self.faults[-1]

    @contextmanager
    def holding(self, pattern):
        """The next such request is carried out, but not answered until the block ends. Yields a test for its arrival."""
        fault = self.add_fault(pattern, status=None, hold=threading.Event())
        try:
            yield lambda: fault.is_waiting
        finally:
            fault.hold.set()

    def deliver(self, name, payload):
        delivery = (name, json.dumps(payload).encode(), str(uuid.uuid4()))
        self.deliveries.append(delivery)
        if self.webhook_url:
            self._courier.submit(self.send, delivery, self.webhook_url)
        return delivery

    def send(self, delivery, url=None):
        """The receiver's status, or None. Like GitHub, it never tries again by itself."""
        name, body, guid = delivery
        headers = {"X-GitHub-Event": name, "X-GitHub-Delivery": guid, "Content-Type": "application/json"}
        headers["X-Hub-Signature-256"] = sign(body, self.webhook_secret)
        try:
            return requests.post(url or self.webhook_url, body, headers=headers, timeout=10).status_code
        except requests.RequestException:
            return None

    def flush(self):
        """Waits until all deliveries so far have been answered."""
        self._courier.submit(lambda: None).result()

    def _before(self):
        g.github, g.caller, g.fault = self, Caller(), None
        g.caller = self._caller(*request.headers.get("Authorization", " ").split(" ", 1))
        with self._lock:
            live = (fault for fault in self.faults if fault.hits < fault.times)
            g.fault = next(
                (fault for fault in live if re.search(fault.pattern, f"{request.method} {request.path}")), None
            )
            if g.fault:
                g.fault.hits += 1
        if g.fault and g.fault.status and not g.fault.carried_out:
            return ""
        return None

    def _caller(self, scheme, token):
        if not scheme:
            return Caller()
        if scheme == "Basic":
            token = base64.b64decode(token).decode().partition(":")[2]
        caller = self.tokens.get(token)
        if caller and caller.installation in (None, *self.installations.values()):
            return caller
        try:
            claims = jwt.decode(
                token, self._public_key, ["RS256"], issuer=str(self.app_id), options={"require": ["exp", "iat"]}
            )
        except jwt.PyJWTError:
            fail(401, "Bad credentials")
        if claims["exp"] > time.time() + 600:
            fail(401, "'Expiration time' claim ('exp') is too far in the future")
        return Caller(is_app=True)

    def _after(self, response):
        fault = g.fault
        if fault and fault.hold:
            fault.is_waiting = True
            fault.hold.wait(120)
        if fault and fault.status:
            response = jsonify(message=fault.message, errors=[{"message": text} for text in fault.errors])
            response.status_code = fault.status
        elif response.is_json and response.status_code < 300:
            self.on_reply(request.endpoint.rpartition(".")[2], response.json)
            if request.method == "GET":
                response.add_etag()
                response.make_conditional(request)
        response.headers.update({"X-RateLimit-Remaining": self.remaining} | (fault.headers if fault else {}))
        installation = g.caller.installation and g.caller.installation.id
        self.calls.append(Call(request.method, request.path, response.status_code, time.time(), installation))
        return response
