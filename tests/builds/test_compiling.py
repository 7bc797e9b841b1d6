"""Source builds: what they show, what they keep, and that nothing is built twice."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from bot.builds.build_log import BuildError
from bot.builds.inputs import can_change_build
from bot.model.problems import ProblemKind, UnavailableError
from config.schema import SourceBuild
from tests.support.repos import Repo

COPY = "mkdir -p $PREFIX && cp -r ./* $PREFIX"


def config(recipe, keys=""):
    return f"builds:\n  - source: {recipe!r}\n    {keys}\n"


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "git")


def test_commits_that_differ_only_in_docs_share_a_build(open_catalog, repo):
    first = repo.commit("Start", {"a.c": "1"})
    docs = repo.commit("Explain", {"README.md": "", "docs/guide.txt": "", "tests/case.js": ""})
    code = repo.commit("Change", {"a.c": "2"})
    opened = open_catalog(config(COPY), repo.path)
    opened.environment(first)
    revisions = [opened.revision(commit) for commit in (first, docs, code)]
    assert [opened.catalog.is_built(revision, opened.context) for revision in revisions] == [True, True, False]
    assert [opened.catalog.same_build(revisions[0], revision) for revision in revisions] == [True, True, False]
    assert [opened.run(commit, "cat $PREFIX/a.c") for commit in (docs, code)] == ["1", "2"]
    assert opened.compilations == 2


@pytest.mark.parametrize(
    ("path", "keys", "counts"),
    [
        ("config/arm/arm.md", {}, True),
        ("tests/fuzzer.c", {}, True),
        ("docs/CMakeLists.txt", {}, True),
        ("tests/tool.py", {"source": "cp tests/tool.py $PREFIX"}, True),
        ("docs/a.txt", {"source": "./configure --disable-docs"}, False),
        ("README.md", {"ignore": ()}, True),
        ("web/a.js", {"ignore": ("web/*",)}, False),
    ],
)
def test_which_files_can_change_a_build(path, keys, counts):
    assert can_change_build(path, SourceBuild(**{"source": "make"} | keys)) is counts


def test_a_failure_is_quoted_from_its_first_error_and_neither_redone_nor_charged_again(open_catalog, repo):
    commit = repo.commit("Start", {"a.c": "int main(void) { return undeclared; }"})
    text = config("seq 50; cc -c a.c || { seq 1000 1100; exit 1; }") + "limits: {builds_per_day: 1}"
    errors = []
    for _ in range(2):
        with pytest.raises(BuildError) as raised:
            open_catalog(text, repo.path).environment(commit)
        errors.append(raised.value)
    assert "undeclared" in str(errors[0]) and "1100" not in str(errors[0])
    assert errors[0].log.read_text().split()[::-1][0] == "1100" and errors[0].log.read_text().startswith("1\n")
    assert (str(errors[1]), errors[1].problem.kind) == (str(errors[0]), ProblemKind.BUILD_FAILED)


def test_a_network_fault_is_neither_remembered_nor_charged(open_catalog, repo):
    commit = repo.commit("Start", {"a.c": ""})
    text = config("git ls-remote http://127.0.0.1:9/dependency") + "limits: {builds_per_day: 1}"
    logs = set()
    for _ in range(2):
        with pytest.raises(BuildError) as raised:
            open_catalog(text, repo.path).environment(commit)
        assert raised.value.problem.kind is ProblemKind.NETWORK
        logs.add(raised.value.log)
    assert len(logs) == 2


def test_a_limit_is_named_with_its_key(open_catalog, repo):
    commit = repo.commit("Start", {"a.c": ""})
    text = config("head -c 200M /dev/zero | tail | sleep 5") + "limits: {build_memory_mb: 64}"
    with pytest.raises(BuildError, match="`build_memory_mb: 64`"):
        open_catalog(text, repo.path).environment(commit)


def test_progress_and_cache_hits_are_shown(open_catalog, repo):
    first = repo.commit("Start", {"a.c": "int a;", "b.c": "int b;"})
    second = repo.commit("Change", {"b.c": "int c;", "quick": ""})
    opened = open_catalog(config("cc -c a.c; cc -c b.c; echo [2/7] c.o; test -e quick || sleep 1.5"), repo.path)
    opened.environment(first)
    opened.environment(second)
    assert any(step.startswith(f"Building {first[:10]}: 2 of 7 steps, ") for step in opened.steps)
    assert opened.steps[-1].endswith("the compiler cache had 1 of 2 files")


def test_a_kept_work_tree_redoes_only_what_changed_and_no_pull_request_touches_it(open_catalog, repo):
    makefile = "all: $(BUILD)/a $(BUILD)/b\n$(BUILD)/%: %\n\tcp $< $@ && cat $< >> $(PREFIX)/made\n"
    first = repo.commit("Start", {"Makefile": makefile, "a": "a1 ", "b": "b1 "})
    second = repo.commit("Change b", {"b": "b2 "})
    third = repo.commit("Undo b", {"b": "b1 ", "other": ""})
    opened = open_catalog(config("make BUILD=$BUILD"), repo.path)
    assert [opened.run(commit, "cat $PREFIX/made") for commit in (first, second)] == ["a1 b1", "b2"]

    proposed = replace(opened.revision(repo.pull_request(1, {"a": "evil "})), base=third)
    assert (opened.catalog.environment(proposed, opened.context).mounts[0].source / "made").read_text() == "evil b1 "
    assert opened.run(third, "cat $PREFIX/made") == "b1"


def test_a_work_tree_that_breaks_the_next_build_is_dropped(open_catalog, repo):
    commits = [repo.commit("Change", {"a.c": text}) for text in "12"]
    opened = open_catalog(config(f"mkdir $BUILD/only-once; {COPY}"), repo.path)
    assert [opened.run(commit, "cat $PREFIX/a.c") for commit in commits] == ["1", "2"]


def test_each_commit_is_built_by_the_entry_that_serves_it(open_catalog, repo):
    ancient = repo.commit("Start", {"a.c": "0"}, day="2020-01-01")
    old = repo.commit("Change", {"a.c": "1"}, day="2022-01-01")
    new = repo.commit("Switch the build system", {"a.c": "2"}, tag="v2")
    entries = "{source: echo new > $PREFIX/by, since: v2}, {source: echo old > $PREFIX/by, since: 2021-01-01}"
    opened = open_catalog(f"builds: [{entries}]", repo.path)
    assert [opened.run(commit, "cat $PREFIX/by") for commit in (old, new)] == ["old", "new"]
    with pytest.raises(UnavailableError, match="no `source` entry"):
        opened.environment(ancient)


def test_only_the_needed_submodules_are_fetched_and_each_only_once(open_catalog, repo, tmp_path):
    library = Repo(tmp_path / "library")
    pinned = library.commit("Pinned", {"file": "pinned"})
    library.commit("Later", {"file": "later"})
    sections = {"needed": "../library", "unneeded": "../absent", "needed-never": "../absent\nupdate = none"}
    modules = "".join(f'[submodule "{path}"]\npath = {path}\nurl = {url}\n' for path, url in sections.items())
    repo.commit("Start", {".gitmodules": modules})
    first = [repo.move_submodule(path, pinned, "Pin") for path in sections][-1]
    opened = open_catalog(config(f"git -C needed log; {COPY}", "submodules: needed*"), repo.path)
    assert opened.run(first, "cat $PREFIX/needed/file") == "pinned"
    shutil.rmtree(library.path)
    assert opened.run(repo.commit("Change", {"a.c": ""}), "cat $PREFIX/needed/file") == "pinned"

    with pytest.raises(UnavailableError, match="the submodule unneeded could not be fetched") as raised:
        open_catalog(config(COPY), repo.path).environment(first)
    assert str(tmp_path) not in str(raised.value)


def test_the_manual_commands_work_when_pasted(open_catalog, repo, tmp_path):
    commit = repo.commit("Start", {"gadget": "#!/bin/sh\necho $MODE $FLAVOUR\n"})
    text = config("cd $BUILD; mkdir $PREFIX/bin; cp $OLDPWD/gadget $PREFIX/bin")
    opened = open_catalog(text + "env: {MODE: a b}\nvariants: {odd: {FLAVOUR: c}}", repo.path)
    commands = opened.catalog.manual_commands(replace(opened.revision(commit), variant="odd"))
    done = subprocess.run(
        ["bash", "-c", f"{commands}\ngadget"], cwd=repo.clone(tmp_path / "clone"), capture_output=True
    )
    assert done.stdout == b"a b c\n"


def test_one_command_builds_a_revision_and_opens_a_shell_in_a_failed_tree(crashbot, repo):
    recipe = config("touch left-behind; test -e a.c; mkdir $PREFIX/bin; touch $PREFIX/bin/gadget")
    broken = repo.commit("Start", {".github/crashbot.yml": recipe})
    repo.commit("Add the source", {"a.c": ""})
    assert "Programs and modules: gadget" in crashbot("build", cwd=repo.path).stdout
    assert "The whole log is in" in crashbot("build", broken, cwd=repo.path).stderr
    done = crashbot("build", broken, "--shell", cwd=repo.path, input="ls\n")
    assert done.returncode == 1 and "left-behind" in done.stdout


def test_git_works_in_the_build_of_a_clone_that_borrows_its_objects(open_catalog, repo, tmp_path):
    commit = repo.commit("Start", {"a.c": ""})
    repo.git("clone", "--quiet", "--shared", ".", tmp_path / "shared")
    opened = open_catalog(config("git log --format=%s > $PREFIX/subject"), tmp_path / "shared")
    assert opened.run(commit, "cat $PREFIX/subject") == "Start"
