"""Real crashes in published packages, from reports written for these tests, and a published compiler."""

import pytest

from bot.triage.steps import triage
from tests.support.projects import issue_body, tally_project

pytestmark = pytest.mark.published

REGEX = """regex dies on fuzzy matching with an empty list

```python
import regex

print(regex.compile(r"(?:\\L<names>){e<=1}", names=[]).search("anyone"))
```

Segmentation fault, with regex 2023.10.3 on Python 3.11.
"""


def test_a_segfault_in_a_wheel_is_reproduced_and_its_fix_found(crashbot, sandbox, tmp_path):
    (tmp_path / "issue.md").write_text(REGEX)
    (tmp_path / "crashbot.yml").write_text("builds: [{pypi: regex}]")
    options = ["--config", "crashbot.yml", "--sandbox", sandbox.name, "--json"]
    result = crashbot("triage", "issue.md", "--bisect", *options, cwd=tmp_path).json
    assert result["fix"] == {"last_bad": "2023.12.25", "first_good": "2024.4.16"}
    assert "Backtrace from my run" in result["comment"]


def test_a_conda_release_is_installed_and_run(crashbot, tmp_path):
    issue = "jq segfaults\n\n```console\n$ jq -n '1 + 1'\nSegmentation fault\n```\n"
    (tmp_path / "issue.md").write_text(issue)
    (tmp_path / "crashbot.yml").write_text("builds: [{conda: jq}]\nprograms: [jq]")
    result = crashbot("triage", "issue.md", "--config", "crashbot.yml", "--json", cwd=tmp_path).json
    assert (result["verdict"], result["reported"]["exact"]) == ("not-reproduced", False)


def test_without_a_compiler_one_is_fetched_and_its_libraries_are_there_for_the_repro(case_for, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.builds.build_context._system_programs", lambda sandbox: {"git"})
    config = """\
programs: [tally]
builds:
  - source: |
      mkdir -p $PREFIX/bin && cc -g tally.c -o $PREFIX/bin/linked
      printf '#!/bin/sh\\n[ -e %s ] && exec linked "$@"' $(cc -print-file-name=libasan.so) > $PREFIX/bin/tally
      chmod +x $PREFIX/bin/tally
"""
    tally = tally_project(tmp_path / "tally", fixed=False, config=config)
    assert triage(case_for(issue_body(tally.reported), tally.repo.path)).verdict == "reproduced"
