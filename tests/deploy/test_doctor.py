"""`crashbot doctor`: each check passes on a sound set-up, and fails with a cure on one that is broken that way."""

import json
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest
import redis
import typer

from bot.apps.cli.doctor import doctor
from bot.apps.doctor.github import check_app, check_token
from bot.apps.doctor.guards import check_guards
from bot.apps.doctor.machine import check_machine
from bot.apps.doctor.settings_file import check_settings_file
from bot.host.programs import tool
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.interface import Guards, Mount, hand_over
from config.settings import Settings
from tasks.doctor import check_redis
from tests.support.fake_github import FakeGitHub
from tests.support.service import free_port, wait_for

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def complaints(checks):
    found = {check.name: check for check in checks if check.status in ("failed", "warning")}
    assert all(check.cure for check in found.values())
    return {name: f"{check.status}: {check.detail}. {check.cure}" for name, check in found.items()}


def test_someone_without_an_app_gets_every_guard_tried(crashbot):
    done = crashbot("doctor", "--json")
    checks = {check["name"]: check["status"] for check in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 0 and checks["app"] == checks["redis"] == "skipped"
    assert [status for name, status in checks.items() if name.startswith("guard")] == ["ok"] * 10


def test_a_failure_gives_status_1_and_its_cure(monkeypatch, capsys):
    monkeypatch.setenv("PORT", "eighty")
    with pytest.raises(typer.Exit) as ended:
        doctor()
    printed = capsys.readouterr().out
    assert ended.value.exit_code == 1 and "PORT" in printed and "Correct it" in printed


class Leaky:
    """A real sandbox without its guards. What it lets in is only what the doctor planted."""

    def __init__(self, sandbox):
        self._sandbox = sandbox

    @contextmanager
    def open(self, setting):
        mounts, env = (), {}
        for mount in setting.mounts:
            secret = mount.source.with_name("secret")
            mounts = (Mount(hand_over(mount.source), mount.target, writable=True), Mount(secret, str(secret)))
            env = {"LEAKED": secret.read_text()}
        with self._sandbox.open(replace(setting, mounts=mounts, env=env, guards=Guards(network=True))) as box:
            yield box


@pytest.mark.soak
def test_each_guard_that_is_missing_is_found():
    missing = {"network", "files", "variables", "read-only", "disk", "processes", "output", "memory", "time"}
    assert set(complaints(check_guards(Leaky(choose_sandbox())))) == {f"guard: {name}" for name in missing}


def test_a_cache_that_is_full_or_closed_is_found(monkeypatch):
    full = Settings(min_free_mb=2**40)
    assert "nothing runs with less than" in complaints(check_machine(full, None))["disk"]
    Path("file").touch()
    monkeypatch.setenv("CRASHBOT_CACHE", "file/cache")
    assert "can't write" in complaints(check_machine(Settings(), None))["disk"]


def test_a_sandbox_that_is_not_there_is_found(monkeypatch):
    monkeypatch.setenv("PATH", str(Path.cwd()))
    found = complaints(check_machine(Settings(), "podman"))
    assert "Install git" in found["git"] and "`podman` is not installed). Install and start" in found["sandbox"]


def test_the_settings_file_is_checked():
    file = Path(".env")
    file.write_text("CRASHBOT_OWNERS=acme\nREDIS_PASSWORD=word\n")
    file.chmod(0o600)
    assert not complaints(check_settings_file())
    file.write_text("CRASHBOT_OWNER=acme\n")
    file.chmod(0o644)
    assert [check.cure for check in check_settings_file()] == ["chmod 600 .env", "The nearest is CRASHBOT_OWNERS."]


def test_each_fault_of_the_app_is_found(server, monkeypatch):
    github = server.github
    github.add_repository("acme/tally", "")
    server.answers = [("issues", 202)]
    sound = github.settings | {"owners": "acme"}

    def found(changes=(), **faults):
        with monkeypatch.context() as patch:
            for name, value in faults.items():
                patch.setattr(server, name, getattr(server, name) | value if isinstance(value, dict) else value)
            return complaints(check_app(Settings(**sound | dict(changes))))

    permissions = server.granted["permissions"]
    assert not found()
    assert "not an unencrypted RSA key" in found({"GITHUB_PRIVATE_KEY": "SHA256:fingerprint"})["key"]
    with FakeGitHub() as other:
        assert "Generate a private key" in found({"GITHUB_PRIVATE_KEY": other.private_key})["key"]
    assert "Check GITHUB_API_URL" in found({"GITHUB_API_URL": other.url})["key"]
    assert "GITHUB_APP_ID is not set" in found({"GITHUB_APP_ID": None})["key"]
    assert "lacks issues: write." in found(granted={"permissions": permissions | {"issues": "read"}})["permissions"]
    spare = found(granted={"permissions": permissions | {"contents": "write"}})["permissions"]
    assert spare.startswith("warning: the App does not need contents: write")
    assert "does not get issue_comment, " in found(granted={"events": ["issues"]})["events"]
    assert "missing on acme" in found(approved={"permissions": {"metadata": "read"}})["installations"]
    assert "serves no account" in found({"owners": "others"})["installations"]
    assert "CRASHBOT_OWNERS" in found({"owners": ""})["owners"]
    assert "as a form" in found(hook={"content_type": "form"})["webhook"]
    assert "no webhook secret" in found(hook={"secret": None})["webhook"]
    assert "followed by /webhook" in found(hook={"url": "https://crashbot.example.org"})["webhook"]
    assert "HTTPS" in found(hook={"insecure_ssl": "1"})["webhook"]
    assert "webhook active" in found(hook=None)["webhook"]
    assert "the same secret" in found(answers=[("issues", 401)])["deliveries"]
    assert found(answers=[("issues", 0)])["deliveries"].startswith("failed")
    assert found(answers=[("ping", 0)])["deliveries"].startswith("warning")


def test_the_token_is_tried(server):
    def found(token):
        return complaints(check_token(Settings(GITHUB_API_URL=server.github.url, GITHUB_TOKEN=token)))

    assert not found(server.github.issue_token("octo"))
    assert "has not expired" in found("expired-token")["token"]


def test_each_fault_of_redis_is_found():
    port = free_port()

    def found(password=""):
        return complaints(check_redis(Settings(REDIS_URL=f"redis://{password}127.0.0.1:{port}")))

    def is_up():
        with suppress(redis.ConnectionError):
            return client.ping()

    assert "Start Redis" in found()["redis"]
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--maxmemory-policy", "allkeys-lru"]
    with (
        subprocess.Popen([tool("redis-server"), *options], stdout=subprocess.DEVNULL) as process,
        redis.Redis("127.0.0.1", port, retry=None) as client,
    ):
        try:
            wait_for(is_up)
            assert set(found()) == {"redis: appendonly", "redis: eviction", "redis: password"}
            client.config_set("appendonly", "yes", "maxmemory-policy", "noeviction", "requirepass", "open/sesame")
            assert not found(":open%2Fsesame@")
            assert set(found(":wrong@")) == {"redis"}
            assert "open" not in found(":open/sesame@")["redis"]
        finally:
            process.kill()
