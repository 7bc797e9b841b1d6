"""action.yml and the workflows to copy."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from bot.apps.action.workflow import THREAD_EVENTS, WARMING_EVENTS
from bot.commands.registry import COMMANDS
from bot.host.programs import tool
from tests.support.fake_github import FakeGitHub
from tests.support.hosting import host_tally
from tests.support.service import findings_of

ROOT = Path(__file__).parents[2]
WORKFLOWS = sorted((ROOT / "examples/workflows").glob("*.yml"))
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]


def lint(folder, workflows):
    (folder / ".git").mkdir(exist_ok=True)
    (folder / ".github/workflows").mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "action.yml", folder)
    for name, text in workflows.items():
        (folder / ".github/workflows" / name).write_text(text.replace("OWNER/crashbot@main", "./"))
    return subprocess.run([tool("actionlint")], cwd=folder, capture_output=True, text=True)


def test_actionlint_passes_the_workflows_and_the_actions_steps(tmp_path):
    # It reads no composite action's steps, so they are also given as a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": {"runs-on": "ubuntu-24.04", "steps": STEPS}}}
    workflows = {file.name: file.read_text() for file in WORKFLOWS} | {"steps.yml": yaml.safe_dump(steps)}
    done = lint(tmp_path, workflows)
    assert len(workflows) == 3 and done.returncode == 0, done.stdout + done.stderr
    misspelt = workflows["crashbot.yml"] + "        with: {minuts: 5}\n"
    assert '"minuts" is not defined' in lint(tmp_path, {"crashbot.yml": misspelt}).stdout


def test_only_crashbot_gets_the_token_and_only_warming_saves_the_cache():
    assert [step["name"] for step in STEPS if "inputs.token" in str(step)] == ["Run Crashbot"]
    assert not any("${{" in step.get("run", "") for step in STEPS)
    assert {step.get("working-directory") for step in STEPS if "env" in step} == {"${{ runner.temp }}"}, "no .env"
    (saving,) = [step for step in STEPS if re.match(r"actions/cache(/save)?@", step.get("uses", ""))]
    assert tuple(re.findall(r'"(\w+)"', saving["if"])) == WARMING_EVENTS
    events = [set(yaml.safe_load(file.read_text())[True]) for file in WORKFLOWS]  # YAML reads `on` as true
    assert events[0] <= set(WARMING_EVENTS) and events[1] == {*THREAD_EVENTS, "workflow_dispatch"}
    assert "inputs.issue == ''" in saving["if"], "a run that was given an issue saves nothing"


def test_every_action_is_pinned_and_no_step_runs_for_a_comment_that_cannot_concern_us():
    assert all(re.fullmatch(r"actions/[\w/-]+@[0-9a-f]{40}", step["uses"]) for step in STEPS if "uses" in step)
    gate, *others, saving = STEPS
    assert all("steps.concerns.outcome == 'success'" in step["if"] for step in others)
    assert "steps.crashbot.outputs.cache-key != ''" in saving["if"]
    assert set(re.findall(r"'/([\w-]+)'", gate["if"])) == COMMANDS.keys() - {"help"} | {"crashbot"}


def test_compose_gives_redis_a_password_and_the_front_neither_key_nor_socket():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    assert services["redis"]["command"][-2:] == ["--requirepass", "${REDIS_PASSWORD}"]
    assert "${REDIS_PASSWORD:?" in services["receiver"]["environment"]["REDIS_URL"] and "ports" not in services["redis"]
    for name in ("receiver", "scheduler"):
        assert services[name]["environment"]["GITHUB_PRIVATE_KEY"] == "" and "volumes" not in services[name]


def test_the_manual_shows_the_workflow_as_it_is():
    assert WORKFLOWS[1].read_text() in (ROOT / "docs/deploying.md").read_text()


@pytest.mark.published
def test_the_actions_scripts_install_crashbot_and_triage_an_issue(tmp_path):
    with FakeGitHub() as github:
        github.login = "github-actions[bot]"
        project = host_tally(github, tmp_path / "git")
        issue = project.report()
        (tmp_path / "event.json").write_bytes(github.deliveries[-1][1])
        values = {f"inputs.{name}": given["default"] for name, given in ACTION["inputs"].items()} | {
            "inputs.token": github.issue_token(github.login, project.repo.installation),
            "inputs.issue": "",
            "runner.temp": str(tmp_path),
            "steps.python.outputs.python-path": sys._base_executable,
        }
        runner = {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": github.url,
            "GITHUB_EVENT_NAME": "issues",
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        }

        def filled(text):
            return re.sub(r"\$\{\{ (\S+) }}", lambda found: values[found[1]], text)

        for step in (step for step in STEPS if "env" in step):
            environment = os.environ | runner | {name: filled(value) for name, value in step["env"].items()}
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            subprocess.run(command, cwd=filled(step["working-directory"]), env=environment, check=True)
        assert findings_of(issue).verdict == "reproduced"
