"""The dashboard, served from a real Redis that real triages have filled."""

import re
import threading
from types import SimpleNamespace

import pytest
import requests
from werkzeug.serving import make_server

from bot.dashboard.pacing import MAX_REQUESTS, BusyError, Pacer
from bot.model.outcome import Attempt
from bot.model.revision import Revision
from bot.service.job import FaultError, Job
from bot.service.retries import after_error
from bot.service.store import SERVED
from bot.service.work import logs
from bot.web import create_app
from config.redaction import keep_secret
from config.settings import Settings
from tasks.local_redis import local_redis
from tasks.redis_store import RedisStore, connect
from tasks.unfinished import UnfinishedJobs
from tests.support.browser import needs_browser, page_after_scripts
from tests.support.hosting import MESSAGE, NO_BUILDS, TITLE, host_tally, report_text
from tests.support.local_service import LocalService
from tests.support.service import free_port, main_comment

TOKEN = "the operator's own token"
HOSTILE = '<script>document.title = "ran"</script><img src=x onerror="document.title = \'ran\'">'


@pytest.fixture(scope="module")
def site(github, tmp_path_factory):
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    with local_redis(tmp_path_factory.mktemp("r")) as (url, _):
        options = {"REDIS_URL": url, "dashboard_url": address, "operator_token": TOKEN}
        settings = Settings(**github.settings, **options)
        redis = connect(settings)
        bot = LocalService(github, RedisStore(redis, settings), **options)
        public = host_tally(github, tmp_path_factory.mktemp("git"), fixed=True)
        private = host_tally(github, tmp_path_factory.mktemp("git"), NO_BUILDS, private=True)
        fixed = public.repo.open_issue(f"Abort {HOSTILE}", report_text(public.tally.reported))
        public.repo.open_issue(TITLE, MESSAGE.replace("parse_weight", "read_header").replace("colon", "line"))
        public.report_without_repro()
        closed = public.report_without_repro()
        private.report_without_repro()
        bot.settle()
        closed.close()
        bot.settle()
        for project in (public, private):
            bot.services.store.put(SERVED, str(project.repo.id), "1")
        logs.AttemptLogs(bot.context(public).storage, 1).add(Attempt(Revision("1.0"), f"echo {HOSTILE}"), HOSTILE)

        server = make_server("127.0.0.1", port, create_app(settings), threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(
            url=f"{address}/dashboard",
            bot=bot,
            public=public,
            private=private,
            fixed=fixed,
            redis=redis,
            settings=settings,
        )
        server.shutdown()


def names_on(page):
    return [name for name, hidden in re.findall(r'data-name="(#\d+)".*?data-twins="\d*"( hidden)?', page) if not hidden]


def test_it_is_off_until_it_has_an_address(site):
    off = create_app(site.settings.model_copy(update={"dashboard_url": None})).test_client()
    assert off.get(f"/dashboard/{site.public.repo.id}").status_code == 404


def test_open_crashes_are_listed_by_state_with_duplicates_under_their_first(site):
    assert names_on(requests.get(f"{site.url}/{site.public.repo.id}").text) == ["#1", "#3", "#2"]


def test_the_comment_links_to_a_page_with_every_attempt_and_its_log(site):
    address = f"{site.url}/{site.public.repo.id}/1"
    assert address in main_comment(site.fixed).body
    page = requests.get(address).text
    assert "$ tally numbers.txt" in page and site.public.tally.fix[:10] in page
    first, *_, planted = (requests.get(f"{address}/logs/{key}") for key in re.findall(r"/logs/(\w+)", page))
    assert "Assertion `colon != NULL' failed" in first.text
    assert planted.text == HOSTILE and planted.headers["Content-Type"].startswith("text/plain")
    assert planted.headers["X-Content-Type-Options"] == "nosniff"
    assert requests.get(f"{site.url}/{site.public.repo.id}/2/logs/{first.url[-16:]}").status_code == 404


@needs_browser
def test_in_a_browser_it_filters_and_text_stays_text(site, tmp_path):
    listing = page_after_scripts(f"{site.url}/{site.public.repo.id}#group=FIXED", tmp_path)
    assert names_on(listing) == ["#1"] and "<title>Crashes in" in listing
    page = page_after_scripts(f"{site.url}/{site.public.repo.id}/1", tmp_path)
    assert "$ echo &lt;script&gt;" in page and not re.search("<img|<script", page)


def test_a_private_repository_looks_like_none_at_all(site):
    key = site.private.repo.id
    for path in (f"{key}", f"{key}/1", f"{key}/1/logs/0", "1", "operator"):
        answer = requests.get(f"{site.url}/{path}", headers={"Authorization": "Bearer guess"})
        assert answer.status_code == 401 and site.private.repo.name not in answer.text
    front = requests.get(f"{site.url}/").text
    assert site.public.repo.name in front and site.private.repo.name not in front


@pytest.mark.parametrize(("login", "status"), [("maintainer", 200), ("stranger", 403)])
def test_github_decides_who_sees_a_private_repository(site, github, login, status):
    github.signed_in, visitor, address = login, requests.Session(), f"{site.url}/{site.private.repo.id}/1"
    link = re.search(r'href="(\S+authorize\S+)"', visitor.get(address).text)[1].replace("&amp;", "&")
    assert requests.get(link).status_code == 403, "another browser can't finish this sign-in"
    assert visitor.get(link).status_code == status
    assert (TITLE in visitor.get(address).text) is (status == 200)
    assert visitor.get(f"{site.url}/operator").status_code == visitor.get(f"{site.url}/1").status_code == 401


def test_a_repository_that_is_made_private_is_closed_at_once(site, monkeypatch):
    repo = site.public.repo
    for is_private, status in ((True, 401), (False, 200)):
        monkeypatch.setattr(repo, "private", is_private)
        repo.announce("repository", "maintainer", action="privatized" if is_private else "publicized")
        site.bot.settle()
        assert requests.get(f"{site.url}/{repo.id}").status_code == status


def test_the_operator_signs_in_and_sees_what_is_stuck_and_queued(site):
    jobs, visitor = UnfinishedJobs(site.redis, site.settings), requests.Session()
    stuck, queued = (Job(kind="triage", repository=site.private.repo.id, number=n, waits=5) for n in (7, 8))
    jobs.submit(stuck)
    jobs.submit(queued)
    jobs.put_off(after_error(stuck, FaultError(f"it printed {HOSTILE}", 60), site.settings))
    assert visitor.post(f"{site.url}/sign-in", {"token": "guess"}).status_code == 401
    assert visitor.post(f"{site.url}/sign-in", {"token": TOKEN, "next": "//127.0.0.1:1/"}).url == f"{site.url}/"
    page = visitor.get(f"{site.url}/operator").text
    assert re.search(r">Stuck</h2>.*#7.*it printed &lt;script.*>Queued</h2>.*#8", page, re.DOTALL)
    assert visitor.get(f"{site.url}/{site.private.repo.id}").ok


def test_logs_are_capped_lose_their_secrets_and_expire(site, monkeypatch):
    monkeypatch.setattr(logs, "MAX_ATTEMPTS", 2)
    monkeypatch.setattr(logs, "DAILY_CHARACTERS", logs.MAX_LOG_CHARACTERS * 5 // 2)
    keep_secret("known-only-to-us")
    kept = logs.AttemptLogs(site.bot.context(site.private).storage, 9)
    for version in "123":
        kept.add(Attempt(Revision(version), "run"), f"first \udcff{'x' * 10**6} known-only-to-us last")
    whole, short = (kept.log(attempt.key) for attempt in kept.attempts())
    assert len(whole) < logs.MAX_LOG_CHARACTERS + 50 and len(short) < logs.SHORT_LOG_CHARACTERS + 50
    assert whole.startswith("first") and whole.endswith("[redacted] last") and "characters left out" in whole
    assert [0 < site.redis.ttl(key) <= logs.LOG_SECONDS for key in site.redis.keys("*:1:9")] == [True, True]


def test_pages_never_take_all_of_the_receivers_threads():
    pacer = Pacer()
    places = [pacer.place() for _ in range(MAX_REQUESTS)]
    for place in places:
        place.__enter__()
    with pytest.raises(BusyError), pacer.turn():
        pass
    places[0].__exit__(None, None, None)
    with pacer.turn():
        pass
