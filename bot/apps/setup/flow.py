"""Creates the GitHub App: a page on this machine sends the browser to GitHub, which sends it back with a code."""

import hmac
import ipaddress
import json
import logging
import os
import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from time import monotonic
from urllib.parse import urlsplit

from flask import Flask, render_template_string, request
from werkzeug.serving import make_server

from bot.apps.setup.env_file import extending
from bot.github.errors import GitHubError, OutageError
from bot.github.manifest import NewApp, creation_page, manifest, redeem
from config.errors import CrashbotError, InputError
from config.settings import Settings

PATIENCE_SECONDS = 3600  # as long as GitHub allows for the whole flow
POLL_SECONDS = 0.1
IDLE_SECONDS = 3  # for a connection on which the browser says nothing

_PAGE = """<!doctype html>
<meta charset="utf-8"><meta name="referrer" content="no-referrer"><title>Set up Crashbot</title>
<body style="font: 1.1rem/1.5 system-ui; max-width: 36rem; margin: 4rem auto">
<h1>Set up Crashbot</h1>
<p>{{ text }}</p>
{% if manifest %}<form method="post" action="{{ link }}">
<input type="hidden" name="manifest" value="{{ manifest }}"><button>Go on to GitHub</button></form>
{% elif link %}<p><a href="{{ link }}">Install it on your repositories</a></p>{% endif %}
"""


@dataclass(frozen=True)
class AppRequest:
    """The App that is to be created."""

    webhook_url: str
    api_url: str
    name: str
    organisation: str | None
    public: bool


def webhook_url(address: str) -> str:
    """Make the webhook's URL from the receiver's public address, and refuse one that GitHub can't reach."""
    address = address.strip().rstrip("/")
    try:
        parts = urlsplit(address)
        host = parts.hostname
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or any((parts.query, parts.fragment)):
        raise InputError(f"--url is `{address}`; it must be like https://crashbot.example.org")
    try:
        is_local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = host.rpartition(".")[2] == "localhost"
    if is_local:
        raise InputError(f"GitHub can't send webhooks to {host}; --url must be an address that it can reach")
    return f"{address.removesuffix('/webhook')}/webhook"


def create_app(wanted: AppRequest, settings: Settings, file: Path, port: int, show: Callable[[str], None]) -> NewApp:
    """Create the App and add its settings to `file`. `show` gets the address to open in a browser."""
    if settings.names_an_app:
        raise InputError(
            f"an App is already set, in {file} or the environment; for another, remove GITHUB_APP_ID, "
            "GITHUB_PRIVATE_KEY, GITHUB_PRIVATE_KEY_FILE and GITHUB_WEBHOOK_SECRET, or start in an empty folder"
        )
    created: list[NewApp] = []
    with extending(file) as extend, _listening(port) as listener:

        def keep(app: NewApp) -> None:
            """Save the App's secrets."""
            # Anyone who installs a public App can have builds run here, so they are admitted by name.
            owners = {} if settings.owners else {"CRASHBOT_OWNERS": app.owner}
            secret = {"GITHUB_WEBHOOK_SECRET": app.webhook_secret or "", "GITHUB_PRIVATE_KEY": app.pem}
            sign_in = {"GITHUB_CLIENT_ID": app.client_id, "GITHUB_CLIENT_SECRET": app.client_secret}
            extend({"GITHUB_API_URL": wanted.api_url, "GITHUB_APP_ID": str(app.id), **secret, **sign_in, **owners})
            created.append(app)

        state, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        pages = _pages(wanted, f"http://127.0.0.1:{port}", state, keep)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)  # its lines would show the code
        # Threads, since a browser opens connections on which it says nothing; closing waits for their answers.
        server = make_server("127.0.0.1", port, pages, threaded=True, fd=listener.fileno())
        server.timeout, deadline = POLL_SECONDS, monotonic() + PATIENCE_SECONDS
        server.daemon_threads = False  # type: ignore[attr-defined]
        server.RequestHandlerClass.timeout = IDLE_SECONDS  # type: ignore[attr-defined]
        with server:
            show(f"http://127.0.0.1:{port}/?state={state}")
            while not created and monotonic() < deadline:
                server.handle_request()
    if not created:
        raise CrashbotError("no App was created within an hour")
    return created[0]


def _pages(wanted: AppRequest, address: str, state: str, keep: Callable[[NewApp], None]) -> Flask:
    pages = Flask(__name__)

    @pages.before_request
    def check_state() -> tuple[str, int] | None:
        """Reject a request whose state is not ours; otherwise any web page could send the browser here."""
        if hmac.compare_digest(request.args.get("state", "").encode(), state.encode()):
            return None
        return render_template_string(
            _PAGE, text="Open the address that `crashbot setup` printed."
        ), HTTPStatus.FORBIDDEN

    @pages.get("/")
    def start() -> str:
        """Show the form that takes the manifest to GitHub."""
        return render_template_string(
            _PAGE,
            text=f"GitHub will ask you to confirm the App's name. Its webhooks will go to {wanted.webhook_url}.",
            link=f"{creation_page(wanted.api_url, wanted.organisation)}?state={state}",
            manifest=json.dumps(manifest(wanted.name, wanted.webhook_url, f"{address}/created", public=wanted.public)),
        )

    @pages.get("/created")
    def finish() -> tuple[str, int]:
        """Take the browser back from GitHub, and fetch the App's secrets."""
        try:
            app = redeem(wanted.api_url, request.args["code"])
        except (GitHubError, OutageError) as error:
            text = f"GitHub did not hand over the App ({error}). Reload this page to try again."
            return render_template_string(_PAGE, text=text), HTTPStatus.BAD_GATEWAY
        keep(app)
        text = "The App exists, and its settings are saved. The terminal has the next steps."
        return render_template_string(_PAGE, text=text, link=f"{app.html_url}/installations/new"), HTTPStatus.OK

    return pages


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"can't listen on port {port}: {os.strerror(error.errno or 0)}; give --port") from None
