"""Workers, each with a cache of its own, that share builds through a store."""

import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from bot.builds import store
from bot.host.programs import tool
from bot.model.case import Watcher
from tests.support.repos import Repo
from tests.support.service import free_port, wait_for


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    data, port = tmp_path_factory.mktemp("s3"), free_port()
    (data / "builds").mkdir()
    url = f"http://127.0.0.1:{port}"
    variables = {"MINIO_ROOT_USER": "made-up", "MINIO_ROOT_PASSWORD": "made-up-secret", "HOME": str(data.parent)}
    variables |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}

    def is_up():
        with suppress(requests.ConnectionError):
            return requests.get(f"{url}/minio/health/cluster").ok

    command = [tool("minio", "minio-server"), "server", "--quiet", "--address", f"127.0.0.1:{port}", data]
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(is_up)
            yield url
        finally:
            server.kill()


def use_s3(monkeypatch, endpoint, folder):
    monkeypatch.setenv("CRASHBOT_BUILD_STORE", f"s3://builds/{folder}")
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made-up")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
    monkeypatch.setenv("AWS_ALLOW_HTTP", "true")


@pytest.fixture(params=["file", pytest.param("s3", marks=pytest.mark.slow)])
def any_store(request, tmp_path, monkeypatch):
    monkeypatch.setenv("CRASHBOT_BUILD_STORE", (tmp_path / "store").as_uri())
    if request.param == "s3":
        use_s3(monkeypatch, request.getfixturevalue("s3_server"), tmp_path.name)


@pytest.fixture
def worker(tmp_path):
    def work(name, before=lambda: None):
        def build(folder):
            before()
            work.builders.append(name)
            (folder / "program").write_text(f"built by {name}")
            (folder / "python").symlink_to("/opt/python/bin/python")

        folder = tmp_path / name / "root"
        folder.mkdir(parents=True)
        store.fetch_or_build("key", folder, build, tmp_path / name, Watcher())
        assert (folder / "python").readlink() == Path("/opt/python/bin/python")
        return (folder / "program").read_text()

    work.builders = []
    return work


def test_workers_that_need_one_build_compile_it_once(any_store, worker):
    with ThreadPoolExecutor() as pool:
        results = set(pool.map(lambda name: worker(name, lambda: time.sleep(0.3)), "abc"))
    assert len(worker.builders) == 1 and results == {f"built by {worker.builders[0]}"}


def test_a_lease_is_kept_while_its_worker_lives_and_taken_over_when_it_dies(any_store, worker, monkeypatch):
    monkeypatch.setattr(store, "LEASE_SECONDS", 0.6)
    assert store._SharedBuild(store.store_url(), "key")._take_lease()  # as a worker that is then killed
    started = threading.Event()
    with ThreadPoolExecutor() as pool:
        pool.submit(worker, "slow", lambda: (started.set(), time.sleep(2)))
        assert started.wait(30)
        assert worker("patient") == "built by slow"


def test_a_damaged_entry_is_built_anew_and_replaced(worker, tmp_path, monkeypatch):
    monkeypatch.setenv("CRASHBOT_BUILD_STORE", (tmp_path / "store").as_uri())
    worker("a")
    with (tmp_path / "store/v1/key.tar.gz").open("ab") as archive:
        archive.write(b"x")
    assert [worker("b"), worker("c")] == ["built by b", "built by b"]


def test_a_store_that_is_down_only_costs_time(worker, monkeypatch):
    use_s3(monkeypatch, f"http://127.0.0.1:{free_port()}", "down")
    assert worker("a") == "built by a"


def test_a_commit_that_is_gone_from_the_cache_comes_from_the_store(any_store, open_catalog, tmp_path):
    repo = Repo(tmp_path / "git")
    commit = repo.commit("Start", {"a.c": '#include <stdio.h>\nint main(void) { puts("runs"); }'})
    opened = open_catalog("builds: [{source: mkdir $PREFIX/bin && cc a.c -o $PREFIX/bin/a}]", repo.path)
    opened.environment(commit).mounts[0].source.parent.rename(tmp_path / "gone")
    opened.context.holds.close()
    assert opened.catalog.is_built(opened.revision(commit), opened.context)
    assert (opened.run(commit, "a"), opened.compilations) == ("runs", 1)
