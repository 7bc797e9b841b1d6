"""Time and peak memory of a sweep of 1,000 saved threads beside one of 100. A fifth of them have a repro to run."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.projects import TITLE, TRACE, issue_body, tally_project


def sweep(folder: Path, count: int, commit: str) -> tuple[float, float]:
    """Sweep that many threads, and return the seconds and the peak megabytes."""
    threads = folder / f"threads-{count}"
    threads.mkdir()
    for number in range(count):
        trace = TRACE.replace("parse_weight", f"parse_{number % 300}_field")
        body = [issue_body(commit, lines=f"{number}\nweight\n"), trace, trace, trace, "How do I add weights?"][
            number % 5
        ]
        (threads / f"{number}.md").write_text(f"{TITLE if number % 5 < 4 else 'A question'}\n\n{body}")
    command = [str(Path(sys.executable).with_name("crashbot")), "sweep", str(threads), "--git", str(folder / "tally")]
    start = time.perf_counter()
    process = subprocess.Popen(
        [*command, "--out", f"{threads}-out"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and len(Path(f"{threads}-out/results.jsonl").read_text().splitlines()) == count
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    """Print both sweeps and their ratios."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CRASHBOT_CACHE"] = str(folder / "cache")
        commit = tally_project(folder / "tally").reported
        sweep(folder, 5, commit)  # so that neither side pays for the builds
        (few_seconds, few_mb), (seconds, mb) = sweep(folder, 100, commit), sweep(folder, 1000, commit)
    print(f"100 threads: {few_seconds:.0f} s, {few_mb:.0f} MB; 1,000 threads: {seconds:.0f} s, {mb:.0f} MB")
    print(f"{seconds / few_seconds:.1f} times the time, {mb / few_mb:.2f} times the memory")


if __name__ == "__main__":
    main()
