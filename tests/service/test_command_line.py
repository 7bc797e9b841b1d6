"""The service's settings and commands, and GitHub as the command line uses it."""

import os
import subprocess
import sys

import pytest

from bot.github.public import fetch_issue, fetch_repository, list_issues
from bot.model.case import Project
from bot.model.crash import Crash
from bot.model.findings import Findings
from bot.service.posting import post_findings
from config.errors import ConfigError, InputError
from config.schema import RepoConfig
from config.settings import Settings, load_settings
from tasks.worker import workers
from tests.support.hosting import NO_BUILDS, host_tally
from tests.support.service import PROCFILE


@pytest.fixture
def project(github, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", github.url)
    return host_tally(github, tmp_path, NO_BUILDS)


def test_an_issue_is_fetched_whole_without_our_own_comments(project):
    issue = project.report()
    for number in range(101):
        issue.comment(f"Comment {number}")
    issue.comment("<!-- crashbot:findings -->\nReproduced", by="crashbot[bot]")
    old_name = project.repo.name
    project.repo.rename(f"{old_name}-2")
    fetched = fetch_issue(old_name, issue.number)
    assert (fetched.repo, fetched.thread.body, fetched.thread.comments[-1]) == (
        project.repo.name,
        issue.body,
        "Comment 100",
    )


def test_open_issues_and_the_repository(project):
    project.report().close()
    project.propose({"README": "x\n"})
    issue = project.report()
    assert [each.number for each in list_issues(project.repo.name)] == [issue.number]
    found = fetch_repository(project.repo.name)
    assert (found.id, found.host, found.config_text) == (project.repo.id, project.repo.github.url, NO_BUILDS)


def test_what_is_not_there_is_named(project, tmp_path):
    project.report().delete()
    project.report().transfer(project.repo.github.add_repository("else/where", tmp_path))
    for number, cause in ((1, "deleted"), (2, "transferred"), (3, "does not exist")):
        with pytest.raises(InputError, match=cause):
            fetch_issue(project.repo.name, number)
    with pytest.raises(InputError, match="no such repository"):
        fetch_issue("no/such", 1)


@pytest.mark.parametrize("login", ["maintainer", "github-actions[bot]"])
def test_posting_twice_keeps_one_comment(project, monkeypatch, login):
    issue, target = project.report(), Project(project.repo.name, RepoConfig(), project.tally.repo.path)
    with pytest.raises(InputError, match="GITHUB_TOKEN"):
        post_findings(target, issue.number, Findings())
    monkeypatch.setenv("GITHUB_TOKEN", project.repo.github.issue_token(login))
    for wanted in ("a script", "the file `a`"):
        post_findings(target, issue.number, Findings(Crash("abort"), wanted=(wanted,)))
    (comment,) = issue.comments
    assert comment.author == login and "the file `a`" in comment.body and "crash: needs info" in issue.labels


def test_check_config(crashbot, tmp_path):
    file = tmp_path / ".github/crashbot.yml"
    missing = crashbot("check-config", cwd=tmp_path)
    assert missing.returncode == 2 and "crashbot.yml: No such file" in missing.stderr
    file.parent.mkdir()
    file.write_text("builds:\r\n  - pypi: mylib\r\n", "utf-16")
    assert "is valid. Mode: auto; builds: pypi." in crashbot("check-config", cwd=tmp_path).stdout
    file.write_text("limits: {secs: 5}\n")
    wrong = crashbot("check-config", file)
    assert wrong.returncode == 2 and "`secs`" in wrong.stderr and "`seconds`" in wrong.stderr


def test_settings_as_people_write_them(github, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    one_line = github.private_key.replace("\n", "\\n")
    lines = ["GITHUB_APP_ID=12", f"GITHUB_PRIVATE_KEY={one_line}", "CRASHBOT_OWNERS=Acme, @other", "CRASHBOT_SANDBOX="]
    (tmp_path / ".env").write_text("\r\n".join(lines), "utf-8-sig")
    settings = load_settings()
    assert settings.require_app() == (12, github.private_key) and settings.owners == ("acme", "other")
    for name, value in (("PORT", "eighty"), ("CRASHBOT_ATTEMPTS", "0"), ("GITHUB_API_URL", "github.example")):
        with monkeypatch.context() as patch, pytest.raises(ConfigError, match=name):
            patch.setenv(name, value)
            load_settings()


def test_a_wrong_key_stops_the_worker_with_its_cause_whatever_the_folder_holds(tmp_path):
    for name in ("config.py", "tasks.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module was imported')")
    environment = os.environ | {"GITHUB_APP_ID": "1", "GITHUB_PRIVATE_KEY": "not a key at all"}
    command = [sys.executable, *PROCFILE["worker"].split()[1:]]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert all(line.startswith("python -P ") for line in PROCFILE.values())
    assert done.returncode == 2 and "RSA key in PEM form" in done.stderr and "not a key at all" not in done.stderr


def test_a_worker_warns_of_a_redis_without_a_password(github, caplog):
    for url in ("redis://:a-password@127.0.0.1", "unix:///redis.sock", "redis://127.0.0.1"):
        assert "no password" not in caplog.text
        workers(Settings(**github.settings, REDIS_URL=url))  # it connects to nothing yet
    assert "no password" in caplog.text


def test_the_conversation_needs_neither_celery_nor_redis():
    script = "import sys, bot.service.dispatch; print({'celery', 'kombu', 'redis', 'flask'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
