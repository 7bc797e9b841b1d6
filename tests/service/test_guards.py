"""Guards that stand behind another one, or need settings of their own. The jobs run in this process, one by one."""

import re
import time
from contextlib import nullcontext
from dataclasses import replace

import pytest

from bot.commands.command import Answer
from bot.github.public import TokenAccount
from bot.github.writer import MAX_COMMENT_CHARACTERS
from bot.model.findings import Findings
from bot.model.problems import Problem, ProblemKind
from bot.model.revision import Boundary, Revision
from bot.service.context import JobContext
from bot.service.dispatch import handle
from bot.service.job import FaultError
from bot.service.jobs.command import refusal
from bot.service.store import HOUR
from bot.service.thread.conversation import Conversation
from bot.service.thread.record import MAIN_MARKER
from bot.service.work.faults import WAITS_FOR_LINKS, require_no_fault
from config.errors import InputError
from config.settings import Settings
from tests.comment.test_quoting import assert_harmless
from tests.support.hosting import FIXED, NO_BUILDS, Hosted
from tests.support.local_service import LocalService
from tests.support.service import findings_of, main_comment, replies, said

HOSTILE = "@someone a` @someone #12 <img> `b"  # live whether or not it is put between backticks


def assert_quoted(text):
    assert "someone" in text
    assert_harmless(text)


@pytest.fixture
def question(bot, project):
    return project.repo.open_issue("A question", "How are weights written?")


def test_a_waiting_job_ends_once_its_owner_is_struck_off(github, project):
    bot = LocalService(github, owners="somebody-else")
    project.report_without_repro()
    bot.settle()
    assert not project.writes()


def test_an_archived_repository_is_left_alone(bot, project):
    project.repo.archived = True
    project.report_without_repro()
    bot.settle()
    assert not project.writes()


def test_a_command_goes_by_the_permission_of_this_moment(bot, project, question):
    for role in ("write", "read", None):
        project.repo.roles["leaver"] = role
        question.comment("/crashbot help", by="leaver")
        bot.settle()
    assert len(replies(question)) == 1


def test_a_command_in_a_locked_thread_does_nothing(bot, project, question):
    question.lock()
    question.comment("/crashbot help")
    bot.settle()
    assert not project.writes()


def test_a_strangers_command_is_never_read_back_from_the_thread(bot, project):
    issue = project.report()
    issue.comment("/repro\n`numbers.txt`:\n```\nplanted\n```", by="stranger")
    issue.comment("/not-a-crash", by="stranger")
    conversation = Conversation(bot.context(project), issue.number)
    assert conversation.corrections.is_crash is None and "planted" not in str(conversation.report)


@pytest.mark.parametrize(("quota", "answers"), [(0, 0), (1, 2)])
def test_an_author_over_the_quota_is_told_once(github, question, quota, answers):
    bot = LocalService(github, author_repros_per_day=quota)
    for _ in range(3):
        question.comment("/repro", by="reporter")
    bot.settle()
    assert len(replies(question)) == answers


def test_writes_keep_to_the_hours_budget_when_the_minutes_has_room(bot, project):
    context = bot.context(project)
    for write in range(context.settings.writes_per_hour):
        context.store.admit(f"writes:{context.job.installation}:{HOUR}", str(write), 10_000, HOUR)
    assert not context.quotas.may_write()


def test_a_pull_requests_own_config_counts_for_nothing(bot, project):
    pull = project.propose({".github/crashbot.yml": "ignore_commands: [duplicate]\n"})
    pull.comment("/duplicate")
    bot.settle()
    assert replies(pull) == ["Usage: `/duplicate #N`"]


@pytest.mark.parametrize(("mode", "reports"), [("mode: dry-run", 0), ("# mode: dry-run", 1)])
def test_a_broken_config_is_not_reported_in_a_dry_run(bot, project, mode, reports):
    project.commit("Tune the bot", {".github/crashbot.yml": f"{mode}\nbiulds: []\n"})
    bot.settle()
    assert len(project.writes()) == reports


def test_errors_that_quote_a_config_or_a_report_are_only_text(bot, project, question):
    project.commit("Tune the bot", {".github/crashbot.yml": f"'{HOSTILE}': 1\n"})
    question.comment("/repro")
    bot.settle()
    for text in (replies(question)[0], refusal(InputError(f"it printed {HOSTILE}"))):
        assert_quoted(text)


def test_a_commits_subject_in_a_reply_is_only_text(bot, project, monkeypatch):
    issue = project.report()
    project.commit(f"Mend {HOSTILE}\n\nFixes #{issue.number}", {"tally.c": FIXED})
    found = Findings(cause=Boundary(Revision("1.0"), Revision("1.1"), subject=HOSTILE))
    monkeypatch.setattr("bot.commands.bisect.resume_bisection", lambda *_: found)
    for command in ("/related", "/bisect"):
        issue.comment(command)
        bot.settle()
        assert_quoted(re.sub(r"\[`\w+`]\(\S+\)", "", replies(issue)[-1]))  # less our own link to the commit


