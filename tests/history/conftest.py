import pytest

from bot.model.case import Project
from config.schema import RepoConfig
from tests.history.store import BEFORE
from tests.support.repos import Repo


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "store")
    repo.start = repo.commit("Initial commit", {"src/table.cc": BEFORE, "src/main.cc": "int main() {}\n"}, tag="v1.0")
    return repo


@pytest.fixture
def project(repo, tmp_path):
    config = RepoConfig(submodules={"third_party/arena": "upstream/arena"})
    return Project("example/store", config, tmp_path / "cache", repo.path)
