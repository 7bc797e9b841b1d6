"""The Action over several builds and several runs."""

import os
import signal

import pytest

from bot.model.findings import Verdict
from tests.deploy.workflow import is_napping, running_repro
from tests.support.hosting import ASSERTING, FIXED
from tests.support.projects import CONFIG
from tests.support.service import findings_of, main_comment, replies, said, wait_for

pytestmark = pytest.mark.soak


def test_verify_works_in_a_pull_requests_conversation(workflow_for):
    workflow = workflow_for()
    issue = workflow.project.report()
    pull = workflow.project.propose({"tally.c": FIXED}, f"Fixes #{issue.number}")
    pull.comment("/verify")
    workflow.run()
    assert len(said(pull)) == 1 and "**Verified:**" in said(pull)[0].body and pull.head[:10] in said(pull)[0].body


def test_a_bisection_that_is_cut_short_goes_on_from_the_record(workflow_for):
    config = CONFIG.replace("-O0", "-O0 -DNAP=100")
    workflow = workflow_for(config)
    project = workflow.project
    # Galloping back from the report, it passes `probed` and then waits at the first of these.
    project.commit("Nap", {"tally.c": ASSERTING.replace("int total = 0;", "int total = sleep(NAP);")})
    *_, probed, reported = (project.commit("Change", {"tally.c": ASSERTING, "N": f"{n}"}) for n in range(4))
    issue = project.report(reported)
    issue.comment("/bisect")
    process = workflow.start()
    wait_for(lambda: is_napping(running_repro(process)))
    process.send_signal(signal.SIGINT)
    output = workflow.ended(process, status=1)
    assert f"Building {probed[:10]}" in output and "::error::The workflow was cancelled" in output
    assert replies(issue) == ["The workflow was cancelled before `/bisect` ended. Repeating it goes on from here."]
    assert findings_of(issue).cause is None and findings_of(issue).progress is None

    project.commit("Nap no more", {".github/crashbot.yml": config.replace("NAP=100", "NAP=0")})
    issue.comment("/bisect")
    output = workflow.run()
    assert findings_of(issue).cause.after.id == project.tally.cause and len(replies(issue)) == 2
    assert f"Building {project.tally.cause[:10]}" in output and probed[:10] not in output


def test_when_its_minutes_run_out_it_says_how_far_it_came(workflow_for):
    workflow = workflow_for()
    issue = workflow.project.report_slow(100)
    output = workflow.run(None, "--minutes", "0.1", status=1)
    assert "::error::The workflow's 0.1 minutes ran out" in output
    assert "`/repro` runs it again" in main_comment(issue).body and findings_of(issue).progress is None


def test_a_closing_commit_is_checked_once(workflow_for):
    workflow = workflow_for()
    issue = workflow.project.report()
    workflow.run()
    issue.close(workflow.project.commit("Fix nothing", {"README": "Fixed.\n"}))
    workflow.run()
    assert "still crashes" in replies(issue)[0]
    issue.comment("Thanks!", by="reporter")
    assert "Running on" not in workflow.run() and len(replies(issue)) == 1


def denying_bubblewrap(folder):
    """A PATH on which bubblewrap fails as it does on a stock Ubuntu 24.04."""
    program = folder / "denied/bin/bwrap"
    program.parent.mkdir(parents=True)
    program.write_text(
        '#!/bin/sh\n[ "$1" = --help ] && exec echo --disable-userns\n'
        'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1\n'
    )
    program.chmod(0o755)
    return f"{program.parent}:{os.environ['PATH']}"


def test_where_bubblewrap_is_denied_it_uses_docker_or_fails_the_workflow(workflow_for, docker, tmp_path):
    workflow, path = workflow_for(), denying_bubblewrap(tmp_path)
    issue = workflow.project.report()
    event = workflow.github.deliveries[-1]
    output = workflow.run(event, status=1, PATH=path, CRASHBOT_SANDBOX="bubblewrap")
    assert "::error::gave up waiting: no-sandbox" in output and "uid map: Permission denied" in output
    assert not said(issue)

    issue.comment("/repro")
    workflow.run(PATH=path)
    assert findings_of(issue).verdict is Verdict.REPRODUCED


def test_the_schedule_builds_what_the_next_issue_needs(workflow_for):
    workflow = workflow_for(fixed=True)
    project = workflow.project
    workflow.run(("schedule", "{}", ""))
    assert not project.writes()
    project.commit("Describe weights", {"README": "Weights.\n"})
    issue = project.report()
    output = workflow.run()
    assert findings_of(issue).newest.revision.id == project.tally.fix
    assert f"Building {project.tally.reported[:10]}" in output and f"Building {project.tally.fix[:10]}" not in output

    project.commit("Break the build", {"tally.c": "50% of a program\n::warning::planted"})
    (error,) = [line for line in workflow.run(("schedule", "{}", ""), status=1).splitlines() if "::error::" in line]
    assert "does not build%0A" in error and "50%25 of a program" in error
