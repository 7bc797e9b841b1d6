"""What a thread gets unasked, through the real receiver, Redis, worker and sandbox."""

from bot.model.findings import Verdict
from tests.support.hosting import ASSERTING, FIXED, NO_BUILDS, TITLE, Hosted, has_ended, report_text, running_repros
from tests.support.projects import CONFIG, issue_body, tally_project
from tests.support.service import findings_of, main_comment, replies, said, visible_text

NEEDS_INFO = {"crash", "crash: needs info"}


def test_a_crash_is_built_run_and_answered_in_one_comment(service, tmp_path):
    tally = tally_project(tmp_path)
    project = Hosted(tally, service.github.add_repository("acme/tally", tmp_path, private=True))
    issue = project.repo.open_issue("tally segfaults", issue_body(tally.reported))
    opened = service.github.deliveries[-1]
    service.settle()

    (comment,) = said(issue)
    assert len(comment.history) == 1, "the e-mail holds the verdict"
    assert findings_of(issue).reported.revision.id == project.tally.reported
    assert "Reproduced" in visible_text(comment) and project.tally.fix[:7] in visible_text(comment)
    assert set(issue.labels) == {"crash", "crash: reproduced", "crash: fixed"}
    assert project.repo.labels["crash: fixed"][0] != "ededed" and project.repo.labels["crash: fixed"][1]
    assert issue.reactions == {"crashbot[bot]"}
    assert {line["delivery"] for line in service.log(issue) if line["job"] == "triage"} == {opened[2]}

    calls = len(project.calls())
    assert service.github.send(opened) == 202
    service.settle()
    assert len(project.calls()) == calls, "a redelivery is dropped in the receiver"

    metrics = service.metrics()
    assert metrics['crashbot_verdicts_total{verdict="reproduced"}'] >= 1
    assert metrics['crashbot_cache_uses_total{result="miss"}'] >= 2
    assert metrics["crashbot_first_answer_seconds_count"] >= 1
    assert metrics[f'crashbot_rate_limit_remaining{{installation="{project.repo.installation.id}"}}'] == 5000
    assert metrics['crashbot_queue_depth{queue="build"}'] == 0


def test_what_is_no_crash_gets_nothing(service, hosted):
    project = hosted()
    project.repo.open_issue("Please support negative weights", "It would be nice to write `weight:-2`.")
    project.repo.open_issue("Docs", None, by=None)
    project.propose({"README": "x\n"}, body=report_text(project.tally.reported)).comment("Looks good")
    service.settle()
    assert project.calls() and not project.writes()


def test_it_asks_once_for_what_is_missing_and_runs_when_it_comes(service, hosted):
    project = hosted()
    issue = project.report_without_repro()
    service.settle()
    assert "Please add" in main_comment(issue).body and set(issue.labels) == NEEDS_INFO

    issue.comment("I see this too.", by="passer-by")
    issue.edit(f"Hello!\n\n{issue.body}")
    service.settle()
    assert len(main_comment(issue).history) == 1
    assert len([line for line in service.log(issue) if line["job"] == "triage" and "done" in line["message"]]) == 1

    issue.comment(report_text(), by="reporter")
    service.settle()
    assert len(said(issue)) == 1 and findings_of(issue).verdict is Verdict.REPRODUCED
    assert set(issue.labels) == {"crash", "crash: reproduced"}


def test_an_edit_stops_the_slow_job_and_its_result_never_shows(service, hosted):
    project = hosted()
    issue = project.report_slow(150)
    (repro,) = service.wait_for(lambda: running_repros(service))
    issue.edit(issue.body.replace("nap 150\nweight\n", "1\n"))
    service.settle()
    assert has_ended(repro)
    assert findings_of(issue).verdict is Verdict.NOT_REPRODUCED and len(main_comment(issue).history) == 1


