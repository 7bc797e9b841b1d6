"""Nothing lost, nothing twice: each fault ends in one correct comment."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from bot.host.programs import tool
from bot.model.findings import Verdict
from config.settings import Settings
from tasks.broker import TASK, make_celery, queue_key
from tasks.redis_store import PREFIX
from tests.support.hosting import ASSERTING, FIXED, NO_BUILDS, has_ended, host_tally, running_repros, sleeping
from tests.support.projects import CONFIG
from tests.support.service import Service, findings_of, main_comment, replies, said


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = {"catch_up_seconds": 0.5, "first_answer_seconds": 2, "progress_seconds": 0.5, "visibility_seconds": 2}
    with Service(tmp_path_factory.mktemp("s"), attempts=2, run_workers=1, build_workers=2, **settings) as running:
        yield running


@pytest.fixture
def hosted(service, tmp_path_factory):
    projects = []

    def host(*config, **options):
        projects.append(host_tally(service.github, tmp_path_factory.mktemp("git"), *config, **options))
        service.github.announce_installation(projects[-1].repo.installation)
        service.settle()
        return projects[-1]

    yield host
    for project in projects:  # so that the scheduler stops asking about it
        service.github.announce_installation(project.repo.installation, "deleted")


def assert_one_correct_comment(service, issue, verdict=Verdict.REPRODUCED, reply_count=0):
    label = {Verdict.REPRODUCED: "crash: reproduced", Verdict.NEEDS_INFO: "crash: needs info"}[verdict]
    service.wait_for(
        lambda: findings_of(issue) and not findings_of(issue).progress and len(replies(issue)) >= reply_count
    )
    service.settle()
    assert findings_of(issue).verdict is verdict and not findings_of(issue).progress
    assert len(said(issue)) == 1 + reply_count and {"crash", label} <= set(issue.labels)


def steps(service, issue):
    return [
        line["message"].removeprefix("step: ") for line in service.log(issue) if line["message"].startswith("step: ")
    ]


def runner_of(service, issue):
    """The pool process that runs its triage."""
    return psutil.Process([line["process"] for line in service.log(issue) if line["job"] == "triage"][-1])


def test_a_slow_run_gets_a_first_answer_that_fills_in_and_is_not_run_twice(service, hosted):
    issue = hosted().report_slow(2)
    service.wait_for(lambda: running_repros(service))
    (job,) = [job for job in service.jobs() if job["kind"] == "triage"]
    celery = make_celery(Settings(REDIS_URL=service.environment["REDIS_URL"], visibility_seconds=2))
    celery.send_task(TASK, (job["id"],), queue=queue_key("build"))  # what Redis's visibility timeout brings about
    assert_one_correct_comment(service, issue)
    first, *_, last = main_comment(issue).history
    assert "⏳" in first and "parse_weight" in first and "⏳" not in last
    assert len([step for step in steps(service, issue) if step.startswith("Running on")]) == 1


def test_a_first_answer_does_not_wait_for_the_builds_of_others(service, hosted):
    project = hosted()
    slow = [project.report_slow(150), project.report_slow(151)]
    service.wait_for(lambda: len(running_repros(service)) == 2)
    issue = project.report()
    service.wait_for(lambda: main_comment(issue))
    assert [duplicate.number for duplicate in findings_of(issue).duplicates] == [1, 2] and findings_of(issue).progress
    assert service.metrics()['crashbot_queue_depth{queue="build"}'] == 1
    for each in slow:
        each.comment("/cancel")
    assert_one_correct_comment(service, issue)


def test_a_killed_bisection_resumes_and_leaves_nothing_behind(service, hosted, shared_cache):
    project = hosted(CONFIG.replace("source: ", "source: sleep 0.5 && "))
    project.tally.reported = project.commit("Add a line", {"tally.c": ASSERTING + "\n"})  # so that it has its own build
    issue = project.report()
    assert_one_correct_comment(service, issue)
    before = len(steps(service, issue))
    issue.comment(f"/bisect {project.tally.good}..{project.tally.reported}")

    def last_build():
        if len({step for step in steps(service, issue)[before:] if step.startswith("Building")}) == 2:
            return sleeping(service, "sleep")
        return None

    (sleeper,) = service.wait_for(last_build)
    folders = {
        path
        for process in sleeper.parents()
        for path in open_paths(process)
        if path.parent == shared_cache.resolve() / "tmp"
    }
    service.kill("worker")
    done = steps(service, issue)[before:]
    service.start("worker")
    assert_one_correct_comment(service, issue, reply_count=1)

    assert findings_of(issue).cause.after.id == project.tally.cause
    probed = f"Running on {project.tally.reported[:10]}"
    assert probed in done and probed not in steps(service, issue)[before + len(done) :]
    assert folders and has_ended(sleeper)
    service.wait_for(lambda: not any(folder.exists() for folder in folders))


def open_paths(process):
    with suppress(OSError):
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(OSError):
                if link.is_dir():
                    yield link.readlink()


def test_a_worker_killed_between_posting_and_recording(service, hosted):
    project = hosted(NO_BUILDS)
    with service.github.holding(f"POST .*/{project.repo.id}/issues/1/comments") as posted:
        issue = project.report_without_repro()
        service.wait_for(posted)
        service.kill("worker")
    assert said(issue) and not issue.labels
    service.start("worker")
    assert_one_correct_comment(service, issue, Verdict.NEEDS_INFO)


def test_a_job_that_always_kills_its_worker_is_given_up_and_says_so(service, hosted):
    issue = hosted().report_slow(150)
    for _ in range(2):
        (repro,) = service.wait_for(lambda: running_repros(service))
        runner_of(service, issue).kill()
        service.wait_for(lambda repro=repro: has_ended(repro))
    service.settle()
    (reply,) = replies(issue)
    assert "gave up" in reply and "2 attempts" in reply
    assert not any("⏳" in comment.body for comment in said(issue)) and "crash: reproduced" not in issue.labels


def test_a_frozen_job_that_wakes_does_not_overwrite_a_newer_result(service, hosted):
    project = hosted()
    issue = project.report_slow(0.5)
    service.wait_for(lambda: running_repros(service))
    frozen = runner_of(service, issue)
    frozen.suspend()
    try:
        issue.comment("/related")
        assert_one_correct_comment(service, issue, reply_count=1)
        newer, lines = main_comment(issue).body, len(service.log(issue))
    finally:
        frozen.resume()
    service.wait_for(lambda: any("taken over" in line["message"] for line in service.log(issue)[lines:]))
    service.settle()
    assert main_comment(issue).body == newer and len(said(issue)) == 2


def test_progress_gives_way_to_results(service, hosted):
    project = hosted()
    issue = project.report_slow(0.5)
    assert_one_correct_comment(service, issue)

    edits = len(main_comment(issue).history)
    over_half = dict.fromkeys(range(service.environment["CRASHBOT_WRITES_PER_HOUR"] // 6 * 2 // 3), "+inf")
    service.redis.zadd(f"{PREFIX}window:writes:{project.repo.installation.id}:60", over_half)
    issue.comment(f"/repro {project.tally.good}")
    assert_one_correct_comment(service, issue, reply_count=1)
    (result,) = main_comment(issue).history[edits:]
    assert project.tally.good[:10] in result


def test_verify_on_a_pull_request_shows_its_progress_until_it_ends(service, hosted):
    project = hosted(CONFIG + "mode: on-command\n")
    pull = project.propose({"tally.c": FIXED}, f"Fixes #{project.report_slow(150).number}")
    pull.comment("/verify")
    service.wait_for(lambda: replies(pull) == [f"⏳ `/verify`: Running on {project.tally.reported[:10]}…"])
    pull.comment("/cancel")
    service.settle()
    assert replies(pull) == ["Cancelled `/verify`."]


def test_removing_the_installation_stops_its_sandbox(service, tmp_path):
    project = host_tally(service.github, tmp_path)
    service.github.announce_installation(project.repo.installation)
    service.settle()
    project.report_slow(150)
    (repro,) = service.wait_for(lambda: running_repros(service))
    service.github.announce_installation(project.repo.installation, "deleted")
    service.settle()
    assert has_ended(repro)


def test_a_stopped_worker_hands_back_its_job_at_once(service, hosted):
    issue = hosted().report_slow(150)
    (repro,) = service.wait_for(lambda: running_repros(service))
    assert service.stop("worker") == 0 and has_ended(repro)
    assert any("shutting down" in line["message"] for line in service.log(issue))
    issue.edit(issue.body.replace("nap 150", "nap 0"))
    service.start("worker")
    assert_one_correct_comment(service, issue)


def test_redis_is_killed_in_mid_run_and_a_delivery_fails_meanwhile(service, hosted):
    project = hosted()
    running = project.report_slow(1)
    service.wait_for(lambda: running_repros(service))
    service.kill_redis()
    missed = project.report()
    assert service.github.send(service.github.deliveries[-1]) == 503
    service.start_redis()
    assert_one_correct_comment(service, running)
    assert_one_correct_comment(service, missed)


def test_redis_loses_everything(service, hosted):
    project = hosted(NO_BUILDS)
    answered = project.report_without_repro()
    answered.comment("/crashbot help")
    assert_one_correct_comment(service, answered, Verdict.NEEDS_INFO, reply_count=1)
    with service.github.holding(f"GET .*/{project.repo.id}/issues/2$") as accepted:
        lost = project.report_without_repro()
        service.wait_for(accepted)
        service.redis.flushall()
    assert_one_correct_comment(service, lost, Verdict.NEEDS_INFO)
    service.wait_for(lambda: service.redis.keys(f"*:repo:{project.repo.id}:index"))
    later = project.report_without_repro()
    assert_one_correct_comment(service, later, Verdict.NEEDS_INFO)
    assert [duplicate.number for duplicate in findings_of(later).duplicates] == [1, 2], "the index was rebuilt"
    assert len(said(answered)) == 2


def test_what_the_receiver_missed_is_found(service, hosted):
    project = hosted(NO_BUILDS)
    old = project.report_without_repro()
    assert_one_correct_comment(service, old, Verdict.NEEDS_INFO)
    with service.deliveries_held(lost=True):
        new = project.report_without_repro()
        old.comment("/crashbot help", by="stranger")
        old.comment("/crashbot help")
        pull = project.propose({"README": "Better.\n"})
        pull.comment("/crashbot help", place="review")
        pull.comment("/crashbot help", place="diff")
    assert_one_correct_comment(service, new, Verdict.NEEDS_INFO)
    assert_one_correct_comment(service, old, Verdict.NEEDS_INFO, reply_count=1)
    service.wait_for(lambda: len(replies(pull)) == 2)
    service.wait_for(lambda: [call.status for call in project.calls()[-2:]] == [304, 304])  # idle polls are free


def test_deliveries_twice_and_out_of_order(service, hosted):
    project = hosted(NO_BUILDS)
    first = len(service.github.deliveries)
    with service.deliveries_held():
        issue = project.repo.open_issue("Something is off", "Details follow.")
        issue.edit(project.report_without_repro().body)
        issue.comment("/crashbot help")
    for name, body, guid in service.github.deliveries[first:]:
        assert service.github.send((name, body, guid)) == service.github.send((name, body, f"{guid}-again")) == 202
    assert_one_correct_comment(service, issue, Verdict.NEEDS_INFO, reply_count=1)


def test_server_errors_even_after_the_write_took_effect(service, hosted):
    project = hosted(NO_BUILDS)
    faults = [
        service.github.add_fault(f"GET .*/{project.repo.id}/issues/1$", 500, times=4),
        service.github.add_fault(f"POST .*/{project.repo.id}/issues/1/comments", 502, times=2, carried_out=True),
        service.github.add_fault(f"POST .*/{project.repo.id}/issues/1/labels", 503),
        service.github.add_fault(f"GET /git/{project.repo.id}/", 502, times=3),
    ]
    issue = project.report_without_repro()
    issue.comment("/crashbot help")
    assert_one_correct_comment(service, issue, Verdict.NEEDS_INFO, reply_count=1)
    assert all(fault.hits == fault.times for fault in faults) and findings_of(issue).site == "tally.c"
    assert not project.calls("DELETE"), "no double was ever posted"


def test_a_build_that_fails_for_a_passing_cause_is_tried_again(service, hosted):
    project = hosted()
    fault = service.github.add_fault("/simple", 503, times=999)
    sound = project.tally.repo.path.joinpath(".github/crashbot.yml").read_text()
    failing = f"programs: [tally]\nbuilds: [{{pypi: tally, index: '{service.github.url}/simple'}}]\n"
    project.commit("Use an index", {".github/crashbot.yml": failing})
    issue = project.report()
    service.wait_for(lambda: any("network: " in line["message"] for line in service.log(issue)))
    project.commit("Build it again", {".github/crashbot.yml": sound})
    assert_one_correct_comment(service, issue)
    assert fault.hits and not re.search(r"\b503\b", str(main_comment(issue).history))


def test_a_double_is_deleted(service, hosted):
    issue = hosted(NO_BUILDS).report_without_repro()
    assert_one_correct_comment(service, issue, Verdict.NEEDS_INFO)
    original = main_comment(issue)
    forged = issue.comment(original.body, by="stranger")
    service.settle()
    issue.comment(original.body, by=service.github.login)
    service.wait_for(lambda: len(said(issue)) == 1)
    assert_one_correct_comment(service, issue, Verdict.NEEDS_INFO)
    assert issue.comments == [original, forged]


@pytest.mark.parametrize("kind", ["primary", "secondary"])
def test_a_rate_limit_is_waited_out(service, hosted, kind):
    project = hosted(NO_BUILDS)
    with service.github.holding(f"POST .*/{project.repo.id}/issues/1/comments") as arrived:
        fault = service.github.faults[-1]
        fault.status, fault.message = 403 if kind == "primary" else 429, "API rate limit exceeded"
        issue = project.report_without_repro()
        service.wait_for(arrived)
        ends = int(time.time()) + 2
        primary = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": ends}
        fault.headers = primary if kind == "primary" else {"Retry-After": 2}
    assert_one_correct_comment(service, issue, Verdict.NEEDS_INFO)
    refused, accepted = [call for call in project.writes() if call.path.endswith("/comments")]
    assert refused.status == fault.status and accepted.time >= ends


def test_a_token_that_expires_in_mid_run_is_renewed(service, hosted):
    project = hosted(private=True)
    issue = project.report_slow(0.5)
    service.wait_for(lambda: running_repros(service))
    service.github.tokens.clear()
    assert_one_correct_comment(service, issue)
    assert any(call.status == 401 for call in service.github.calls)
    assert not [line for line in service.log(issue) if "401" in line["message"] or line["level"] == "error"]


def test_a_full_disk_holds_work_back_until_there_is_room(service, hosted, tmp_path):
    project = hosted(NO_BUILDS)
    service.stop("worker")
    small_disk = [tool("bwrap"), "--dev-bind", "/", "/", "--size", str(16 << 20), "--tmpfs", tmp_path]
    service.start("worker", under=small_disk, cache=tmp_path)
    inside = service.wait_for(service.descendants)[0]
    service.wait_for(lambda: "python" in inside.name())
    ballast = Path(f"/proc/{inside.pid}/root{tmp_path}/ballast")
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, 16 << 20)
    issue = project.report_without_repro()
    service.wait_for(lambda: any("MB are free" in line["message"] for line in service.log(issue)))
    ballast.unlink()
    assert_one_correct_comment(service, issue, Verdict.NEEDS_INFO)
    assert findings_of(issue).site == "tally.c"
    service.kill("worker")
    service.start("worker")


def test_labels_that_were_still_to_be_added_when_redis_lost_its_data_are_added(service, tmp_path):
    project = host_tally(service.github, tmp_path, fixed=False)
    service.github.announce_installation(project.repo.installation)
    fault = service.github.add_fault(r"POST .*/issues/\d+/labels", 429, headers={"Retry-After": 600})
    issue = project.report_without_repro()
    service.wait_for(lambda: any("429" in line["message"] for line in service.log(issue)))
    assert fault.hits == 1 and main_comment(issue) and not issue.labels

    service.redis.flushall()

    service.wait_for(lambda: "crash: needs info" in issue.labels)
    assert len(said(issue)) == 1


def test_a_triage_that_redis_lost_while_the_job_that_queued_it_was_running_is_queued_again(service, tmp_path):
    project = host_tally(service.github, tmp_path, fixed=False)
    service.github.announce_installation(project.repo.installation)
    fetching = service.github.add_fault("GET /git/", 503, times=999)  # keeps the triage waiting
    with service.github.holding(r"POST .*/issues/\d+/reactions") as is_reacting:
        issue = project.report()
        service.wait_for(is_reacting)
        service.wait_for(lambda: any("could not fetch" in line["message"] for line in service.log(issue)))
        with service.github.holding("GET /app/installations"):  # keeps the catch-up from coming first
            while any(job["kind"] == "triage" for job in service.jobs()):
                service.redis.flushall()
    fetching.times = fetching.hits

    service.wait_for(lambda: "crash: reproduced" in issue.labels)
    assert len(said(issue)) == 1
