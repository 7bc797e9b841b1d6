from datetime import date

import pytest

from bot.git.paths import matching_paths
from bot.git.repository import Repository
from config.errors import InputError
from tests.support.repos import Repo


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("git") / "a project")
    repo.first = repo.commit("Start", {"src/a/table.c": "1", "src/b/table.c": "2"}, day="2024-03-01", tag="v1.0")
    repo.branch("topic")
    repo.inner = repo.commit("Work on a branch", {"größe.c": "3"}, day="2024-03-02")
    repo.switch("main")
    repo.direct = repo.commit("Push straight to main", day="2024-03-05")
    repo.merged = repo.merge("topic", "Merge pull request #7 from someone/topic")
    repo.squashed = repo.commit("Fix #3 in the table (#9)", day="2024-03-09")
    repo.git("tag", "--annotate", "--message", "Release", "v2.0")
    repo.git("tag", "a-tree", "HEAD^{tree}")
    repo.fork = repo.pull_request(11, {"fork.c": "4"})
    repo.switch("topic")
    return repo


@pytest.mark.parametrize("form", ["clone", "bare", "bare without a config"])
def test_every_form_of_repository_gives_the_default_branch(repo, tmp_path, form):
    path = repo.path
    if form != "clone":
        path = repo.clone(tmp_path / "bare", "--bare", "--branch=main")
    if form == "bare without a config":
        (path / "config").unlink()
    assert Repository(path).head() == repo.squashed
    assert Repository(path).find_path(repo.squashed, "/build/größe.c") == "größe.c"


def test_a_clone_follows_its_origin_and_knows_its_branches(repo, tmp_path):
    clone = Repository(repo.clone(tmp_path / "clone"))
    assert clone.head() == repo.inner
    assert clone.resolve("main") == repo.squashed


@pytest.mark.parametrize("name", ["src", "absent"])
def test_a_folder_that_is_no_repository_is_refused(repo, name):
    with pytest.raises(InputError, match="not a git repository"):
        Repository(repo.path / name)


@pytest.mark.parametrize("revision", ["--all", "-h", "", "main..topic", ":/Start", "a\0b", "v1.0 v2.0", "a-tree"])
def test_text_that_names_no_commit_resolves_to_nothing(repo, revision):
    assert Repository(repo.path).resolve(revision) is None
    with pytest.raises(InputError, match="no revision"):
        Repository(repo.path).subject(revision)


def test_only_branches_and_tags_make_a_commit_reachable(repo):
    repository = Repository(repo.path)
    repo.git("update-ref", "refs/remotes/origin/pr/11", repo.fork)
    assert repository.is_reachable(repo.inner[:8])
    assert not repository.is_reachable(repo.fork)
    assert not repository.is_reachable("f" * 40)


def test_ancestry(repo):
    repository = Repository(repo.path)
    assert repository.is_ancestor(repo.inner, repo.squashed)
    assert not repository.is_ancestor(repo.inner, repo.direct)
    assert repository.merge_base(repo.inner, repo.direct) == repo.first
    assert repository.parents_between(repo.direct, repo.merged) == {
        repo.merged: (repo.direct, repo.inner),
        repo.inner: (repo.first,),
    }


def test_a_day_maps_to_the_default_branch_and_not_to_unmerged_work(repo):
    repository = Repository(repo.path)
    assert repository.commit_at(date(2024, 2, 28)) is None
    assert repository.commit_at(date(2024, 3, 3)) == repo.first
    assert repository.commit_at(date(2024, 3, 5)) == repo.merged
    assert repository.day_of(repo.inner) == date(2024, 3, 2)


def test_pull_requests_are_found_through_merges(repo):
    number_of = Repository(repo.path).pull_request_of
    assert [number_of(commit) for commit in (repo.inner, repo.merged, repo.squashed)] == [7, 7, 9]
    assert [number_of(commit) for commit in (repo.first, repo.direct)] == [None, None]


def test_tags_map_to_commits_and_back(repo):
    repository = Repository(repo.path)
    assert repository.tags() == {"v1.0": repo.first, "v2.0": repo.squashed}
    assert repository.tags_holding(repo.inner) == {"v2.0"}


@pytest.mark.parametrize(
    ("printed", "found"),
    [
        ("/home/u/proj/src/a/table.c", ["src/a/table.c"]),
        ("C:\\proj\\build\\..\\src\\b\\table.c", ["src/b/table.c"]),
        ("table.c", ["src/a/table.c", "src/b/table.c"]),
        ("/usr/lib/python3/site-packages/proj/utils.py", ["python/proj/utils.py"]),
        ("/usr/lib/python3/site-packages/torch/utils.py", []),
        ("/build/main.c", ["src/main.c"]),
        ("able.c", []),
        ("", []),
    ],
)
def test_a_printed_path_matches_by_its_longest_ending(printed, found):
    assert matching_paths(printed, ["src/a/table.c", "src/b/table.c", "python/proj/utils.py", "src/main.c"]) == found
