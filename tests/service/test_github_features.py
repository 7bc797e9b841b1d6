"""Check runs, issues closed as duplicates, and issue types."""

from tests.support.hosting import ASSERTING, FIXED, NO_BUILDS, host_tally
from tests.support.projects import CONFIG
from tests.support.service import findings_of, replies, said


def test_verify_makes_a_check_run_where_it_may(bot, github, tmp_path):
    project = host_tally(github, tmp_path, CONFIG + "mode: on-command\n")
    closes = f"Fixes #{project.report().number}"
    mended, unmended = (project.propose({"tally.c": text}, closes) for text in (FIXED, ASSERTING + "\n"))
    for pull in (mended, unmended):
        pull.comment("/verify")
        bot.settle()
    runs = [(run["head_sha"], run["conclusion"]) for run in project.repo.check_runs]
    assert runs == [(mended.head, "success"), (unmended.head, "failure")]

    project.repo.installation.may_write_checks = False
    mended.comment("/verify")
    bot.settle()
    assert len(replies(mended)) == 2 and len(project.repo.check_runs) == 2 and not bot.waiting


def test_an_issue_closed_as_a_duplicate_points_to_its_original(bot, project):
    original, copy = project.repo.open_issue("Weights", "They go wrong."), project.report_without_repro()
    bot.settle()
    copy.close(duplicate_of=original)
    later = project.report_without_repro()
    bot.settle()
    assert [(each.number, each.is_open) for each in findings_of(later).duplicates] == [(original.number, True)]
    assert findings_of(copy).duplicate_of == original.number and "crash: duplicate" in copy.labels
    copy.reopen()
    bot.settle()
    assert "crash: duplicate" not in copy.labels


def test_duplicate_closes_only_where_the_config_allows_and_only_once(bot, project):
    original, first, second = (project.report_without_repro() for _ in range(3))
    first.comment(f"/duplicate #{original.number}")
    bot.settle()
    project.commit("Close duplicates", {".github/crashbot.yml": NO_BUILDS + "close_duplicates: true\n"})
    second.comment(f"/duplicate of #{original.number}")
    bot.settle()
    assert (first.state, second.state, second.duplicate_of) == ("open", "closed", original)
    second.reopen()
    bot.settle()
    assert second.state == "open"


def test_an_issue_type_asks_for_a_triage(bot, project):
    project.commit("Wait", {".github/crashbot.yml": NO_BUILDS + "mode: on-command\ntrigger_types: Crash\n"})
    issue = project.report_without_repro()
    issue.set_type("Task")
    bot.settle()
    assert not said(issue)
    issue.set_type("crash")
    bot.settle()
    assert findings_of(issue).verdict == "needs-info"