def test_labels_are_renamed_switched_off_and_follow_the_crashing_path(service, hosted):
    config = (
        "labels: {crash: 'type: crash', needs_info: false}\ncomponents: {'area: core': '*.c', 'area: docs': 'docs/*'}\n"
    )
    project = hosted(NO_BUILDS + config)
    project.repo.labels["area: core"] = ("123456", "Chosen by people")
    issue = project.report_without_repro()
    service.settle()
    assert set(issue.labels) == {"type: crash", "area: core"}
    assert project.repo.labels["area: core"] == ("123456", "Chosen by people")


def test_it_removes_only_its_own_labels_and_never_puts_one_back(service, hosted):
    project = hosted(NO_BUILDS)
    issue = project.report_without_repro()
    service.settle()
    issue.remove_label("crash")
    issue.add_label("crash: flaky")
    issue.add_label("urgent")
    issue.edit(report_text(project.tally.reported))
    service.settle()
    assert set(issue.labels) == {"crash: flaky", "urgent"}


def test_on_command_mode_is_silent_until_a_label_or_a_command_asks(service, hosted):
    project = hosted(NO_BUILDS + "mode: on-command\ntrigger_labels: Needs triage\n")
    labelled, commanded = project.report_without_repro(), project.report_without_repro()
    labelled.add_label("bug")
    service.settle()
    assert not project.writes()

    labelled.add_label("needs triage", by="labeler[bot]")
    commanded.comment("/triage")
    service.settle()
    assert [len(said(issue)) for issue in (labelled, commanded)] == [1, 1]
    assert findings_of(labelled).verdict is findings_of(commanded).verdict is Verdict.NEEDS_INFO


def test_a_dry_run_writes_nothing_and_logs_what_it_would_say(service, hosted):
    project = hosted(NO_BUILDS + "mode: dry-run\n")
    issue = project.report_without_repro()
    issue.comment("/crashbot help")
    service.settle()
    assert not project.writes()
    would_send = str([line.get("would_send") for line in service.log(issue)])
    assert "Please add" in would_send and "crash: needs info" in would_send and "/bisect [GOOD..BAD]" in would_send


def test_a_broken_config_is_reported_once_to_whoever_can_mend_it(service, hosted):
    project = hosted(NO_BUILDS)
    commit = project.commit("Tune the bot", {".github/crashbot.yml": "mdoe: auto\n"})
    first, second = project.report_without_repro(), project.report_without_repro()
    second.comment("/repro", by="reporter")
    service.settle()
    (told,) = project.repo.commit_comments
    assert told["commit_id"] == commit and "`mdoe`" in told["body"] and "`mode`" in told["body"]
    assert not said(first) and not said(second) and not first.labels

    first.comment("/repro")
    first.comment("/bisect")
    service.settle()
    (reply,) = replies(first)
    assert "`mdoe`" in reply

    project.commit("Mend the config", {".github/crashbot.yml": NO_BUILDS})
    service.settle()
    later = project.report_without_repro()
    service.settle()
    assert set(later.labels) == NEEDS_INFO


def test_a_report_by_a_bot_is_triaged(service, hosted):
    issue = hosted(NO_BUILDS).report_without_repro(by="fuzzer[bot]")
    service.settle()
    assert set(issue.labels) == NEEDS_INFO


def test_a_deleted_comment_stays_deleted_until_there_is_news(service, hosted):
    project = hosted(NO_BUILDS)
    issue = project.report_without_repro()
    service.settle()
    main_comment(issue).delete()
    issue.comment("Any news?", by="reporter")
    service.settle()
    assert not said(issue)
    issue.comment("/triage")
    service.settle()
    assert main_comment(issue) and not replies(issue)


def test_an_issue_that_is_edited_into_no_crash_loses_comment_and_labels(service, hosted):
    issue = hosted(NO_BUILDS).report_without_repro()
    service.settle()
    issue.title = "A question"
    issue.edit("Never mind: how are weights written?")
    service.settle()
    assert not said(issue) and not issue.labels


