"""What all tests share: one cache for the run, the sandboxes, and the command line."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import uuid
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


def skip_outside_ci(reason):
    """In CI, a sandbox test that can't run must not pass for one that did."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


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
        skip_outside_ci("no Docker engine answers")
    return _docker


@pytest.fixture(scope="session")
def bare_image(docker, tmp_path_factory):
    """An image with only Debian's essential packages, copied from this host: no git, compiler, Python or CA bundle."""
    if not shutil.which("dpkg-query"):
        skip_outside_ci("a bare image is made from a Debian or Ubuntu host")
    listed = subprocess.check_output(["dpkg-query", "-W", "-f", "${Essential} ${binary:Package}\n"], text=True)
    packages = [line.split()[1] for line in listed.splitlines() if line.startswith("yes")]
    files = subprocess.check_output(["dpkg-query", "-L", "libc6", "mawk", *packages], text=True).splitlines()
    files = {file for file in files if Path(file).is_file() and not file.startswith(("/usr/share", "/etc", "/var"))}
    programs = [file for file in files if "bin/" in file]
    files |= set(re.findall(r"(/\S+) \(0x", subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout))
    alternatives = ["/usr/bin/awk", "/usr/bin/which"]  # links that no package lists
    archive, image = tmp_path_factory.mktemp("image") / "root.tar", f"crashbot-test-{uuid.uuid4().hex}"
    with tarfile.open(archive, "w", dereference=True) as tar:
        for root in ("bin", "sbin", "lib", "lib64"):
            link = tarfile.TarInfo(root)
            link.type, link.linkname = tarfile.SYMTYPE, f"usr/{root}"
            tar.addfile(link)
        for name, file in {f"usr{file.removeprefix('/usr')}": file for file in [*files, *alternatives]}.items():
            tar.add(file, name)
    subprocess.run(["docker", "import", archive, image], check=True, capture_output=True)
    yield image
    docker("rmi", image)


@pytest.fixture(params=["bubblewrap", "docker"])
def sandbox(request):
    if request.param == "docker":
        request.getfixturevalue("docker")
    elif sys.platform != "linux":
        skip_outside_ci("bubblewrap runs only on Linux")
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
