"""What the Action does with the runner that it is on, and what it leaves for the workflow."""

import json
import signal
from pathlib import Path

import pytest

from bot.apps.action.cache_key import claim_cache_key
from bot.github.public import connect_with_token
from bot.service.repository.hosted import within_ceilings
from config.schema import RepoConfig
from config.settings import Settings
from tests.deploy.workflow import run_in_process
from tests.support.hosting import NO_BUILDS
from tests.support.projects import CONFIG
from tests.support.service import said, wait_for

GB = 10**9


def test_a_dry_run_started_by_hand_leaves_a_summary_outputs_and_logs(workflow_for, tmp_path):
    workflow = workflow_for(CONFIG + "mode: dry-run\n")
    issue = workflow.project.report()
    issue.created -= 10**6
    issue.comment("/crashbot help")
    files = {name: str(tmp_path / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "CRASHBOT_LOGS")}
    workflow.run(("workflow_dispatch", "{}", ""), CRASHBOT_ISSUE=f" #{issue.number}", **files)

    summary = Path(files["GITHUB_STEP_SUMMARY"]).read_text()
    assert all(part in summary for part in ("dry run", "Reproduced", "`crash: reproduced`", "/bisect [GOOD..BAD]` |"))
    outputs = dict(line.split("=") for line in Path(files["GITHUB_OUTPUT"]).read_text().splitlines())
    assert json.loads(outputs.pop("labels")) == ["crash", "crash: reproduced"]
    assert outputs == {"verdict": "reproduced", "fixed": "false"}, "and no key under which to save the cache"
    assert "colon != NULL" in (tmp_path / "CRASHBOT_LOGS/issue-1-attempt-001.log").read_text()
    assert not workflow.project.writes()


def test_with_an_apps_token_it_knows_its_own_comments(workflow_for):
    workflow = workflow_for(NO_BUILDS)
    issue = workflow.project.report_without_repro()
    workflow.token = workflow.github.issue_token("our-app[bot]", issue.repo.installation)
    assert not run_in_process(workflow)
    own_comment = next(each for each in reversed(workflow.github.deliveries) if each[0] == "issue_comment")
    assert not run_in_process(workflow, own_comment)
    assert [comment.author for comment in issue.comments] == ["our-app[bot]"]
    calls = len(workflow.project.calls())
    workflow.run(own_comment)
    assert not [call for call in workflow.project.calls()[calls:] if "/repositories/" in call.path]


@pytest.mark.parametrize("config", [NO_BUILDS, CONFIG], ids=["reads", "builds"])
def test_a_refused_clone_fails_the_workflow(workflow_for, config):
    workflow = workflow_for(config)
    issue = workflow.project.report()
    workflow.github.add_fault(f"/git/{issue.repo.id}/", 403, times=999)
    assert "could not fetch" in run_in_process(workflow)[0] and not said(issue)


def test_it_ends_before_the_runner_kills_it_even_if_git_hangs(workflow_for):
    workflow = workflow_for(NO_BUILDS)
    issue = workflow.project.report_without_repro()
    with workflow.github.holding(f"/git/{issue.repo.id}/") as is_held:
        process = workflow.start()
        wait_for(is_held)
        process.send_signal(signal.SIGINT)
        process.wait(60)  # git's request is held for twice as long
    assert "::error::The workflow was cancelled" in workflow.ended(process, status=1)


def test_the_cache_replaces_its_own_entries_and_pushes_out_no_other(workflow_for, monkeypatch):
    monkeypatch.setenv("RUNNER_ARCH", "X64")
    workflow = workflow_for(NO_BUILDS)
    repo, api = workflow.project.repo, connect_with_token(workflow.github.url, workflow.token)
    assert claim_cache_key(api, repo.id, GB).startswith("crashbot-1-X64-week-"), "without the permission"

    theirs = {"id": 1, "key": "ccache", "size_in_bytes": 8 * GB}
    repo.caches = [theirs, {"id": 2, "key": "crashbot-1-X64-old", "size_in_bytes": 2 * GB}]
    assert claim_cache_key(api, repo.id, 3 * GB) is None and len(repo.caches) == 2
    assert claim_cache_key(api, repo.id, 2 * GB).startswith("crashbot-1-X64-2") and repo.caches == [theirs]


def test_limits_are_lowered_to_the_machine_and_never_raised():
    limits = within_ceilings(RepoConfig(), Settings(max_memory_mb=12_000, max_disk_mb=10_000)).limits
    assert (limits.build_memory_mb, limits.build_disk_mb) == (12_000, 10_000)
    assert (limits.memory_mb, limits.disk_mb) == (RepoConfig().limits.memory_mb, RepoConfig().limits.disk_mb)
