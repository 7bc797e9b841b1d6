"""All that the first release stored still opens whole, and is still believed.

The files in b22e448/ were written by that commit's own service and sweep. Never regenerate them.
"""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from bot.model.crash import Crash, Frame
from bot.model.released_forms import released_ascii
from bot.model.repro import Repair, Repro, ReproFile
from bot.service.job import Job
from bot.service.thread import evidence
from bot.service.thread.record import dump_record, load_record, record_in
from tasks.redis_store import PREFIX
from tests.support.fake_github import FakeGitHub
from tests.support.fake_github.world import Comment, Thread
from tests.support.local_service import LocalService
from tests.support.repos import Repo
from tests.support.service import findings_of, main_comment, replies

DATA = Path(__file__).with_name("b22e448")
THREAD = json.loads((DATA / "thread.json").read_text())
REDIS = json.loads((DATA / "redis.json").read_text())
STATE = REDIS[f"{PREFIX}repo:{THREAD['repository']}:thread:1"]


def assert_holds(new, old):
    """Every stored value is there again, perhaps beside new ones."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == old


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("git"))
    history = (DATA / "tally.fast-export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], input=history, cwd=repo.path, check=True)
    repo.git("reset", "--quiet", "--hard")
    return repo


@pytest.fixture
def service():
    with FakeGitHub() as github:
        yield LocalService(github)


@pytest.fixture
def issue(service, git):
    """The thread as the first release left it on GitHub."""
    github = service.github
    repo = github.add_repository("acme/tally", git.path)
    repo.id, repo.installation.id = THREAD["repository"], THREAD["installation"]
    github.repositories = {repo.id: repo}
    thread = Thread(repo, THREAD["title"], THREAD["body"], "reporter")
    thread.id, thread.created = THREAD["id"], THREAD["created"]
    for stored in THREAD["comments"]:
        comment = Comment(thread, stored["body"], stored["author"], "conversation", None)
        comment.id, comment.created = stored["id"], stored["created"]
        thread.all_comments.append(comment)
    for label in THREAD["labels"]:
        thread.add_label(label, by=github.login)
    return thread


def restore_redis(service):
    for key, fields in REDIS.items():
        for field, value in fields.items():
            service.services.store.put(key.removeprefix(PREFIX), field, value)


def later_comment(issue, text, by):
    comment = issue.comment(text, by=by)
    comment.created = max(comment.created, THREAD["comments"][-1]["created"] + 60)


def test_the_comments_record_opens_whole():
    body = THREAD["comments"][0]["body"]
    stored = json.loads(body.rpartition("crashbot:record ")[2].removesuffix(" -->"))
    record = record_in(body, THREAD["repository"], THREAD["id"])
    assert record.findings.cause and record.findings.verifications[0].fixes
    assert_holds(json.loads(dump_record(record)), stored)


def test_the_record_in_redis_opens_whole():
    record = load_record(STATE["draft"])
    assert record.findings.cause and record.findings.reduced and record.findings.verifications
    assert_holds(json.loads(dump_record(record)), json.loads(STATE["draft"]))


def test_a_queued_job_opens_whole_and_runs(service, issue):
    text = (DATA / "job.json").read_text()
    job = Job.model_validate_json(text)
    assert_holds(json.loads(job.model_dump_json()), json.loads(text))
    restore_redis(service)
    before = findings_of(issue)
    service.submit(job)
    service.settle()
    assert replies(issue)[-1].endswith("passes.")
    assert (findings_of(issue).cause, findings_of(issue).verifications) == (before.cause, before.verifications)


@pytest.mark.parametrize("has_redis", [True, False])
def test_a_bisection_outlasts_a_better_reader_a_comment_and_a_rewording(service, issue, has_redis, monkeypatch):
    read_report = evidence.read_report

    def read_differently(*arguments, **options):
        report = read_report(*arguments, **options)
        return replace(report, crash=replace(report.crash, message=f"{report.crash.message} (and more)"))

    monkeypatch.setattr(evidence, "read_report", read_differently)
    if has_redis:
        restore_redis(service)
    before = main_comment(issue).body
    later_comment(issue, "Also seen with tally 1.4.2.\n```\n$ tally --help\n```", by="reporter")
    service.settle()
    issue.edit(f"Hello!\n\n{issue.body}")
    service.settle()
    assert main_comment(issue).body == before and issue.labels == THREAD["labels"]
    assert "triage" not in [job.kind for job in service.done]


def test_an_edit_of_the_repro_still_starts_a_new_triage(service, issue):
    restore_redis(service)
    issue.edit(issue.body.replace("3\nweight\n", "3\n"))
    service.settle()
    assert findings_of(issue).verdict == "not-reproduced" and findings_of(issue).cause is None


def test_a_sweep_resumes_without_running_anything(crashbot, git, tmp_path):
    shutil.copytree(DATA / "threads", tmp_path / "threads")
    (tmp_path / "out").mkdir()
    results = Path(shutil.copy(DATA / "results.jsonl", tmp_path / "out"))
    done = crashbot("sweep", "threads", "--git", git.path, "--out", "out", "--date", "2024-02-01", cwd=tmp_path)
    assert "1  Still crashes" in done.stdout, done.stderr
    assert results.read_text() == (DATA / "results.jsonl").read_text()
    assert "parse_weight" in (tmp_path / "out/index.html").read_text()


def test_objects_are_written_as_that_release_hashed_them():
    repro = Repro((ReproFile("a", "é\udcff"),), repairs=(Repair("it's mended"),), guessed=True)
    assert released_ascii((repro, Crash("abort", top_frame=Frame("f")))) == (
        r"""(Repro(files=(ReproFile(name='a', content='\xe9\udcff'),), command=None, inferred=False, repairs=("it's mended",)), """
        "Crash(kind='abort', message=None, frames=(), top_frame=Frame(function='f', file=None, line=None, module=None), "
        "format='', internal=False, text='', compiler_pass=None))"
    )
