"""`crashbot setup`, with the test as the browser."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import requests
from bs4 import BeautifulSoup
from githubkit_schemas.v2022_11_28 import models
from pydantic import TypeAdapter

from bot.apps.cli.setup import setup
from bot.apps.doctor.github import check_app
from bot.apps.setup.flow import webhook_url
from bot.github.manifest import EVENTS, creation_page, manifest, redeem
from bot.service.routing import EVENTS as HANDLED
from config.errors import InputError
from config.settings import Settings, load_settings

pytestmark = pytest.mark.usefixtures("in_empty_folder")
PUBLIC = "https://crashbot.example.org"


@contextmanager
def setting_up(server, *options):
    command = [Path(sys.executable).with_name("crashbot"), "setup", "--url", PUBLIC, "--port", "0"]
    command += ["--api-url", server.github.url, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, umask=0) as process:
        try:
            yield process, process.stdout.readline().split()[1]
        finally:
            process.kill()


def confirm_on_github(start):
    """Where GitHub sends the browser afterwards."""
    form = BeautifulSoup(requests.get(start, timeout=30).text, "html.parser").form
    fields = {form.input["name"]: form.input["value"]}
    return requests.post(form["action"], fields, allow_redirects=False, timeout=30).headers["Location"]


def test_it_creates_an_organisations_app_and_writes_settings_that_work(server):
    file, github = Path(".env"), server.github
    file.write_bytes("\ufeff# café\r\nPORT=9001\r\nGITHUB_APP_ID=".encode())
    file.chmod(0o644)
    with setting_up(server, "--org", "Acme", "--name", 'Acme "crash" <bot>') as (process, start):
        back = confirm_on_github(start)
        assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}

        address, _, state = back.partition("&state=")
        for wrong in (start.partition("?")[0], address, f"{address}&state={state[:-1]}", f"{address}&state=é"):
            refused = requests.get(wrong, timeout=30)
            assert refused.status_code == 403 and state not in refused.text
        assert not any("conversions" in call.path for call in github.calls)

        github.add_fault("POST /app-manifests", 502)
        assert "Reload this page" in requests.get(back, timeout=30).text
        page = requests.get(back, timeout=30).text
        output = process.communicate(timeout=30)[0]
    assert process.returncode == 0 and "/installations/new" in page and "/installations/new" in output
    for secret in (github.webhook_secret, github.private_key.splitlines()[2]):
        assert secret not in page + output
    assert "code=" not in output

    sent = server.manifest
    assert (server.owner, sent["name"], sent["public"]) == ("Acme", 'Acme "crash" <bot>', False)
    assert sent["hook_attributes"]["url"] == f"{PUBLIC}/webhook"
    assert sent["default_permissions"] == {
        "issues": "write",
        "pull_requests": "write",
        "contents": "read",
        "metadata": "read",
        "checks": "write",
    }
    assert list(Path().iterdir()) == [file] and file.stat().st_mode & 0o777 == 0o600
    assert "café" in file.read_text()
    settings = load_settings()
    assert (settings.port, settings.owners) == (9001, ("acme",))
    assert settings.require_webhook_secret() == github.webhook_secret
    assert (settings.client_id, settings.client_secret.get_secret_value()) == (github.client_id, github.client_secret)
    assert sent["callback_urls"] == [f"{PUBLIC}/dashboard/callback"]
    assert not [check for check in check_app(settings) if check.status == "failed"]

    with pytest.raises(InputError, match="an App is already set"):
        setup(PUBLIC, port=0)


def test_the_fakes_replies_follow_githubs_description(server):
    described = {
        "convert": models.AppManifestsCodeConversionsPostResponse201,
        "get_hook": models.WebhookConfig,
        "list_deliveries": list[models.HookDeliveryItem],
    }
    github, replies = server.github, {}
    github.on_reply, server.answers = replies.__setitem__, [("ping", 0)]
    form = {"manifest": json.dumps(manifest("name", f"{PUBLIC}/webhook", "/created", public=False))}
    back = requests.post(f"{creation_page(github.url, None)}?state=s", form, allow_redirects=False, timeout=30)
    redeem(github.url, re.search(r"code=(\w+)", back.headers["Location"])[1])
    list(check_app(Settings(**github.settings)))
    for route, model in described.items():
        TypeAdapter(model).validate_python(replies[route])


def test_the_app_gets_the_events_that_the_receiver_handles():
    assert {*EVENTS, "installation", "installation_repositories"} == HANDLED


@pytest.mark.parametrize(
    ("api", "organisation", "page"),
    [
        ("https://api.github.com", None, "https://github.com/settings/apps/new"),
        ("https://api.acme.ghe.com", "acme", "https://acme.ghe.com/organizations/acme/settings/apps/new"),
        ("https://api.example.org:8443/api/v3", None, "https://api.example.org:8443/settings/apps/new"),
    ],
)
def test_the_page_follows_from_the_apis_address(api, organisation, page):
    assert creation_page(api, organisation) == page


@pytest.mark.parametrize("typed", [PUBLIC, f" {PUBLIC}/ ", f"{PUBLIC}/webhook/"])
def test_the_address_may_be_typed_in_any_form(typed):
    assert webhook_url(typed) == f"{PUBLIC}/webhook"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": "crashbot.example.org"}, "must be like https://"),
        ({"url": "https://[oops"}, "must be like https://"),
        ({"url": "http://localhost:8000"}, "can't send webhooks to localhost"),
        ({"url": "http://[::1]"}, "can't send webhooks"),
        ({"api_url": "https://github.example.org"}, "HOST/api/v3"),
        ({"org": "acme/tally"}, "organisation's name"),
        ({"name": "x" * 35}, "at most 34"),
    ],
)
def test_a_wrong_option_is_named_before_anything_is_made(options, message):
    with pytest.raises(InputError, match=message):
        setup(**{"url": PUBLIC, "port": 0} | options)
    assert not list(Path().iterdir())


def test_a_port_in_use_is_named(server):
    with pytest.raises(InputError, match="in use; give --port"):
        setup(PUBLIC, port=int(server.github.web_url.rpartition(":")[2]))
    assert not list(Path().iterdir())
