"""Findings outlast what people do around them."""

import pytest

from bot.service.job import Job
from tests.support.hosting import NO_BUILDS, has_ended, host_tally, report_text, running_repros
from tests.support.service import findings_of, main_comment, said


def test_a_bisection_outlasts_other_peoples_comments_and_a_new_run(bot, github, tmp_path):
    project = host_tally(github, tmp_path)
    issue = project.report()
    issue.comment("/bisect")
    bot.settle()
    cause, edits = findings_of(issue).cause, len(main_comment(issue).history)
    passing = issue.comment("Also seen with tally 1.4.2, on macOS:\n```\n$ tally --help\n```", by="passer-by")
    bot.settle()
    bot.lose_store()
    issue.edit(f"Hello!\n\n{issue.body}")
    passing.delete()
    bot.settle()
    assert len(main_comment(issue).history) == edits

    issue.comment("/repro", by="reporter")
    bot.settle()
    assert cause and findings_of(issue).cause == cause and "crash: regression" in issue.labels


@pytest.mark.parametrize("has_store", [True, False])
def test_a_maintainers_notes_stay_around_the_bots_text(bot, project, has_store):
    issue = project.report_without_repro()
    bot.settle()
    comment = main_comment(issue)
    comment.edit(f"See below.\r\n\r\n{comment.body}\r\n\r\nI agree.", by="maintainer")
    if not has_store:
        comment.created -= 60
        bot.lose_store()
    issue.edit(issue.body.replace("colon != NULL", "other_words"))
    bot.settle()
    assert said(issue) == [comment] and "other_words" in comment.body
    assert comment.body.startswith("See below.\r\n\r\n<!--") and comment.body.endswith("-->\r\n\r\nI agree.")


def test_a_deleted_comment_stays_deleted_when_the_store_is_lost(bot, project):
    issue = project.report_without_repro()
    bot.settle()
    main_comment(issue).delete()
    bot.lose_store()
    ours = bot.context(project).job
    bot.submit(Job(**ours.model_dump() | {"number": issue.number, "fresh": True}))  # as the catch-up would
    issue.comment("Any news?", by="reporter")
    bot.settle()
    assert not said(issue)

    bot.lose_store()
    project.commit("Build", {".github/crashbot.yml": NO_BUILDS})
    issue.comment(report_text(), by="reporter").created += 60
    bot.settle()
    assert [job.kind for job in bot.done].count("triage") == 2, "a repro is news"


@pytest.mark.parametrize("deed", ["close", "lock"])
def test_closing_or_locking_stops_the_run_until_it_is_undone(service, hosted, deed):
    issue = hosted().report_slow(150)
    (repro,) = service.wait_for(lambda: running_repros(service))
    getattr(issue, deed)()
    service.settle()
    assert has_ended(repro) and not said(issue)

    issue.reopen() if deed == "close" else issue.lock(False)
    service.wait_for(lambda: running_repros(service))
    issue.comment("/cancel")
    service.settle()
