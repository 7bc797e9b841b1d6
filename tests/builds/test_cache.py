import os
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from bot.builds.build_context import BuildContext
from bot.builds.cache import environment, evict, make_room
from bot.builds.daily import newest_of_the_day
from bot.host.scratch import tree_size
from bot.model.case import Project, Watcher
from bot.model.problems import ProblemKind, UnavailableError
from bot.sandbox.choose import choose_sandbox
from config.schema import RepoConfig


def fill(folder):
    (folder / "data").write_bytes(os.urandom(100_000))


def test_two_jobs_that_need_one_environment_build_it_once(tmp_path):
    builds, seen = [], []

    def make(folder):
        builds.append(folder)
        time.sleep(0.2)
        fill(folder)

    def job():
        with environment(tmp_path, "key", make) as folder:
            seen.append((folder / "data").stat().st_size)

    jobs = [threading.Thread(target=job) for _ in range(3)]
    for thread in jobs:
        thread.start()
    for thread in jobs:
        thread.join()
    assert (len(builds), seen) == (1, [100_000] * 3)


def test_a_killed_build_leaves_nothing_that_looks_finished(tmp_path):
    job = (
        "import os, pathlib, sys; from bot.builds.cache import environment\n"
        "def make(folder): (folder / 'half').touch(); os.kill(os.getpid(), 9)\n"
        "with environment(pathlib.Path(sys.argv[1]), 'key', make): pass"
    )
    assert subprocess.run([sys.executable, "-c", job, tmp_path]).returncode == -9
    with environment(tmp_path, "key", fill) as folder:
        assert [path.name for path in folder.iterdir()] == ["data"]


def test_the_cap_evicts_the_longest_unused_but_nothing_in_use(tmp_path, monkeypatch):
    folders = {}
    with environment(tmp_path, "held", fill) as folders["held"]:
        for key in ("old", "idle", "old"):
            with environment(tmp_path, key, fill) as folders[key]:
                time.sleep(0.02)
        monkeypatch.setenv("CRASHBOT_CACHE_GB", str(250_000 / 2**30))
        evict(tmp_path)
    assert {key for key, folder in folders.items() if folder.exists()} == {"held", "old"}


@pytest.mark.parametrize("change", [{"id": 2}, {"config": RepoConfig(tools=("cmake",))}])
def test_another_repository_or_other_tools_get_another_environment(tmp_path, change):
    def folder(project):
        context = BuildContext(project, choose_sandbox(), Watcher())
        with context.holds:
            return context.cached("Building", ["same recipe"], fill)

    project = Project("owner/name", RepoConfig(), tmp_path, id=1)
    assert folder(project) == folder(replace(project, name="owner/renamed")) != folder(replace(project, **change))


def test_a_days_issues_share_one_newest_commit(tmp_path):
    project = Project("owner/name", RepoConfig(), tmp_path)
    assert [newest_of_the_day(project, tip) for tip in ("morning", "evening")] == ["morning", "morning"]


def test_a_disk_smaller_than_the_cap_is_kept_from_filling(tmp_path, monkeypatch):
    def small_disk(_):
        used = tree_size(tmp_path)
        return SimpleNamespace(total=2_500_000, used=used, free=2_500_000 - used)

    monkeypatch.setattr(shutil, "disk_usage", small_disk)
    monkeypatch.setenv("CRASHBOT_MIN_FREE_MB", "1")
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/old.log").write_bytes(os.urandom(100_000))
    os.utime(tmp_path / "logs/old.log", (0, 0))
    for number in range(8):
        with environment(tmp_path, str(number), fill) as newest:
            assert small_disk(None).free >= 2 << 20
    assert newest.exists() and not (tmp_path / "logs/old.log").exists()
    assert not make_room(tmp_path, 3_000_000) and newest.exists()  # nothing is given up for room that can't be had
    assert make_room(tmp_path, 2_490_000) and not newest.exists()


def test_folders_that_cannot_be_evicted_count_towards_the_cap(tmp_path, monkeypatch):
    with environment(tmp_path, "key", fill) as folder:
        monkeypatch.setenv("CRASHBOT_CACHE_GB", str(150_000 / 2**30))
    evict(tmp_path)
    assert folder.exists()
    (tmp_path / "programs").mkdir()
    fill(tmp_path / "programs")
    evict(tmp_path)
    assert not folder.exists()


def test_a_full_disk_is_the_operators_problem_and_is_not_kept(tmp_path):
    with (
        pytest.raises(UnavailableError) as raised,
        environment(tmp_path, "key", lambda _: Path("/dev/full").write_text("x")),
    ):
        pass
    assert raised.value.problem.kind is ProblemKind.DISK_FULL
    with environment(tmp_path, "key", fill) as folder:
        assert (folder / "data").exists()
