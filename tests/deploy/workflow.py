"""A repository whose workflow runs `crashbot action`."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from bot.apps.action.event import read_event
from bot.apps.action.thread_run import ThreadRun
from config.settings import Settings
from tests.support.hosting import host_tally
from tests.support.projects import CONFIG
from tests.support.service import wait_for

QUICK = {"CRASHBOT_CATCH_UP_SECONDS": "0.8", "CRASHBOT_RETRY_SECONDS": "0.02", "CRASHBOT_MIN_FREE_MB": "1"}


class Workflow:
    def __init__(self, github, folder, config=CONFIG, **options):
        self.github, self.folder = github, folder
        self.project = host_tally(github, folder / "git", config, **options)
        repo = self.project.repo
        self.token = github.issue_token("github-actions[bot]", repo.installation, [repo.id])
        self.started = []

    def start(self, delivery=None, *options, **variables):
        """By default, for the last thing that happened."""
        name, payload, _ = delivery or self.github.deliveries[-1]
        event = {key: value for key, value in json.loads(payload).items() if key != "installation"}
        (self.folder / "event.json").write_text(json.dumps(event))
        given = {
            "GITHUB_API_URL": self.github.url,
            "GITHUB_TOKEN": self.token,
            "GITHUB_REPOSITORY": self.project.repo.name,
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
        }
        command = [Path(sys.executable).with_name("crashbot"), "action", *options]
        environment = os.environ | QUICK | given | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.started.append(subprocess.Popen(command, env=environment, cwd=self.folder, **pipes))
        return self.started[-1]

    def run(self, *arguments, status=0, **variables):
        return self.ended(self.start(*arguments, **variables), status)

    def ended(self, process, status=0):
        output = process.communicate(timeout=120)[0]
        assert process.returncode == status, output
        assert self.token not in output
        return output


def run_in_process(workflow, delivery=None):
    settings = Settings(GITHUB_API_URL=workflow.github.url, GITHUB_TOKEN=workflow.token, retry_seconds=0.001)
    name, payload, _ = delivery or workflow.github.deliveries[-1]
    (workflow.folder / "event.json").write_bytes(payload)
    job, just_closed = read_event(name, workflow.folder / "event.json")
    run = ThreadRun(settings, job, 100)
    run.run(just_closed=just_closed)
    return run.problems


def running_repro(process):
    def found():
        assert process.poll() is None, process.communicate()[0]
        try:
            return [child for child in psutil.Process(process.pid).children(True) if child.name() == "tally"]
        except psutil.Error:
            return None

    return wait_for(found)[0]


def is_napping(repro):
    with suppress(psutil.Error):
        repro.wait(1)
    return repro.is_running()
