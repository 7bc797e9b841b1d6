import pytest

from tests.deploy.workflow import Workflow
from tests.support.fake_github import FakeGitHub
from tests.support.fake_github.app_settings import AppSettings


@pytest.fixture
def server():
    """The App's settings on a fake Enterprise Server."""
    settings = AppSettings(FakeGitHub())
    with settings.github:
        yield settings


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_API_URL", "REDIS_URL"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture(scope="module")
def github():
    with FakeGitHub() as fake:
        fake.login = "github-actions[bot]"
        yield fake


@pytest.fixture
def workflow_for(github, tmp_path):
    made = []
    yield lambda *config, **options: made.append(Workflow(github, tmp_path, *config, **options)) or made[-1]
    for process in (process for workflow in made for process in workflow.started):
        process.kill()
        process.communicate()
