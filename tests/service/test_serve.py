"""`crashbot serve`, under tight limits: owners, quotas, the write budget, secrets and a clean end."""

import pytest

from tests.support.hosting import MESSAGE, NO_BUILDS, TITLE, has_ended, host_tally
from tests.support.service import Service, findings_of, main_comment, replies, said


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    limits = {"runs_per_person_hour": 2, "runs_per_repository_hour": 3, "writes_per_hour": 120, "quick_workers": 1}
    with Service(tmp_path_factory.mktemp("s"), "serve", owners="a,b,c,d", log_level="debug", **limits) as running:
        yield running


@pytest.fixture
def hosted(service, tmp_path_factory):
    return lambda owner, **options: host_tally(
        service.github, tmp_path_factory.mktemp("git"), NO_BUILDS, owner=owner, **options
    )


def was_put_off(service, issue, reason):
    return any(reason in line["message"] for line in service.log(issue))


def test_no_secret_reaches_the_log_or_a_comment(service, hosted):
    github = service.github
    project = hosted("a", private=True)
    key_line = github.private_key.splitlines()[3]
    issue = project.repo.open_issue(TITLE, MESSAGE.replace("colon != NULL", f"{github.webhook_secret} {key_line}"))
    github.add_fault(f"GET .*/{project.repo.id}/issues/1/events", 500, message=f"Echo {github.webhook_secret}")
    service.settle()
    assert "[redacted]" in main_comment(issue).body and "Echo [redacted]" in service.log_text()
    for secret in (github.webhook_secret, key_line, *github.tokens):
        assert secret not in service.log_text() + main_comment(issue).body


def test_other_owners_get_nothing_even_when_they_install_it(service, hosted):
    project = hosted("outsider")
    service.github.announce_installation(project.repo.installation)
    project.report_without_repro().comment("/triage")
    service.settle()
    assert not project.calls()


def test_a_flood_waits_and_starves_nobody(service, hosted):
    flooded, quiet = hosted("b"), hosted("c")
    by_one = [flooded.report_without_repro(by="flooder") for _ in range(3)]
    service.wait_for(lambda: was_put_off(service, by_one[2], "over the quota"))
    by_others = [flooded.report_without_repro(by=login) for login in ("second", "third")]
    service.wait_for(lambda: was_put_off(service, by_others[1], "over the quota"))
    elsewhere = quiet.report_without_repro(by="fourth")
    service.wait_for(lambda: all(map(findings_of, [*by_one[:2], by_others[0], elsewhere])))
    assert not said(by_one[2]) and not said(by_others[1])

    by_others[1].comment("/triage")
    service.wait_for(lambda: findings_of(by_others[1]))
    assert any(job["kind"] == "triage" and job["number"] == by_one[2].number for job in service.jobs()), (
        "it is not lost"
    )


def test_writes_keep_to_the_budget(service, hosted):
    project = hosted("d")
    issue = project.repo.open_issue("A question", "How?")
    for _ in range(11):
        issue.comment("/crashbot help")
    service.wait_for(lambda: was_put_off(service, issue, "write budget"))
    assert len(project.writes()) == 120 / 6 and len(replies(issue)) < 11


def test_it_stops_cleanly_with_all_its_processes(service):
    processes = service.descendants("serve")
    assert "redis-server" in [process.name() for process in processes]
    assert service.stop("serve") == 0
    assert all(map(has_ended, processes)) and "Traceback" not in service.log_text()
