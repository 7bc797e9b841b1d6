"""`crashbot action` as a workflow runs it: once for each event, remembering nothing."""

import os
from pathlib import Path

import pytest

from bot.apps.action.thread_run import ThreadRun
from bot.apps.action.workflow import run_workflow
from bot.model.findings import Verdict
from config.errors import InputError
from tests.deploy.workflow import run_in_process, running_repro
from tests.support.fake_github import shapes
from tests.support.hosting import FIXED, NO_BUILDS
from tests.support.projects import CONFIG
from tests.support.service import findings_of, main_comment, replies, said, wait_for


def test_a_new_issue_is_triaged_and_no_sandbox_sees_the_token(workflow_for):
    # The build and the repro go on only where no variable holds a token; the second search shows that it can find one.
    search = "cat /proc/[0-9]*/environ 2>&1 | grep -qa"
    guard = f"if {search} 'gh[s]_'; then exit 1; fi; {search} PREFIX"
    config = CONFIG.replace("source: ", f"source: |\n      {guard}\n      ")
    workflow = workflow_for(config, private=True)
    older = workflow.project.report_without_repro()
    issue = workflow.project.report()
    workflow.github.add_fault(f"POST .*/{issue.repo.id}/issues/2/comments", 502, carried_out=True)
    output = workflow.run()

    findings = findings_of(issue)
    assert findings.verdict is Verdict.REPRODUCED and len(said(issue)) == 1 and "crash: reproduced" in issue.labels
    assert [duplicate.number for duplicate in findings.duplicates] == [older.number] and not said(older)
    first, *_, last = output.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"


def test_an_edit_updates_the_comment_and_a_rerun_doubles_nothing(workflow_for):
    workflow = workflow_for(NO_BUILDS)
    issue = workflow.project.report_without_repro()
    assert not run_in_process(workflow) and findings_of(issue).verdict is Verdict.NEEDS_INFO

    # All of these wait in the concurrency group, where each displaces the one before it.
    issue.comment("/bisect").created -= 2 * 24 * 3600
    issue.edit(issue.body.replace("colon != NULL", "colon"))
    issue.comment("/crashbot help", by="stranger")
    issue.comment("/related")
    issue.comment("/crashbot help")
    event = workflow.github.deliveries[-1]
    assert not run_in_process(workflow, event)
    assert "NULL" not in findings_of(issue).crash.message and len(said(issue)) == 3
    assert sorted(reply[:15] for reply in replies(issue) if "`/bisect" not in reply) == ["I found no like"]

    writes = workflow.project.writes()
    assert not run_in_process(workflow, event) and workflow.project.writes() == writes


def test_a_cancel_stops_the_commands_before_it_and_none_after(workflow_for):
    workflow = workflow_for(NO_BUILDS)
    issue = workflow.project.report_without_repro()
    for command in ("/reduce", "/cancel", "/related"):
        issue.comment(command)
    assert not run_in_process(workflow)
    assert replies(issue) == ["Cancelled `/reduce`.", "I found no likely fix and no duplicate."]
    issue.edit(issue.body.replace("colon != NULL", "colon"))
    assert not run_in_process(workflow) and findings_of(issue).crash.message.count("NULL") == 0


def test_a_cancel_stops_a_run_that_has_yet_to_begin(workflow_for):
    workflow = workflow_for(NO_BUILDS)
    issue = workflow.project.report_without_repro()
    issue.updated -= 60
    opened = issue.repo.announce("issues", "reporter", action="opened", issue=shapes.issue(issue))
    issue.comment("/cancel").created -= 30
    assert not run_in_process(workflow, opened) and not said(issue)


def test_cancel_reaches_a_run_that_has_begun(workflow_for):
    workflow = workflow_for()
    issue = workflow.project.report_slow(100)
    process = workflow.start(CRASHBOT_FIRST_ANSWER_SECONDS="0", CRASHBOT_PROGRESS_SECONDS="1")
    repro = running_repro(process)
    assert not any(workflow.token in value for value in repro.environ().values())
    wait_for(lambda: findings_of(issue))
    with workflow.github.holding(f"GET .*/{issue.repo.id}/issues/1$") as is_held:
        wait_for(is_held)
        issue.comment("/cancel").created -= 60  # as if the runner's clock were ahead
    workflow.ended(process)
    assert "was cancelled" in main_comment(issue).body and findings_of(issue).progress is None


