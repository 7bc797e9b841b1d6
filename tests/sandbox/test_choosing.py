import subprocess

import pytest

from bot.builds.build_context import BuildContext
from bot.host.programs import tool
from bot.model.case import Project, Watcher
from bot.model.problems import Audience
from bot.sandbox.choose import choose_sandbox, namespace_cure
from bot.sandbox.interface import SandboxError, SandboxSpec
from config.errors import InputError
from config.schema import RepoConfig
from tests.support import hosting
from tests.support.projects import TITLE, issue_body, tally_project
from tests.support.repos import Repo


def test_statuses_of_real_crashes_come_back_right(sandbox, shared_cache):
    context = BuildContext(Project(None, RepoConfig(), shared_cache), sandbox, Watcher())
    tools = context.tools(compiler=True)
    with context.holds, sandbox.open(SandboxSpec(tools.mounts, tools.variables)) as box:
        for body, status in {"*(volatile int *)0 = 1;": 139, "__builtin_abort();": 134, "return 1;": 1}.items():
            assert box.run("cc a.c && ./a.out", {"a.c": f"int main() {{ {body} }}".encode()}).status == status


def test_a_back_end_that_hides_a_segfault_is_not_used(crashbot, tmp_path):
    tally = tally_project(tmp_path / "tally")
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(tally.reported)}")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").write_text("#!/bin/sh\necho --disable-userns\n")
    (tmp_path / "bin/bwrap").chmod(0o755)
    tmp_path.chmod(0o755)
    path = f"{tmp_path}/bin:/usr/local/bin:/usr/bin:/bin"
    done = crashbot(
        "triage", tmp_path / "issue.md", "--git", tally.repo.path, "--sandbox", "bubblewrap", env={"PATH": path}
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "No sandbox works here" in done.stderr
    assert "ended with 0, not 139" in done.stderr


def test_the_cure_for_stock_ubuntu_is_named(tmp_path):
    (tmp_path / "kernel").mkdir()
    switch = tmp_path / "kernel/apparmor_restrict_unprivileged_userns"
    switch.write_text("1\n")
    assert namespace_cure(tmp_path).endswith("sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0")
    switch.write_text("0\n")
    assert namespace_cure(tmp_path) is None


def test_an_image_needs_an_engine():
    with pytest.raises(InputError, match="needs Docker or Podman"):
        choose_sandbox("bubblewrap", "debian:12")


def test_the_configs_image_is_the_base_system(bare_image):
    sandbox = choose_sandbox(None, bare_image)
    with sandbox.open(SandboxSpec()) as box:
        assert box.run("command -v cc git make python3").output == ""
    assert sandbox.base != choose_sandbox("docker").base


def test_a_commit_is_built_in_an_image_that_has_no_git_and_no_compiler(crashbot, bare_image, tmp_path):
    usual_tools = "git describe --always && ar rc empty.a && ranlib empty.a && strip --version"
    config = f"image: {bare_image}\n" + hosting.CONFIG.replace("source: ", f"source: {usual_tools} && ")
    repo = Repo(tmp_path / "tally")
    commit = repo.commit("Add tally", {"tally.c": hosting.ASSERTING, ".github/crashbot.yml": config})
    (tmp_path / "issue.md").write_text(f"{hosting.TITLE}\n\n{hosting.report_text(commit)}")
    result = crashbot("triage", tmp_path / "issue.md", "--git", repo.path, "--json").json
    assert result["verdict"] == "reproduced", result["comment"]


def test_a_program_that_goes_by_its_links_name_is_called_by_that_name(tmp_path, monkeypatch):
    (tmp_path / "multi-call").write_text('#!/bin/sh\necho "${0##*/}"\n')
    (tmp_path / "multi-call").chmod(0o755)
    (tmp_path / "made-up-server").symlink_to("multi-call")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert subprocess.check_output([tool("made-up-server")]) == b"made-up-server\n"


def test_a_missing_sandbox_is_the_operators_problem(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError) as raised:
        choose_sandbox("podman")
    assert (raised.value.problem.audience, raised.value.cure) == (
        Audience.OPERATOR,
        "Install and start Docker or Podman.",
    )
