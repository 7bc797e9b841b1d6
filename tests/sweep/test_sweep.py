import json
import re
import time
from datetime import datetime

import pytest

from bot.apps.sweep.backlog import from_files, saved_files
from tests.support import projects
from tests.support.browser import needs_browser, page_after_scripts
from tests.support.fake_github import FakeGitHub
from tests.support.hosting import NO_BUILDS, host_tally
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
    (tmp_path / "threads/cut-short.txt").write_bytes(b"\xff\xfe\x00")
    assert "from 1 to 2 source builds" in crashbot(*command, "--plan").stdout
    assert not (tmp_path / "out").exists()

    done = crashbot(*command)
    first = results(tmp_path / "out")
    assert "cut-short.txt" in done.stderr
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


@needs_browser
def test_the_page_filters_sorts_and_searches_in_a_browser_and_keeps_text_as_text(crashbot, backlog, tmp_path):
    crashbot(*backlog[1])

    def shown(view):
        page = page_after_scripts(f"file://{tmp_path}/out/index.html#{view}", tmp_path)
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


def test_a_rate_limit_leaves_a_page_and_the_next_sweep_asks_only_for_the_rest(crashbot, tmp_path):
    with FakeGitHub() as github:
        hosted = host_tally(github, tmp_path / "git", NO_BUILDS)
        for _ in range(3):
            hosted.report_without_repro().comment("Me too")
        command = ["sweep", hosted.repo.name, "--out", tmp_path / "out"]
        env = {"GITHUB_API_URL": github.url, "CRASHBOT_RETRY_SECONDS": "0.01"}
        spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}
        github.add_fault("/issues/1/comments", 502)
        github.add_fault("/issues/3/comments", 403, headers=spent)

        stopped = crashbot(*command, env=env)
        assert stopped.returncode == 1 and re.search(r"Run it again in \d\d minutes", stopped.stderr)
        assert sorted(results(tmp_path / "out")) == ["#1", "#2"]
        assert "stopped early" in (tmp_path / "out/index.html").read_text()

        before = len(github.calls)
        assert crashbot(*command, env=env).returncode == 0 and len(results(tmp_path / "out")) == 3
        assert [call.path.split("/")[-2] for call in github.calls[before:] if "/comments" in call.path] == ["3"]


def test_causes_are_counted_and_an_indexs_fault_is_not_kept(crashbot, tmp_path):
    (tmp_path / "threads").mkdir()
    for name in "ab":
        trace = projects.TRACE.replace("tally.c", f"{name}.c").replace("parse_weight", f"parse_{name}")
        (tmp_path / f"threads/{name}.md").write_text(f"{TITLE}\n\nVersion 1.0\n\n{issue_body(trace=False)}\n{trace}")
    with FakeGitHub() as index:
        (tmp_path / "config.yml").write_text(
            f"programs: [tally]\nbuilds: [{{pypi: tally, index: '{index.url}/simple'}}]"
        )
        command = ["sweep", tmp_path / "threads", "--config", tmp_path / "config.yml", "--out", tmp_path / "out"]
        fault = index.add_fault("/simple", 503, times=999)
        assert "    2  met a server that did not answer. " in crashbot(*command).stdout
        page = (tmp_path / "out/index.html").read_text()
        assert "<b>2</b><span>met a server" in page and "Crashes by file" not in page
        fault.times = 0
        assert "met a server" not in crashbot(*command).stdout


def test_a_saved_thread_carries_its_own_date(tmp_path):
    texts = {
        "a": "<!-- date: 2025-03-05T14:00:00+02:00 -->\r\nTitle\r\n",
        "b": "Title\n",
        "c": "T\n<!-- Date: March -->",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.md").write_text(text, "utf-8-sig")
    own, given, wrong = from_files(tmp_path, saved_files(tmp_path), datetime(2024, 1, 1))
    assert (str(own.time), own.thread.title) == ("2025-03-05 12:00:00+00:00", "Title")
    assert str(given.day) == "2024-01-01" and "must be like 2025-03-05" in wrong.problem