def test_a_release_runs_the_reproduced_issues_again(workflow_for):
    workflow = workflow_for()
    project, issue = workflow.project, workflow.project.report()
    assert not run_in_process(workflow)
    project.commit("Rework the parser", {"tally.c": FIXED}, tag="v1.1")
    for _ in range(2):
        project.repo.release("v1.1")
        assert not run_in_process(workflow)
    (reply,) = replies(issue)
    assert "fixed" in reply and "crash: fixed" in issue.labels


def test_what_the_runner_is_told_holds_no_token_and_no_second_command(workflow_for, monkeypatch, capsys):
    workflow = workflow_for(NO_BUILDS)
    workflow.project.report_without_repro()
    (event := workflow.folder / "event.json").write_bytes(workflow.github.deliveries[-1][1])
    given = {"API_URL": workflow.github.url, "TOKEN": workflow.token, "EVENT_NAME": "issues", "EVENT_PATH": str(event)}
    for name, value in given.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)

    def run(self, just_closed):
        self.problems.append(f"{workflow.token}, inherited: {os.environ.get('GITHUB_TOKEN')}\r\n::warning::100%")

    monkeypatch.setattr(ThreadRun, "run", run)
    monkeypatch.setattr("bot.apps.action.workflow.start_logging", lambda settings: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert not run_workflow(1)
    assert capsys.readouterr().out.splitlines()[-1] == "::error::[redacted], inherited: None%0D%0A::warning::100%25"


def test_a_token_that_may_not_write_fails_the_workflow_and_names_the_permission(workflow_for):
    workflow = workflow_for(NO_BUILDS)
    issue = workflow.project.report_without_repro()
    needs = {"X-Accepted-GitHub-Permissions": "issues=write"}
    workflow.github.add_fault(f"POST /repositories/{issue.repo.id}/", 403, times=100, headers=needs)
    (problem,) = run_in_process(workflow)
    assert "it needs the permission issues=write" in problem


def test_it_does_not_wait_for_github_for_ever(workflow_for):
    workflow = workflow_for(NO_BUILDS)
    issue = workflow.project.report_without_repro()
    workflow.github.add_fault(f"GET /repositories/{issue.repo.id}", 502, times=1000)
    (problem,) = run_in_process(workflow)
    assert problem.startswith("gave up waiting") and "502" in problem


def test_a_broken_config_fails_the_workflow_and_a_command_is_told(workflow_for):
    workflow = workflow_for("biulds: []\n")
    issue = workflow.project.report_without_repro()
    issue.comment("/repro")
    assert "biulds" in run_in_process(workflow)[0] and "until its config is mended" in replies(issue)[0]


def test_a_deleted_issue_ends_the_run_quietly(workflow_for):
    workflow = workflow_for(NO_BUILDS)
    workflow.project.report_without_repro().delete()
    assert run_in_process(workflow) == [] and not workflow.project.writes()


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"GITHUB_EVENT_NAME": ""}, "runs as a step of a GitHub workflow"),
        ({"GITHUB_EVENT_NAME": "pull_request_review"}, "the Action takes issues, issue_comment"),
        ({"GITHUB_TOKEN": ""}, "GITHUB_TOKEN is not set"),
        ({"GITHUB_TOKEN": "expired-token"}, "GitHub refuses GITHUB_TOKEN"),
        ({}, "not an `issues` event: issue: Field required"),
        ({"GITHUB_EVENT_PATH": "missing.json"}, "missing.json"),
    ],
)
def test_a_wrong_call_is_named(github, in_empty_folder, monkeypatch, variables, message):
    Path("event.json").write_text("{}")
    given = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.issue_token("github-actions[bot]")}
    for name, value in (given | {"GITHUB_EVENT_NAME": "issues", "GITHUB_EVENT_PATH": "event.json"} | variables).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message):
        run_workflow(1)
