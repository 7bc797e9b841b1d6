"""Slash commands, through the real receiver, Redis, worker and sandbox."""

from bot.model.findings import Verdict
from tests.support.hosting import ASSERTING, FIXED, NO_BUILDS, has_ended, report_text, running_repros
from tests.support.projects import CONFIG
from tests.support.service import findings_of, main_comment, replies, said

REPLACEMENT = "`numbers.txt`:\n```\n1\n2\n```\n"


def test_only_people_with_triage_permission_are_heard(service, hosted):
    project = hosted(NO_BUILDS)
    project.repo.roles |= {"triager": "triage", "writer": "write", "helper[bot]": "write"}
    issue = project.repo.open_issue("A question", "How are weights written?")
    ignored = [issue.comment("/crashbot help", by=login) for login in ("stranger", "reporter", "helper[bot]")]
    ignored += [issue.comment(text) for text in ("> /triage", "`/triage`", "<!--\n/triage\n-->", "/help", "/assign me")]
    service.settle()
    assert not project.writes()

    heard = [issue.comment("/crashbot help", by=login) for login in ("triager", "writer")]
    service.settle()
    assert len(replies(issue)) == 2 and all("`/verify [#PR or REV]`" in reply for reply in replies(issue))
    assert all(comment.reactions for comment in heard) and not any(comment.reactions for comment in ignored)


def test_an_edit_runs_only_what_it_added_and_goes_by_who_edited(service, hosted):
    issue = hosted(NO_BUILDS).repo.open_issue("A question", "How are weights written?")
    comment = issue.comment("/bisect sideways", by="stranger")
    service.settle()
    comment.edit("/bisect sideways\n/duplicate", by="maintainer")
    service.settle()
    comment.edit("Sorry.\n\n/bisect sideways\n/duplicate", by="maintainer")
    service.settle()
    assert replies(issue) == ["Usage: `/duplicate #N`"]


def test_a_wrong_argument_gets_one_line(service, hosted):
    issue = hosted().report_without_repro()
    expected = {
        "/repro --upload-pack=x": "Usage: `/repro [REV…] [--with PKG]`",
        "/crashbot frobnicate": "`/crashbot help` lists them",
        "/duplicate #1": "itself",
        "/duplicate #99": "no issue 99",
        "/duplicate https://example.org/other/repo/issues/2": "another repository",
        "/verify": "`/verify #PR`",
        "/verify #1": "no pull request 1",
        "/reduce": "nothing to run yet",
    }
    service.settle()
    for command, phrase in expected.items():
        issue.comment(command)
        service.settle()
        assert phrase in replies(issue)[-1] and "\n" not in replies(issue)[-1]
    assert len(replies(issue)) == len(expected) and findings_of(issue).duplicate_of is None


def test_a_short_name_can_be_left_to_another_bot(service, hosted):
    issue = hosted(NO_BUILDS + "ignore_commands: [triage]\n").repo.open_issue("Odd result", "It prints 3.")
    issue.comment("/triage accepted")
    service.settle()
    assert not said(issue)
    issue.comment("/crashbot triage")
    service.settle()
    assert findings_of(issue).verdict is Verdict.NEEDS_INFO


def test_repro_at_revisions_bisect_and_reduce(service, hosted):
    project = hosted(fixed=True)
    tally, issue = project.tally, project.report(lines="1\n2\n3\nweight\n4\n5\n")
    issue.comment(f"/repro {tally.good[:12]}")  # while the triage is still running
    service.settle()
    assert f"`{tally.good[:10]}`: passes" in replies(issue)[0]

    issue.comment("/bisect")
    service.settle()
    findings = findings_of(issue)
    assert (findings.cause.after.id, findings.fix.after.id) == (tally.cause, tally.fix)
    assert tally.cause[:10] in replies(issue)[1] and tally.fix[:10] in replies(issue)[1]
    assert "crash: regression" in issue.labels and not findings.progress

    issue.comment("/reduce\n/related\n/repro 9.9.9")
    service.settle()
    texts = "\n".join(replies(issue)[2:])
    assert len(replies(issue)) == 5 and "Reduced from 17 to" in texts and "no build of `9.9.9`" in texts
    assert f"/commit/{tally.fix}" in texts and findings_of(issue).cause == findings.cause


def test_an_author_may_replace_the_repro_within_a_quota(service, hosted):
    issue = hosted().report()
    issue.comment(f"/repro\n{REPLACEMENT}", by="stranger")
    issue.comment(f"/repro --with anything\n{REPLACEMENT}", by="reporter")
    service.settle()
    assert findings_of(issue).verdict is Verdict.REPRODUCED
    assert replies(issue) == ["That form of `/repro` needs triage permission."]

    issue.comment(f"/repro\n{REPLACEMENT}", by="reporter")
    service.settle()
    issue.comment("/repro", by="reporter")
    service.settle()
    assert findings_of(issue).verdict is Verdict.NOT_REPRODUCED, "the replacement is remembered"

    for _ in range(2):
        issue.comment("/repro\n`numbers.txt`:\n```\nweight\n```", by="reporter")
        service.settle()
    issue.comment("Thanks", by="reporter")
    service.settle()
    assert len(replies(issue)) == 4 and "3 times a day" in replies(issue)[-1]
    assert findings_of(issue).verdict is Verdict.NOT_REPRODUCED, "a refused replacement stays void"


