from pathlib import Path

import pytest

from bot.builds.proposing.build_systems import propose
from config.errors import InputError
from config.loading import load_config
from config.schema import RepoConfig
from tests.support.projects import TITLE, issue_body, tally_project

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("example", "tools", "endings"),
    [
        ("cmake-library", ("cmake", "ninja"), [".c", ".cpp"]),
        ("rust-crate", ("rust",), [".rs"]),
        ("go-module", ("go",), [".go"]),
        ("python-extension", (), []),
    ],
)
def test_each_kind_of_checkout_gets_a_valid_config(example, tools, endings):
    config = RepoConfig.model_validate(propose(EXAMPLES / example))
    assert (config.tools, list(config.run)) == (tools, endings)


def test_a_pyproject_that_only_sets_up_tools_does_not_make_a_python_package(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.black]\nline-length = 99\n")
    with pytest.raises(InputError):
        propose(tmp_path)
    (tmp_path / "meson.build").touch()
    assert propose(tmp_path)["tools"] == ["meson", "ninja"]


def test_the_proposed_config_reproduces_a_crash_and_never_replaces_one(crashbot, tmp_path):
    tally = tally_project(tmp_path, fixed=False)
    makefile = "install:\n\tmkdir -p $(PREFIX)/bin && cc -g tally.c -o $(PREFIX)/bin/tally\n"
    commit = tally.repo.commit("Add a Makefile", {"Makefile": makefile, ".github/crashbot.yml": None})
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(commit)}")

    assert crashbot("init", "--write", cwd=tmp_path).returncode == 0
    assert load_config((tmp_path / ".github/crashbot.yml").read_text()).builds
    assert crashbot("triage", "issue.md", "--git", ".", "--json", cwd=tmp_path).json["verdict"] == "reproduced"
    assert crashbot("init", "--write", cwd=tmp_path).returncode == 2
