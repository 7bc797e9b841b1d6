"""Duplicates, regressions and open pull requests, as the service finds them."""

from tests.support.hosting import ASSERTING, FIXED, MESSAGE, NO_BUILDS, TITLE
from tests.support.service import findings_of, main_comment, said


def duplicates(issue):
    return [(each.number, each.is_open) for each in findings_of(issue).duplicates]


def test_old_issues_are_indexed_on_installation_in_silence_and_within_the_rate_limit(service, hosted):
    project = hosted(NO_BUILDS)
    with service.deliveries_held(lost=True):
        other = project.repo.open_issue(TITLE, MESSAGE.replace("parse_weight", "read_header").replace("colon", "line"))
        for number in range(100):
            project.repo.open_issue(f"Wish {number}", "It would be nice.")
        closed, still_open = project.report_without_repro(), project.report_without_repro()
        closed.close()
    nearly_spent = {"X-RateLimit-Remaining": 50}
    service.github.add_fault(f"GET .*/{project.repo.id}/issues$", status=None, headers=nearly_spent)
    service.github.announce_installation(project.repo.installation)
    service.wait_for(lambda: any("kept for new issues" in line["message"] for line in service.log(other)))
    service.bring_forward(f"index-{project.repo.id}-1")
    service.settle()
    still_open.comment("+1", by="passer-by")
    service.settle()
    assert not project.writes()

    issue = project.report_without_repro()
    service.settle()
    assert duplicates(issue) == [(closed.number, False), (still_open.number, True)]
    assert f"#{closed.number}" in main_comment(issue).body and "crash: duplicate" not in issue.labels


def test_the_same_crash_on_a_revision_that_holds_the_old_fix_is_a_regression(service, hosted):
    project = hosted(fixed=True)
    old = project.report_without_repro()
    service.settle()
    old.close(commit=project.tally.fix)
    broken_again = project.commit("Speed up the parser", {"tally.c": ASSERTING + "\n"})
    before_the_fix, after_it = project.report(), project.report(broken_again)
    service.settle()
    assert not findings_of(before_the_fix).duplicates[0].regression
    first = findings_of(after_it).duplicates[0]
    assert (first.number, first.fixed_by, first.regression) == (old.number, project.tally.fix, True)
    assert "crash: regression" in after_it.labels and "crash: regression" not in before_the_fix.labels


def test_open_pull_requests_that_touch_the_crash_site_are_named(service, hosted):
    project = hosted(NO_BUILDS)
    touching = project.propose({"tally.c": FIXED}, title="Accept weights without a value, @everyone")
    project.propose({"README": "Other.\n"})
    project.propose({"tally.c": FIXED + "\n"}).close()
    issue = project.report_without_repro()
    service.settle()
    assert [pull.number for pull in findings_of(issue).open_pull_requests] == [touching.number]
    assert f"#{touching.number}" in main_comment(issue).body and "@everyone" not in main_comment(issue).body


def test_one_repository_learns_nothing_of_another(service, hosted):
    private = hosted(NO_BUILDS, private=True)
    public = hosted(NO_BUILDS, owner=private.repo.installation.owner, name="sibling")
    private.repo.open_issue("Filler", "So that the numbers differ.")
    secret = private.report_without_repro()
    service.settle()
    with service.deliveries_held():
        issue = public.report_without_repro()
        issue.comment(main_comment(secret).body, by=service.github.login)  # a writer may paste one in
    service.settle()
    assert (
        len(said(issue)) == 1
        and not findings_of(issue).duplicates
        and private.repo.name not in main_comment(issue).body
    )
    git_tokens = [caller.only for caller in service.github.tokens.values() if private.repo.id in caller.only]
    assert git_tokens and set(git_tokens) == {(private.repo.id,)}
