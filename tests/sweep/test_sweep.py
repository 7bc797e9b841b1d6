import json
import re
import shutil
import subprocess

import pytest

from tests.support import projects
from tests.support.fake_github import FakeGitHub
from tests.support.hosting import host_tally
from tests.support.projects import TITLE, issue_body, tally_project

HOSTILE = '<script>document.title = "ran"</script><img src=x onerror="document.title = \'ran\'">'


def results(out):
    lines = map(json.loads, (out / "results.jsonl").read_text().splitlines())
    return {line["sweep"]["name"]: line for line in lines}


@pytest.fixture
def backlog(tmp_path):
    tally = tally_project(tmp_path / "tally")
    folder = tmp_path / "threads"
    folder.mkdir()
    threads = {
        "fixed": f"{TITLE}\n\n{issue_body(tally.reported)}",
        "twin": f"Crash {HOSTILE}\n\nIt crashed on my data.\n\n{projects.TRACE}",
        "question": "How do I add weights?\n\nThe README doesn't say.",
    }
    for name, text in threads.items():
        (folder / f"{name}.md").write_text(text)
    return tally, ["sweep", folder, "--git", tally.repo.path, "--out", tmp_path / "out"]


def test_a_sweep_sorts_the_backlog_and_resumes_where_it_was_stopped(crashbot, backlog, tmp_path):
    _, command = backlog
    (tmp_path / "threads/picture.txt").write_bytes(bytes(range(256)))
    assert "from 1 to 2 source builds" in crashbot(*command, "--plan").stdout
    assert not (tmp_path / "out").exists()

    done = crashbot(*command)
    first = results(tmp_path / "out")
    assert "picture.txt" in done.stderr
    assert {name: line["sweep"]["group"] for name, line in first.items()} == {
        "fixed": "FIXED",
        "twin": "NEEDS_INFO",
        "question": "NO_CRASH",
    }

    first["fixed"]["comment"] = "kept from the first sweep"
    (tmp_path / "out/results.jsonl").write_text(
        f"{json.dumps(first['fixed'])}\n{json.dumps(first['question'])}\n{json.dumps(first['twin'])[:99]}"
    )
    (tmp_path / "threads/question.md").write_text(f"{TITLE}\n\n{projects.TRACE}")
    assert crashbot(*command).returncode == 0
    second = results(tmp_path / "out")
    assert second["fixed"]["comment"] == "kept from the first sweep"
    assert (second["twin"], second["question"]["verdict"]) == (first["twin"], "needs-info")


def test_an_old_revision_is_not_compiled_while_the_newest_still_crashes(crashbot, backlog, tmp_path):
    tally, command = backlog
    newest = tally.repo.commit("Bring the bug back", {"tally.c": projects.CRASHING})
    crashbot(*command)
    line = results(tmp_path / "out")["fixed"]
    assert (line["sweep"]["group"], [row["revision"] for row in line["probed"]]) == ("CRASHES", [newest])
    assert not line["reported"]["exact"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_filters_sorts_and_searches_in_a_browser_and_keeps_text_as_text(crashbot, backlog, tmp_path):
    crashbot(*backlog[1])

    def shown(view):
        browser = [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            f"--user-data-dir={tmp_path}/profile",
        ]
        page = subprocess.run(
            [*browser, "--dump-dom", f"file://{tmp_path}/out/index.html#{view}"],
            capture_output=True,
            text=True,
            timeout=120,
        ).stdout
        assert "<title>Crashes in threads</title>" in page
        assert '<h2>Crash &lt;script&gt;document.title = "ran"' in page
        articles = re.findall(r'<article [^>]*?data-name="(\w+)".*?data-twins="\d*"( hidden)?', page)
        return [name for name, hidden in articles if not hidden]

    assert shown("twins=1&sort=title") == ["twin", "fixed"]
    assert shown("search=WEIGHTS+how") == ["question"]


def test_a_repository_is_swept_in_silence_until_asked_to_post(crashbot, tmp_path):
    with FakeGitHub() as github:
        hosted = host_tally(github, tmp_path / "git")
        crash, question = hosted.report(), hosted.repo.open_issue("A question", "How do I add weights?")
        command = ["sweep", hosted.repo.name, "--out", tmp_path / "out"]
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.issue_token("maintainer")}

        assert crashbot(*command, env=env).returncode == 0
        assert results(tmp_path / "out")[f"#{crash.number}"]["verdict"] == "reproduced"
        assert {call.verb for call in github.calls if "git-upload-pack" not in call.path} == {"GET"}

        for _ in range(2):
            assert crashbot(*command, "--post", env=env).returncode == 0
        assert (len(crash.comments), question.comments) == (1, [])
        assert "crash: reproduced" in crash.labels
