import io
import re
import shutil
import subprocess
import tarfile
import uuid

import pytest

from bot.builds.build_context import BuildContext
from bot.model.case import Project, Watcher
from bot.sandbox.choose import choose_sandbox, namespace_cure
from bot.sandbox.interface import SandboxSpec
from config.errors import InputError
from config.schema import RepoConfig
from tests.support.projects import TITLE, issue_body, tally_project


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


def test_the_configs_image_is_the_base_system(docker):
    programs = [shutil.which(name, path="/bin") for name in ("sh", "cat", "cp", "chmod", "find", "grep")]
    libraries = re.findall(r"(/\S+) \(0x", subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout)
    archive, image = io.BytesIO(), f"crashbot-test-{uuid.uuid4().hex}"
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        for path in {*programs, *libraries}:
            tar.add(path)
        tar.addfile(tarfile.TarInfo("only-in-this-image"))
    subprocess.run(["docker", "import", "-", image], input=archive.getvalue(), check=True, capture_output=True)
    try:
        sandbox = choose_sandbox(None, image)
        with sandbox.open(SandboxSpec()) as box:
            assert box.run("test -e /only-in-this-image && ! command -v cc").status == 0
        assert sandbox.base != choose_sandbox("docker").base
    finally:
        docker("rmi", image)
