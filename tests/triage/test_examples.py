"""Each example config, on its own small project: one commit has the bug and the next mends it."""

import platform
from pathlib import Path

import pytest

from tests.support.repos import Repo

pytestmark = pytest.mark.published
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("example", "source", "mended", "blamed"),
    [
        ("cmake-library", "ring.c", "size ? item % size : 0", "ring_slot"),
        ("rust-crate", "src/lib.rs", "item % size.max(1)", "lib.rs"),
        ("go-module", "ring.go", "item % max(size, 1)", "Slot"),
        ("python-extension", "ring.c", "size ? item % size : 0", "`slot`"),
    ],
)
def test_the_example_reproduces_its_crash_and_sees_the_fix(crashbot, tmp_path, example, source, mended, blamed):
    if source.endswith(".c") and platform.machine() != "x86_64":
        pytest.skip("only x86 traps a division by zero")
    folder, repo = EXAMPLES / example, Repo(tmp_path)
    files = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}
    buggy = repo.commit("Add the ring", files, day="2026-01-05")
    repo.commit("Allow an empty ring", {source: files[source].replace("item % size", mended)}, day="2026-01-07")

    config = folder / "crashbot.yml"
    done = crashbot(
        "triage", folder / "issue.md", "--config", config, "--git", tmp_path, "--date", "2026-01-06", "--json"
    )

    assert done.json["verdict"] == "reproduced", done.json["comment"]
    assert (done.json["reported"]["revision"], done.json["newest"]["outcome"]) == (buggy, "passes")
    assert blamed in done.json["comment"].splitlines()[0]
