"""One service for all tests that don't break it. Each test has a repository, and so an installation, of its own."""

import pytest

from tests.support.fake_github import FakeGitHub
from tests.support.hosting import NO_BUILDS, host_tally
from tests.support.local_service import LocalService
from tests.support.service import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("s"), build_workers=2, author_repros_per_day=3) as running:
        yield running


@pytest.fixture
def hosted(service, tmp_path_factory):
    """Makes a hosted project."""
    return lambda *config, **options: host_tally(service.github, tmp_path_factory.mktemp("git"), *config, **options)


@pytest.fixture(scope="module")
def github():
    with FakeGitHub() as running:
        yield running


@pytest.fixture
def bot(github):
    """The service's jobs, run in the test's own process."""
    return LocalService(github)


@pytest.fixture
def project(github, tmp_path):
    """A project that builds nothing, for `bot`."""
    return host_tally(github, tmp_path, NO_BUILDS)
