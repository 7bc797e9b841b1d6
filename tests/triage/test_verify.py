"""Pull requests: what `verify` says of them, and what their builds can't do."""

import socket

import pytest

from bot.comment.verification_reply import verification_line
from bot.triage.requests import verify_head
from bot.triage.steps import triage
from tests.support import projects
from tests.support.projects import CONFIG, TITLE, issue_body, tally_project
from tests.support.repos import Repo

ASAN = CONFIG + "variants: {asan: {CFLAGS: -fsanitize=address}}\n"
SCRIPTED = "builds: [{source: bash build.sh}]\nprograms: [tally]\n"
BUILD = "mkdir -p $PREFIX/bin && cc -g tally.c -o $PREFIX/bin/tally\n"


def test_a_fix_that_leaks_is_told_from_a_sound_one(crashbot, tmp_path):
    tally = tally_project(tmp_path / "tally", fixed=False, config=ASAN)
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(tally.reported)}")

    def verified(number, program):
        head = tally.repo.pull_request(number, {"tally.c": program})
        return crashbot("verify", tmp_path / "issue.md", "--git", tally.repo.path, "--head", head, "--json").json

    leaking = verified(1, projects.LEAKING)
    assert not leaking["fixes"]
    assert "stops the crash, but leaks under asan" in leaking["comment"]
    assert [(each["variant"], each["head"]) for each in leaking["results"]] == [
        ("default", "passes"),
        ("asan", "different-crash"),
    ]
    assert verified(2, projects.SOUND)["fixes"]


def test_a_variant_that_the_base_does_not_build_either_is_named_and_not_held_against_a_fix(case_for, tmp_path):
    config = CONFIG + "variants: {rotten: {CFLAGS: --no-such-flag}}\n"
    tally = tally_project(tmp_path / "tally", fixed=False, config=config)
    case = case_for(issue_body(tally.reported), tally.repo.path, config=config)
    verification = verify_head(case, tally.repo.pull_request(1, {"tally.c": projects.SOUND}))
    assert verification.fixes
    assert "Neither builds under rotten" in verification_line(verification, case.project)


@pytest.mark.parametrize(
    ("fixed", "program", "said"),
    [
        (False, projects.CRASHING + "\n", "still crashes"),
        (False, projects.BROKEN, "does not build"),
        (True, projects.SOUND + "\n", "does not show the crash"),
    ],
    ids=["no fix", "broken", "base is clean"],
)
def test_what_is_not_a_fix(case_for, tmp_path, fixed, program, said):
    tally = tally_project(tmp_path / "tally", fixed=fixed)
    case = case_for(issue_body(tally.reported), tally.repo.path)
    verification = verify_head(case, tally.repo.pull_request(1, {"tally.c": program}))
    assert not verification.fixes
    assert said in verification_line(verification, case.project)


def test_a_pull_request_builds_offline_from_a_copy_and_spoils_no_cache(case_for, sandbox, shared_cache, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"(echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]})"
        config = f"{SCRIPTED}package_index: http://127.0.0.1:{listener.getsockname()[1]}\n"
        repo = Repo(tmp_path / "tally")
        base = f"set -e\n{connect}\necho library > $DOWNLOADS/dependency\n{BUILD}"
        reported = repo.commit("Add", {"tally.c": projects.CRASHING, "build.sh": base, ".github/crashbot.yml": config})
        proposed = (
            f"touch $DOWNLOADS/planted-mark $CCACHE_DIR/planted-mark $PREFIX/planted-mark /opt/git-objects/0/planted-mark\n"
            f"{connect} && exit 1\ngrep library $DOWNLOADS/dependency || exit 1\n{BUILD}"
        )
        head = repo.pull_request(1, {"tally.c": projects.SOUND, "build.sh": proposed})

        verification = verify_head(case_for(issue_body(reported), repo.path, sandbox=sandbox.name), head)

    assert verification.fixes, verification.results
    areas = [shared_cache / area for area in ("downloads", "compiler", "environments")]
    assert not [mark for area in areas for depth in ("*", "*/root") for mark in area.glob(f"{depth}/planted-mark")]
    assert not list(repo.path.rglob("planted-mark"))


def with_submodule(tmp_path, url=None):
    library, repo = Repo(tmp_path / "library"), Repo(tmp_path / "tally")
    pinned = library.commit("Add", {"tally.c": projects.CRASHING})
    modules = f'[submodule "library"]\n\tpath = library\n\turl = {url or "../library"}\n'
    build = "git describe --tags && cd library && " + BUILD
    repo.commit("Add", {".gitmodules": modules, "build.sh": build, ".github/crashbot.yml": SCRIPTED}, tag="v1")
    return library, repo, repo.move_submodule("library", pinned, "Add the library")


def test_a_pull_request_can_move_a_submodule_but_not_point_it_elsewhere(case_for, site, tmp_path):
    library, repo, reported = with_submodule(tmp_path)
    repo.branch("topic")
    repo.commit("Redirect", {".gitmodules": f'[submodule "library"]\n\tpath = library\n\turl = {site.url}/other\n'})
    repo.move_submodule("library", library.commit("Guard", {"tally.c": projects.SOUND}), "Update the library")
    repo.switch("main")

    assert verify_head(case_for(issue_body(reported), repo.path), "topic").fixes
    assert site.requests == []


def test_a_submodule_url_cannot_run_a_command(case_for, tmp_path):
    _, repo, reported = with_submodule(tmp_path, url=f"ext::touch {tmp_path}/ran")
    assert "not HTTP" in triage(case_for(issue_body(reported), repo.path)).reported.outcome.detail
    assert not (tmp_path / "ran").exists()


def test_no_hook_or_filter_runs_on_the_host(case_for, tmp_path, monkeypatch):
    tally = tally_project(tmp_path / "tally", fixed=False)
    hook = f"#!/bin/sh\ntouch {tmp_path}/ran\n"
    head = tally.repo.pull_request(
        1, {"tally.c": projects.SOUND, ".hooks/post-checkout": hook, ".gitattributes": "* filter=mark"}
    )
    (tmp_path / "gitconfig").write_text(
        f'[core]\nhooksPath = .hooks\n[filter "mark"]\nsmudge = touch {tmp_path}/ran && cat\n'
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))

    assert verify_head(case_for(issue_body(tally.reported), tally.repo.path), head).fixes
    assert not (tmp_path / "ran").exists()