def test_deleted_locked_and_closed_issues_end_cleanly(service, hosted):
    project = hosted(NO_BUILDS)
    with service.deliveries_held():
        deleted, locked, closed = (project.report_without_repro() for _ in range(3))
        deleted.delete()
        locked.lock()
        closed.close()
    service.settle()
    assert not project.writes()

    locked.lock(False)
    closed.reopen()
    service.settle()
    assert main_comment(closed) and main_comment(locked)
    assert not [line for issue in (deleted, locked, closed) for line in service.log(issue) if line["level"] == "error"]


def test_a_transferred_issue_keeps_one_comment_whose_old_record_is_void(service, hosted):
    old_home, new_home = hosted(NO_BUILDS), hosted(NO_BUILDS)
    issue = old_home.report_without_repro()
    service.settle()
    moved = issue.transfer(new_home.repo)
    assert main_comment(moved) and not findings_of(moved)
    service.settle()
    assert len(said(moved)) == 1 and new_home.repo.name in main_comment(moved).body and findings_of(moved)

    twin = old_home.report_without_repro()
    service.settle()
    assert not findings_of(twin).duplicates


def test_a_renamed_repository_is_followed_even_without_its_webhook(service, hosted):
    project = hosted(NO_BUILDS)
    project.report_without_repro()
    service.settle()
    with service.deliveries_held(lost=True):
        project.repo.rename(project.repo.name + "-two")
    issue = project.report_without_repro()
    service.settle()
    assert "/tally-two/blob/" in main_comment(issue).body


def test_a_removed_installation_ends_its_work_and_its_data(service, hosted):
    project = hosted(NO_BUILDS)
    service.github.announce_installation(project.repo.installation)
    project.report_without_repro()
    service.settle()
    with service.deliveries_held():
        service.github.announce_installation(project.repo.installation, "deleted")
        late = project.report_without_repro()
    service.settle()
    service.wait_for(lambda: not service.redis.keys(f"*:repo:{project.repo.id}:duplicates*"))
    assert not said(late) and not [line for line in service.log(late) if line["level"] == "error"]


def test_a_release_that_fixes_it_is_announced_once(service, hosted):
    project = hosted()
    issue = project.report()
    service.settle()
    project.repo.release("v1.0")
    service.settle()
    assert not replies(issue)

    project.commit("Rework the parser", {"tally.c": FIXED}, tag="v1.1")
    for _ in range(2):
        project.repo.release("v1.1")
        service.settle()
    (reply,) = replies(issue)
    assert "fixed" in reply and "crash: fixed" in issue.labels and issue.state == "open"


def test_rechecks_keep_to_their_budget_and_take_a_new_likely_fix_first(service, hosted):
    project = hosted(CONFIG.replace("limits: {", "limits: {rechecks_per_day: 1, "))
    older = project.repo.open_issue("It crashes", report_text(project.tally.reported))
    service.settle()
    cited = project.report()
    service.settle()
    project.commit(f"Skip such lines\n\nFixes #{cited.number}", {"NOTES": "To do.\n"})
    project.repo.release("v1.1")
    service.settle()
    rechecked = [issue for issue in (older, cited) if any(line["job"] == "recheck" for line in service.log(issue))]
    assert rechecked == [cited]


def test_a_closing_commit_is_checked_and_only_a_remaining_crash_is_spoken_of(service, hosted):
    project = hosted()
    issue = project.report()
    twin = project.repo.open_issue(TITLE, report_text(project.tally.reported, lines="wide\n"))
    service.settle()
    half = ASSERTING.replace("assert(", "if (line[1] == 'e') return 0; assert(")
    commit = project.commit("Skip weights without a value", {"tally.c": half})
    issue.close(merge_commit=commit)
    service.settle()
    assert not replies(issue)
    (reply,) = replies(twin)
    assert "still crashes" in reply and commit[:10] in reply
