"""A fault is waited out. It never becomes an answer, and no optional line holds one up."""

import json

import pytest

from bot.sandbox.choose import choose_sandbox
from bot.service.jobs.index import start_indexing
from tests.support.hosting import FIXED, NO_BUILDS, host_tally
from tests.support.local_service import LocalService
from tests.support.projects import CONFIG
from tests.support.service import findings_of, replies, said


def test_a_new_issue_that_answers_404_is_asked_for_again(bot, project):
    bot.github.add_fault(f"GET .*/{project.repo.id}/issues/1$", 404, times=2, message="Not Found")
    issue = project.report_without_repro()
    bot.settle()
    bot.retry(2)
    assert "crash: needs info" in issue.labels


def test_an_issue_that_stays_away_ends_its_job(bot, project):
    bot.github.add_fault(f"GET .*/{project.repo.id}/issues/1$", 404, times=99, message="Not Found")
    project.report_without_repro()
    bot.settle()
    bot.retry(5)
    assert not bot.waiting and not project.writes()


def test_submitted_too_quickly_is_a_rate_limit(bot, project):
    pattern = f"POST .*/{project.repo.id}/issues/1/comments"
    fault = bot.github.add_fault(
        pattern, 422, times=3, message="Validation Failed", errors=["was submitted too quickly"]
    )
    issue = project.report_without_repro()
    bot.settle()
    while bot.waiting:
        assert bot.waiting[0].job.failures == 0
        bot.retry()
    assert fault.hits == 3 and len(said(issue)) == 1


@pytest.mark.parametrize("trouble", ["timeout", "RATE_LIMIT"])
def test_graphql_holds_up_no_verdict(bot, project, trouble, monkeypatch):
    closed = project.report_without_repro()
    closed.close()
    project.propose({"tally.c": FIXED})
    if trouble == "timeout":
        monkeypatch.setattr(bot.github, "faults", [])
        bot.github.add_fault("POST /graphql", 504, times=99)
    else:
        monkeypatch.setattr(bot.github, "graphql_error", trouble)
    issue = project.report_without_repro()
    bot.settle()
    findings = findings_of(issue)
    assert not bot.waiting and not findings.open_pull_requests
    assert [(each.number, each.is_open) for each in findings.duplicates] == [(closed.number, False)]


def test_a_closing_is_checked_after_graphqls_rate_limit(bot, github, tmp_path, monkeypatch):
    project = host_tally(github, tmp_path)
    issue = project.report()
    bot.settle()
    monkeypatch.setattr(github, "graphql_error", "RATE_LIMIT")
    issue.close(merge_commit=project.commit("Fix nothing", {"README": "Fixed.\n"}))
    bot.settle()
    github.graphql_error = None
    while bot.waiting:
        bot.retry()
    assert "still crashes" in replies(issue)[0]


def test_the_index_follows_links_past_the_last_numbered_page(bot, project, monkeypatch):
    monkeypatch.setattr(bot.github, "deepest_item", 100)
    for number in range(100):
        project.repo.open_issue(f"Wish {number}", "It would be nice.")
    old = project.report_without_repro()
    bot.taken = len(bot.github.deliveries)
    start_indexing(bot.context(project))
    bot.settle()
    issue = project.report_without_repro()
    bot.settle()
    assert [each.number for each in findings_of(issue).duplicates] == [old.number]


def test_a_public_repository_is_cloned_with_the_token(bot, project, monkeypatch):
    monkeypatch.setattr(bot.github, "takes_anonymous_clones", False)
    issue = project.report_without_repro()
    bot.settle()
    assert findings_of(issue).site == "tally.c"


def test_without_git_the_mirror_serves_what_it_holds_and_the_rest_waits(bot, github, tmp_path):
    project = host_tally(github, tmp_path)
    project.report_without_repro()
    bot.settle()
    fault = github.add_fault(f"/git/{project.repo.id}/", 503, times=999)
    known, unknown = project.report(), project.report(project.commit("Later", {"README": "Later.\n"}))
    bot.settle()
    bot.retry(3)
    assert "crash: reproduced" in known.labels and not said(unknown)
    fault.times = 0
    bot.retry()
    assert "crash: reproduced" in unknown.labels


def test_a_missing_engine_is_told_to_the_operator_alone(github, tmp_path, monkeypatch):
    bot, project = LocalService(github, sandbox="docker"), host_tally(github, tmp_path)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    choose_sandbox.cache_clear()
    issue = project.report()
    issue.comment("/bisect")
    bot.settle()
    bot.retry(2)
    assert [(each.is_stuck, each.needs_operator) for each in bot.waiting] == [(True, True)] * 2
    assert not said(issue)

    monkeypatch.undo()
    mended = LocalService(github, bot.services.store)
    mended.waiting = bot.waiting
    mended.retry()
    assert findings_of(issue).cause.after.id == project.tally.cause
    assert "ocker" not in json.dumps([comment.history for comment in said(issue)])


def test_a_spent_build_budget_is_waited_for(bot, github, tmp_path):
    project = host_tally(github, tmp_path, CONFIG.replace("limits: {", "limits: {builds_per_day: 0, "))
    issue = project.report()
    bot.settle()
    bot.retry(6)
    (waiting,) = bot.waiting
    assert "build-budget" in waiting.reason and not waiting.needs_operator and not said(issue)
    project.commit("Allow builds", {".github/crashbot.yml": CONFIG})
    bot.settle()
    bot.retry()
    assert "crash: reproduced" in issue.labels


def test_a_broken_config_gets_one_issue_where_commits_take_no_comment(bot, project):
    project.repo.takes_commit_comments = False
    commit = project.commit("Tune the bot", {".github/crashbot.yml": "mdoe: auto\n"})
    bot.settle()
    bot.lose_store()
    reported = project.report_without_repro()
    bot.settle()
    (told,) = [thread for thread in project.repo.threads.values() if thread is not reported]
    assert told.author == bot.github.login and "`mdoe`" in told.body and commit in told.body

    project.commit("Mend it", {".github/crashbot.yml": NO_BUILDS})
    told.edit(f"{told.body}\n\n{reported.body}")
    bot.settle()
    assert not said(told)


def test_waiting_for_other_faults_leaves_a_job_its_tries_after_a_404(bot, project):
    reading = f"GET .*/{project.repo.id}/issues/1$"
    outage = bot.github.add_fault(reading, 502, times=6)
    issue = project.report_without_repro()
    bot.settle()
    while outage.hits < outage.times:
        bot.retry(1)
    not_found = bot.github.add_fault(reading, 404, message="Not Found")
    while bot.waiting:
        bot.retry(1)
    assert not_found.hits == 1 and "crash: needs info" in issue.labels