def test_verify_names_the_head_as_it_was_when_asked(service, hosted):
    project = hosted()
    issue = project.report()
    pull = project.propose({"tally.c": FIXED}, body=f"Fixes #{issue.number}.")
    asked_for = pull.head
    service.settle()
    with service.github.holding(f"GET .*/{project.repo.id}/pulls/{pull.number}$") as held:
        pull.comment("/verify")
        service.wait_for(held)
        pull.push(project.tally.repo.pull_request(pull.number, {"tally.c": ASSERTING + "\n"}, start=asked_for))
    service.settle()
    (reply,) = replies(pull)
    assert reply.startswith(f"#{issue.number}: **Verified") and asked_for[:7] in reply and not main_comment(pull)

    issue.comment(f"/verify #{pull.number}")
    service.settle()
    (verification,) = findings_of(issue).verifications
    assert verification.head == pull.head and not verification.fixes
    assert "Verified" not in replies(issue)[0] and pull.head[:10] in replies(issue)[0]


def test_verify_runs_the_test_that_a_pull_request_adds(service, hosted):
    project = hosted(CONFIG + "run: {.tally: 'tally {file}'}\n")
    with_test = project.propose({"tally.c": FIXED, "tests/no_value.tally": "weight\n"})
    without = project.propose({"tally.c": FIXED})
    with_test.comment("/verify")
    without.comment("/verify")
    service.settle()
    assert replies(with_test)[0].startswith("`tests/no_value.tally`: **Verified")
    assert "Nothing to check" in replies(without)[0]


def test_verify_takes_issues_linked_by_hand_in_this_repository(service, hosted):
    project, elsewhere = hosted(NO_BUILDS), hosted(NO_BUILDS)
    with service.deliveries_held(lost=True):
        _, linked, foreign = project.report(), project.report(), elsewhere.report()
    pull = project.propose({"tally.c": FIXED})
    pull.linked = [foreign, linked]
    pull.comment("/verify")
    service.settle()
    assert [line.partition(":")[0] for line in replies(pull)[0].split("\n\n")] == [f"#{linked.number}"]


def test_triage_in_a_review_comment_reads_that_review_thread(service, hosted):
    project = hosted()
    pull = project.propose({"README": "Better.\n"}, body="Built on commit 0123456789abcdef0123456789abcdef01234567.")
    report = pull.comment(report_text(project.tally.reported), by="reviewer", place="diff")
    command = pull.comment("/triage", place="diff", reply_to=report)
    pull.comment("/crashbot help", place="review")
    service.settle()
    assert command.reactions and findings_of(pull).verdict is Verdict.REPRODUCED and len(replies(pull)) == 1


def test_corrections_are_remembered_and_can_be_taken_back(service, hosted):
    project = hosted(NO_BUILDS)
    original, issue = project.repo.open_issue("Weights", "They go wrong."), project.report_without_repro()
    service.settle()
    correction = issue.comment(f"/duplicate #{original.number}")
    service.settle()
    issue.edit(issue.body.replace(project.tally.reported, project.tally.cause))
    service.settle()
    assert findings_of(issue).duplicate_of == original.number and "crash: duplicate" in issue.labels
    correction.delete()
    service.settle()
    assert "crash: duplicate" not in issue.labels and not replies(issue)

    issue.comment("/not-a-crash")
    service.settle()
    service.forget(project.repo)
    issue.edit(issue.body.replace(project.tally.cause, project.tally.reported))
    service.settle()
    assert not said(issue) and not issue.labels
    issue.comment("/triage")
    service.settle()
    assert main_comment(issue) and "crash" in issue.labels


def test_cancel_ends_the_sandbox_and_the_waiting_work(service, hosted):
    project = hosted()
    issue = project.report_slow(150)
    (repro,) = service.wait_for(lambda: running_repros(service))
    issue.comment("/bisect")
    issue.comment("/cancel", by="stranger")
    service.github.flush()
    service.wait_for(lambda: not [job for job in service.jobs() if job["kind"] == "comment"])
    assert not has_ended(repro)

    issue.comment("/cancel")
    service.settle()
    assert has_ended(repro) and replies(issue) == ["Cancelled `/bisect`."]
    assert "cancelled" in main_comment(issue).body and not findings_of(issue).progress


def test_commands_go_on_from_the_comment_when_redis_has_forgotten(service, hosted):
    project = hosted()
    issue = project.report()
    service.settle()
    service.forget(project.repo)
    issue.comment("Me too", by="reporter")
    service.settle()
    assert len(main_comment(issue).history) == 1

    for revision in (project.tally.good, project.tally.reported):
        issue.comment(f"/repro {revision}")
        service.settle()
    assert replies(issue)[1:] == [f"Ran the repro. `{project.tally.reported[:10]}`: same crash."]
    assert len(said(issue)) == 3 and {row.revision.id for row in findings_of(issue).probed} >= {project.tally.good}
    assert "weight" in main_comment(issue).body
