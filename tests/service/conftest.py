"""One service for all tests that don't break it. Each test has a repository, and so an installation, of its own."""

import pytest

from tests.support.hosting import host_tally
from tests.support.service import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("s"), build_workers=2, author_repros_per_day=3) as running:
        yield running


@pytest.fixture
def hosted(service, tmp_path_factory):
    """Makes a hosted project."""
    return lambda *config, **options: host_tally(service.github, tmp_path_factory.mktemp("git"), *config, **options)
