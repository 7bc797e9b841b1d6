"""Repositories and people take turns at the workers, and the operator sees what is stuck."""

import pytest

from bot.service.job import Job, OperatorFaultError
from bot.service.retries import after_error
from bot.web import create_app
from config.settings import Settings
from tasks.broker import queue_key
from tasks.local_redis import local_redis
from tasks.redis_store import connect
from tasks.unfinished import UnfinishedJobs
from tests.support.hosting import host_tally, running_repros
from tests.support.service import Service, findings_of


@pytest.fixture
def settings(tmp_path_factory):
    with local_redis(tmp_path_factory.mktemp("r")) as (url, _):
        yield Settings(REDIS_URL=url, GITHUB_WEBHOOK_SECRET="secret", metrics_token="let me see")


def test_a_flood_from_one_repository_or_person_does_not_come_first(settings):
    redis = connect(settings)
    jobs = UnfinishedJobs(redis, settings)
    queued = [(1, "flooder")] * 4 + [(1, "honest"), (2, "other"), (2, "other")]
    for number, (repository, sender) in enumerate(queued):
        jobs.submit(Job(kind="triage", queue="build", id=str(number), repository=repository, sender=sender))
    order = []
    while message := redis.rpop(queue_key("build")):
        name = jobs.next_in_turn(message.split('"argsrepr": "(\'')[1].split("'")[0])
        if jobs.start(name):
            order.append(int(name))
            jobs.finish(name)
    assert order == [0, 5, 4, 6, 1, 2, 3] and len(jobs) == 0


def test_health_and_metrics_show_a_job_that_needs_the_operator(settings):
    jobs, client = UnfinishedJobs(connect(settings), settings), create_app(settings).test_client()
    job, statuses = Job(kind="triage"), []
    jobs.submit(job)
    for _ in range(3):
        retry = after_error(job, OperatorFaultError("less than 500 MB are free in /var/cache", 1), settings)
        jobs.put_off(retry)
        job = retry.job
        statuses.append(client.get("/healthz").status_code)
    assert statuses == [200, 200, 503] and "/var" not in client.get("/healthz").text
    assert client.get("/livez").status_code == 200
    assert "crashbot_stuck_jobs 1.0" in client.get("/metrics", headers={"Authorization": "Bearer let me see"}).text
    jobs.finish(job.id)
    assert client.get("/healthz").text == "ok\n"


@pytest.mark.slow
def test_a_slow_passing_repro_makes_way_between_its_runs(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("s"), turn_seconds=1) as service:
        project = host_tally(service.github, tmp_path_factory.mktemp("git"))
        slow = project.report(lines="nap 1\n1\n", by="stranger")
        service.wait_for(lambda: running_repros(service))
        honest, seen = project.report(by="honest"), set()
        service.wait_for(lambda: seen.update(running_repros(service)) or "crash: reproduced" in honest.labels)
        assert len(seen) < 10
        service.settle()
        assert findings_of(slow).not_reproduced and findings_of(slow).reported.outcome.runs == 20
