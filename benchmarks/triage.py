"""A triage beside the same installs and runs typed by hand, with no sandbox: cold, and with its environments cached."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

from bot.builds.sources.builder import DEPENDENCY_GRACE
from bot.builds.sources.pypi_index import list_releases
from bot.host.programs import tool
from config.schema import PypiBuild

SCRIPT = """import polars

frame = polars.DataFrame({"key": ["a", "a", "b"], "value": [1, 2, 3]})
print(frame.group_by("key").agg(polars.col("value").sum()))
"""
# A repro that passes, since the benchmark must be safe to run outside the sandbox. It also gets the most runs.
ISSUE = f"""group_by panics

```python
{SCRIPT}```

```
thread 'polars-1' panicked at crates/polars-core/src/frame/mod.rs:10:9:
index out of bounds
```

polars 1.32.0, Python 3.11
"""
ROUNDS = 3


def timed(command: list[str] | str, folder: Path, **variables: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(
        command, shell=isinstance(command, str), cwd=folder, env=os.environ | variables, capture_output=True, check=True
    )
    return time.perf_counter() - start, done.stdout.decode()


def one_round(folder: Path) -> tuple[float, float, float, float]:
    """Seconds for: cold triage, the same by hand, warm triage, its runs by hand."""
    (folder / "issue.md").write_text(ISSUE)
    (folder / "repro.py").write_text(SCRIPT)
    (folder / "crashbot.yml").write_text("builds: [{pypi: polars}]")
    triage = [
        str(Path(sys.executable).with_name("crashbot")),
        "triage",
        "issue.md",
        "--config",
        "crashbot.yml",
        "--json",
    ]
    path = f"{tool('bwrap', 'bubblewrap>=0.8', knows='--disable-userns').parent}:{os.environ['PATH']}"
    cold, printed = timed(triage, folder, CRASHBOT_CACHE=str(folder / "cache"), PATH=path)
    warm, _ = timed(triage, folder, CRASHBOT_CACHE=str(folder / "cache"), PATH=path)

    listed = list_releases(folder / "cache", PypiBuild(pypi=("polars",)), "polars")
    conda = f"{tool('micromamba')} create -q -y -r conda -p ./tools -c conda-forge python=3.11 uv"
    installs, runs = timed(conda, folder, CONDA_PKGS_DIRS=str(folder / "packages"))[0], 0.0
    for row in json.loads(printed)["probed"]:
        version = row["revision"]
        before = date.fromisoformat(listed[version]["day"] or "") + DEPENDENCY_GRACE
        install = f"tools/bin/uv pip install --no-cache -p ./{version} --exclude-newer {before} polars=={version}"
        installs += timed(f"tools/bin/uv venv -p tools/bin/python ./{version} && {install}", folder)[0]
        repeated = f"for run in $(seq {row['runs']}); do {version}/bin/python repro.py; done"
        installs += timed(repeated, folder)[0]
        runs += timed(repeated, folder)[0]
    return cold, installs, warm, runs


def main() -> None:
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            rounds.append(one_round(Path(folder)))
    cold, by_hand, warm, runs = map(statistics.median, zip(*rounds, strict=True))
    print(f"cold triage {cold:.1f} s, by hand {by_hand:.1f} s: {cold / by_hand:.2f} times")
    print(f"warm triage {warm:.1f} s, its runs by hand {runs:.1f} s: {warm - runs:.2f} s more")


if __name__ == "__main__":
    main()
