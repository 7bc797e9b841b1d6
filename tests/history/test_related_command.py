import json
import os
import subprocess
import sys
from pathlib import Path

from tests.history.store import AFTER

THREAD = """# Segfault at start-up

```
==1==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000 (pc 0x55d0c0de0001 T0)
    #0 0x55d0c0de0001 in store::Table::rehash(int) /home/someone/store/src/table.cc:32:3
    #1 0x55d0c0de0002 in main /home/someone/store/src/main.cc:1:1
```
"""


def related(tmp_path, *options):
    (tmp_path / "issue.md").write_text(THREAD, "utf-16", newline="\r\n")
    command = [Path(sys.executable).with_name("crashbot"), "related", tmp_path / "issue.md", *options]
    variables = os.environ | {"CRASHBOT_CACHE": str(tmp_path / "cache")}
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def test_it_lists_fixes_as_json_and_as_text(repo, tmp_path):
    fix = repo.commit("Fix rehash \x1b[31m", {"src/table.cc": AFTER})
    (best,) = json.loads(related(tmp_path, "--git", repo.path, "--since", "v1.0", "--json").stdout)["related"]
    assert (best["commit"], best["confident"]) == (fix, True)
    assert "Table::rehash" in best["reasons"][0]
    text = related(tmp_path, "--git", repo.path, "--since", "v1.0").stdout
    assert text.startswith(f"{fix[:10]}  Fix rehash [31m  [likely fix]\n    It changes `Table::rehash`")


def test_wrong_calls_name_their_cause(repo, tmp_path):
    for options, cause in [((), "give --git DIR"), (("--git", repo.path, "--since", "v9"), "no revision 'v9'")]:
        done = related(tmp_path, *options)
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr
