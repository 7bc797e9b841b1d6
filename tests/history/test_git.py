from datetime import UTC, date, datetime

import pytest

from bot.git.paths import matching_paths
from bot.git.repository import Repository
from bot.git.tags import Tags
from bot.model.case import Project
from config.errors import InputError
from config.schema import RepoConfig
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


def out_of_order(path):
    """The root is newer than the ten commits after it, as after an import from another system."""
    repo = Repo(path)
    root = repo.commit("Start", day="2024-03-20")
    patches = [repo.commit("Patch", day=f"2024-03-{day:02}") for day in range(1, 11)]
    return repo, root, patches, repo.commit("Later", day="2024-03-25")


def test_dates_out_of_order_mislead_no_walk(tmp_path):
    repo, root, patches, tip = out_of_order(tmp_path)
    repo.branch("side", root)
    side = repo.commit("Aside", day="2024-03-26")
    repository = Repository(tmp_path)
    assert repository.is_ancestor(root, tip) and not repository.is_ancestor(tip, root)
    assert repository.commits_between(tip, side) == [side]
    repo.switch("main")
    repo.git("branch", "-D", "side")
    assert all(map(repository.is_reachable, [root, *patches])) and not repository.is_reachable(side)
    assert [repository.commit_at(date(2024, 3, day)) for day in (5, 21, 25)] == [None, patches[-1], tip]


def test_the_branch_at_a_moment_holds_nothing_later(tmp_path):
    repo = Repo(tmp_path)
    repo.commit("A wrong clock", day="2099-01-01")
    noon = repo.commit("Noon", day="2024-03-01")
    repo.commit("The fix, an hour later")
    repo.commit("Rebased, with its old date", day="2024-02-01")
    assert Repository(tmp_path).commit_before(datetime(2024, 3, 1, 12, 30, tzinfo=UTC)) == noon


@pytest.mark.parametrize(
    ("tags", "version", "found"),
    [
        (["pad-1.5", "pad-1.50"], "1.5", ["pad-1.5"]),
        (["pad-8_5_0", "tiny-pad-8_5_0"], "8.5.0", ["pad-8_5_0"]),
        (["rel/1.5", "v1.5"], "1.5.0", ["v1.5", "rel/1.5"]),
        (["V_9_3", "V_9_3_P1"], "9.3p1", ["V_9_3_P1"]),
        (["REL_16_RC1", "REL_16_0"], "16rc1", ["REL_16_RC1"]),
        (["libpad2.1"], "v2.1", ["libpad2.1"]),
        (["oldname2-10.42", "oldname2-10.43"], "10.42", ["oldname2-10.42"]),
        (["v1.0", "bindings-1.5"], "1.5", []),
        (["parser/v1.5", "printer/v1.6"], "1.5", []),
    ],
)
def test_a_version_is_found_under_any_spelling_but_not_another_components(tmp_path, tags, version, found):
    repo = Repo(tmp_path)
    commits = {tag: repo.commit("Release", tag=tag) for tag in tags}
    known = Tags(Project("owner/pad", RepoConfig(), tmp_path, tmp_path))
    assert known.tags_of(version) == found
    assert known.commit_of(version) == (commits[found[0]] if found else None)
