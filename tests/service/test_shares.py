"""No one can take more than a share of the runs, the writes, the requests or the quick queue's time."""

import random
import subprocess
import sys
import time
from pathlib import Path

from bot.service.dispatch import handle
from tests.support.hosting import MESSAGE, TITLE
from tests.support.local_service import LocalService
from tests.support.service import main_comment, replies, said


def test_switching_between_two_texts_counts_every_run(github, project):
    bot = LocalService(github, runs_per_person_hour=3)
    issue = project.report_without_repro(by="stranger")
    texts = [issue.body, issue.body.replace("colon != NULL", "colon")]
    for turn in range(8):
        issue.edit(texts[turn % 2])
        bot.settle()
    assert len([job for job in bot.done if job.kind == "triage"]) == 3
    assert {retry.reason for retry in bot.waiting} == {"over the quota of runs"}


def test_one_thread_and_one_person_leave_the_write_budget_to_others(github, project):
    bot = LocalService(github, writes_per_hour=240)  # 40 a minute
    issue = project.report_without_repro(by="stranger")
    texts = [(issue.title, issue.body), ("A question", "How do I add?")]
    for turn in range(12):
        issue.title, body = texts[turn % 2]
        issue.edit(body)
        bot.settle()
    for _ in range(3):
        project.report_without_repro(by="stranger")
        bot.settle()
    assert len(project.writes()) == 12

    bot.retry(20)  # a job that waits uses nothing up
    honest = project.report_without_repro(by="honest")
    issue.comment("/crashbot help")
    bot.settle()
    assert "crash: needs info" in honest.labels and replies(issue), "a maintainer is heard even in that thread"


def test_strangers_commands_are_asked_about_at_most_once(bot, project):
    issue = project.report_without_repro()
    bot.settle()
    for number in range(10):
        issue.comment("/repro", by=f"idler{number}")
        issue.comment("/not-a-crash", by=f"meddler{number}")
    bot.taken = len(bot.github.deliveries)

    def permissions_asked():
        before = len(project.calls())
        for number in range(10):
            bot.context(project).repository.forget_role(f"meddler{number}")
        issue.comment("Me too", by="passer-by")
        bot.settle()
        return sum("/permission" in call.path for call in project.calls()[before:])

    assert [permissions_asked(), permissions_asked()] == [10, 0] and main_comment(issue)


def test_a_preview_fetches_no_link_and_no_commit(bot, project, monkeypatch):
    project.report_without_repro()
    bot.settle()
    monkeypatch.setattr("bot.attachments.fetch_links", None)  # to call it is an error
    issue = project.repo.open_issue(TITLE, f"{MESSAGE}\nhttps://github.com/user-attachments/files/1/input.zip")
    before = len(bot.github.calls)
    handle(bot.services, bot.context(project).job.then("preview", number=issue.number, asked=time.time() - 600))
    assert not [call for call in bot.github.calls[before:] if call.path.startswith("/git/")]
    (comment,) = said(issue)
    assert "#1" in comment.body and "Please add" not in comment.body


def test_no_comment_of_the_largest_size_holds_up_the_search_for_commands():
    pieces = ["![", "[", "<!--", "<a ", "`", "``x", "\\", "&#", "<", "> ", "- ", "|", "[a]:", "*a", "\n", "/repro "]
    chance = random.Random(15)
    units = [*pieces, *("".join(chance.sample(pieces, 3)) for _ in range(8))]
    script = (
        "import sys; from bot.commands.parsing import *\n"
        f"for unit in {units!r}:\n"
        "    text = '/repro\\n' + unit * (65_000 // len(unit))\n"
        "    assert find_calls(Comment(id=1, body=text), ['repro']), unit; has_code_block(text)"
    )
    # Quadratic work on any one of these takes minutes.
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120, cwd=Path(__file__).parents[2])
