"""What all tests share: one cache for the run, the sandboxes, and the command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bot.host.programs import tool
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.oci import SKELETON


def _docker(*arguments):
    """Its output, or None where no engine answers."""
    try:
        done = subprocess.run(["docker", *arguments], capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        before = set((_docker("images", "--quiet", SKELETON) or "").split())
        config.add_cleanup(
            lambda: [
                _docker("rmi", made) for made in set((_docker("images", "--quiet", SKELETON) or "").split()) - before
            ]
        )


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """Parallel workers share it. Tools fetched into it go on the PATH, for tests with a cache of their own."""
    base = tmp_path_factory.getbasetemp()
    cache = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CRASHBOT_CACHE", str(cache))
        patch.delenv("GITHUB_TOKEN", raising=False)
        if sys.platform == "linux":
            patch.setenv("PATH", str(tool("bwrap", "bubblewrap>=0.8", knows="--disable-userns").parent), os.pathsep)
        yield cache


@pytest.fixture(scope="session")
def docker():
    if _docker("info") is None:
        pytest.skip("no Docker engine answers")
    return _docker


@pytest.fixture(params=["bubblewrap", "docker"])
def sandbox(request):
    if request.param == "docker":
        request.getfixturevalue("docker")
    elif sys.platform != "linux":
        pytest.skip("bubblewrap runs only on Linux")
    return choose_sandbox(request.param)


@pytest.fixture
def crashbot():
    """Runs the installed command. With `--json` and status 0, `.json` is its first object."""

    def run(*arguments, env=None, **options):
        command = [Path(sys.executable).with_name("crashbot"), *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=280, **options
        )
        done.json = json.loads(done.stdout.splitlines()[0]) if "--json" in arguments and done.returncode == 0 else None
        return done

    return run


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left to finish one alone."""
    slowest = ("test_faults.py", "test_source_builds.py", "test_releases.py")
    items.sort(key=lambda item: (item.path.name not in slowest, item.path.parent.name not in ("service", "sweep")))