def test_verify_takes_five_tests_whose_names_and_errors_are_only_text(bot, project, monkeypatch):
    def fail(*_, **__):
        raise InputError(HOSTILE)

    monkeypatch.setattr("bot.commands.verify.verify_head", fail)
    project.commit("Run tests", {".github/crashbot.yml": NO_BUILDS + "run: {.tally: 'tally {file}'}\n"})
    pull = project.propose({f"tests/{HOSTILE}/{number}.tally": "weight\n" for number in range(6)})
    pull.comment("/verify")
    bot.settle()
    assert_quoted(replies(pull)[0])
    assert replies(pull)[0].count("not checked") == 5


def test_only_a_comment_of_ours_that_starts_with_the_marker_is_ours(bot, project, github):
    issue = project.report_without_repro()
    bot.settle()
    body = main_comment(issue).body
    main_comment(issue).delete()
    issue.comment(body, by="stranger")
    issue.comment(f"Another workflow echoes:\n{body}", by=github.login)
    token = TokenAccount(Settings(GITHUB_API_URL=github.url, GITHUB_TOKEN=github.issue_token("github-actions[bot]")))
    for account in (bot.services.account, token):
        context = JobContext(replace(bot.services, account=account), bot.context(project).job)
        assert body.startswith(MAIN_MARKER) and not Conversation(context, issue.number).main_comments


def test_a_record_dated_in_the_future_does_not_outrank_new_results(bot, project):
    issue = project.report_without_repro()
    bot.settle()
    comment = main_comment(issue)
    comment.edit(re.sub(r'"stamp":[\d.]+', f'"stamp":{time.time() + HOUR}', comment.body), by="maintainer")
    issue.edit(issue.body.replace("colon != NULL", "colon"))
    bot.settle()
    assert "NULL" not in findings_of(issue).crash.message


def test_each_repository_has_its_own_builds_and_mirror(bot, project, github):
    sibling = Hosted(project.tally, github.add_repository(f"{project.repo.name}-2", project.repo.path))
    ours, theirs = (bot.context(each).mirror.project(with_git=True) for each in (project, sibling))
    assert ours.scope != theirs.scope and ours.git != theirs.git


def test_any_reply_is_cut_to_size_and_loses_its_secrets(bot, project, question, github):
    context = bot.context(project)
    token = context.services.account.git_token(project.repo.installation.id, project.repo.id)
    context.writer.comment(question.number, f"{token} {'x' * MAX_COMMENT_CHARACTERS}")
    assert said(question)[0].body.startswith("[redacted] x")
    assert github.tokens[token].permissions == {"contents": "read"}


def test_a_duplicate_that_is_taken_back_loses_its_label_without_a_comment_too(bot, project):
    project.commit("Wait to be asked", {".github/crashbot.yml": NO_BUILDS + "mode: on-command\n"})
    original, issue = project.report_without_repro(), project.report_without_repro()
    correction = issue.comment(f"/duplicate #{original.number}")
    bot.settle()
    assert "crash: duplicate" in issue.labels and not said(issue)
    correction.delete()
    bot.settle()
    assert not issue.labels and not bot.context(project).storage.bucket("duplicate-of")


@pytest.mark.parametrize(("waits", "is_put_off"), [(0, True), (WAITS_FOR_LINKS, False)])
def test_a_link_whose_host_fails_is_waited_for_but_not_for_ever(bot, project, waits, is_put_off):
    fault, context = Problem(ProblemKind.NETWORK, "a.zip"), bot.context(project)
    context.job = context.job.model_copy(update={"waits": waits})
    with pytest.raises(FaultError) if is_put_off else nullcontext():
        require_no_fault(context, Answer(findings=Findings(problems=(fault,))), [fault])


@pytest.mark.parametrize("start", ["deadbeefab", "fc2bdfe6be", "v1.2", "1.2rc1"])
def test_a_refusal_never_capitalises_a_revision(start):
    assert refusal(InputError(f"{start} does not build")) == f"{start} does not build."
    assert refusal(InputError("the repro passes")) == "The repro passes."


def test_an_issue_that_is_found_an_hour_late_still_gets_its_verdict_first(bot, project):
    issue = project.report_without_repro()
    late = bot.context(project).job.then("look", number=issue.number, fresh=True, asked=time.time() - HOUR)
    handle(bot.services, late)
    assert [job.kind for job in bot.jobs] == ["triage"], "the preview waits"
