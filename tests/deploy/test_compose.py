"""The Containerfile and compose.yaml, as they are shipped, on a network with no way out."""

import json
import os
import secrets
import shutil
import ssl
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import certifi
import pytest
import requests
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.host.scratch import remove_tree
from bot.model.findings import Verdict
from bot.sandbox.oci import LABEL
from bot.service.thread.record import record_in
from tests.support.fake_github import FakeGitHub
from tests.support.hosting import ASSERTING, FIXED, TITLE, report_text
from tests.support.projects import CONFIG
from tests.support.repos import Repo
from tests.support.service import free_port, wait_for

pytestmark = pytest.mark.soak

ROOT = Path(__file__).parents[2]
BASE_TAR = Path(tempfile.gettempdir(), "base.tar")
# Debian with a compiler. It trusts what this machine trusts, which matters behind a proxy that inspects TLS.
BASE = """\
FROM {imported}
COPY trusted.crt /usr/local/share/trusted.crt
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
ENV PIP_CERT=/usr/local/share/trusted.crt SSL_CERT_FILE=/usr/local/share/trusted.crt
RUN apt-get update && apt-get install --yes --no-install-recommends ccache g++ git make
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout.strip()


@pytest.fixture(scope="module")
def images(docker, tmp_path_factory):
    """The base system's name, and that of Crashbot's image on it. No registry is asked."""
    if not BASE_TAR.exists():
        if not shutil.which("mmdebstrap"):
            pytest.skip(f"it needs mmdebstrap, or a Debian 12 root file system in {BASE_TAR}")
        made = tmp_path_factory.mktemp("debian") / "base.tar"
        run("mmdebstrap", "--variant=apt", "--include=ca-certificates", "bookworm", made)
        shutil.move(made, BASE_TAR)
    folder, prefix = tmp_path_factory.mktemp("base"), f"localhost/crashbot-test-{secrets.token_hex(4)}"
    imported, base, crashbot = (f"{prefix}:{tag}" for tag in ("imported", "base", "crashbot"))
    shutil.copy(ssl.get_default_verify_paths().cafile or certifi.where(), folder / "trusted.crt")
    (folder / "Dockerfile").write_text(BASE.format(imported=imported))
    build = ["docker", "build", "--force-rm", "--network=host"]
    with ExitStack() as made:
        for image in (imported, base, crashbot):
            made.callback(docker, "rmi", image)
        run("docker", "import", BASE_TAR, imported)
        run(*build, "--tag", base, folder)
        run(*build, "--tag", crashbot, "--build-arg", f"BASE={base}", "--file", ROOT / "Containerfile", ROOT)
        yield base, crashbot


class Stack:
    def __init__(self, folder, base, image):
        self.folder, self.name = folder, f"crashbot-test-{secrets.token_hex(4)}"
        self.git = Repo(folder / "git")
        self.git.commit("Add tally", {"tally.c": FIXED, ".github/crashbot.yml": CONFIG})
        self.reported = self.git.commit("Tidy the colon check", {"tally.c": ASSERTING})
        key = rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
        app = {"GITHUB_PRIVATE_KEY": key.decode(), "GITHUB_WEBHOOK_SECRET": secrets.token_hex(16)}
        self.secrets = [key.decode().splitlines()[2], app["GITHUB_WEBHOOK_SECRET"], secrets.token_hex(16)]
        settings = app | {
            "GITHUB_APP_ID": str(FakeGitHub.app_id),
            "GITHUB_API_URL": "http://github:9000",
            "REDIS_PASSWORD": self.secrets[2],
            "PORT": str(free_port()),
            "CONTAINER_IMAGE": image,
            "CRASHBOT_IMAGE": base,
            "CRASHBOT_CACHE": str(folder / "cache"),
            "CRASHBOT_HEARTBEAT_SECONDS": "3",
            "CRASHBOT_FIRST_ANSWER_SECONDS": "2",
        }
        lines = ("{}='{}'\n".format(name, value.replace("\n", "\\n")) for name, value in settings.items())
        (folder / ".env").write_text("".join(lines))
        shutil.copy(ROOT / "compose.yaml", folder)
        options = "--host 0.0.0.0 --port 9000 --url http://github:9000 --webhook-url http://receiver:8000/webhook"
        github = {
            "image": image,
            "init": True,
            "user": "root",
            "working_dir": "/fake",
            "command": f"python -m tests.support.fake_github acme/tally=/git {options}",
            "environment": app,
            "volumes": [f"{ROOT / 'tests'}:/fake/tests:ro", f"{folder / 'git'}:/git:ro"],
        }
        override = {"services": {"github": github}, "networks": {"default": {"internal": True}}}
        (folder / "compose.override.yaml").write_text(yaml.safe_dump(override))
        has_plugin = subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0
        self._compose = ["docker", "compose"] if has_plugin else ["docker-compose"]

    def compose(self, *arguments):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("CRASHBOT_")}
        return run(*self._compose, "--project-name", self.name, *arguments, cwd=self.folder, env=environment)

    def containers(self, service):
        return self.compose("ps", "--quiet", service).split()

    def url(self, service, port):
        address = "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"
        return f"http://{run('docker', 'inspect', '--format', address, self.containers(service)[0])}:{port}"

    def log(self):
        return self.compose("logs", "--no-color")

    def wait_for(self, condition):
        return wait_for(condition, 180, lambda: self.log()[-8000:])

    def sandboxes(self):
        found = run("docker", "ps", "--all", "--no-trunc", f"--filter=label={LABEL}", "--format={{.ID}} {{.Mounts}}")
        return [line.split()[0] for line in found.splitlines() if str(self.folder) in line]


@pytest.fixture
def stack(images, tmp_path):
    stack = Stack(tmp_path, *images)
    try:
        stack.compose("up", "--detach", "--no-build", "--scale", "worker-build=2")
        yield stack
    finally:
        stack.compose("down", "--volumes")
        remove_tree(tmp_path / "cache")


def answers(url):
    with suppress(requests.ConnectionError):
        return requests.get(url, timeout=10).ok


def processes(container):
    return subprocess.run(["docker", "top", container], capture_output=True, text=True).stdout


def test_a_worker_that_is_killed_in_mid_job_costs_nothing(stack):
    github, receiver = stack.url("github", 9000), stack.url("receiver", 8000)
    repository = f"{github}/repos/acme/tally"
    stack.wait_for(lambda: answers(repository) and answers(f"{receiver}/healthz"))
    report = {"title": TITLE, "body": report_text(stack.reported, "nap 6\nweight\n")}
    issue = requests.post(f"{github}/people/acme/tally/issues", json=report, timeout=10).json()

    (sandbox,) = stack.wait_for(lambda: [each for each in stack.sandboxes() if "tally numbers.txt" in processes(each)])
    (busy,) = [worker for worker in stack.containers("worker-build") if "docker exec" in processes(worker)]
    run("docker", "kill", busy)
    stack.wait_for(lambda: sandbox not in stack.sandboxes())

    def get(url):
        return requests.get(url, timeout=10).json()

    def results():
        ids = get(repository)["id"], issue["id"]
        found = [record_in(comment["body"], *ids).findings for comment in get(f"{repository}/issues/1/comments")]
        labels = [label["name"] for label in get(f"{repository}/issues/1")["labels"]]
        return found if "crash: reproduced" in labels and not any(each.progress for each in found) else None

    (findings,) = stack.wait_for(results)
    assert findings.verdict is Verdict.REPRODUCED and findings.reported.revision.id == stack.reported
    assert run("docker", "inspect", "--format", "{{.State.Running}}", busy) == "false", "the other worker ended it"
    assert not stack.sandboxes()

    doctor = subprocess.run(
        ["docker", "exec", *stack.containers("worker-run"), "crashbot", "doctor", "--json"], capture_output=True
    )
    checks = {check["name"]: check["status"] for check in map(json.loads, doctor.stdout.splitlines())}
    local = {name: status for name, status in checks.items() if name.startswith(("guard", "redis", "sandbox", "key"))}
    assert len(local) == 16 and set(local.values()) == {"ok"}, doctor
    assert not any(secret in stack.log() for secret in stack.secrets)
    assert stack.secrets[0] not in run("docker", "exec", *stack.containers("receiver"), "env")
    (worker,) = stack.containers("worker-run")
    stack.compose("stop", "worker-run")
    assert run("docker", "inspect", "--format", "{{.State.ExitCode}}", worker) == "0"
