"""The reducer beside C-Vise, with the same test and the same budget of runs.

`python -m benchmarks.reduction FOLDER...` needs `cvise` on the PATH. Each folder holds an `issue.md` and a
`crashbot.yml`, and may hold a `clone` of the project and a file `date` with the day of the report.
"""

import math
import socket
import subprocess
import tempfile
from argparse import ArgumentParser
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import psutil

from bot.apps.cli.opening import open_project, read_source
from bot.investigate.reduce import reduce
from bot.model.findings import Verdict
from bot.model.repro import Repro, ReproFile
from bot.triage.investigation import Investigation, open_investigation
from bot.triage.reduction import keeps_the_crash
from bot.triage.reported import run_reported
from bot.triage.steps import first_look, open_case

C_ENDINGS = (".c", ".cc", ".cpp")
# C-Vise runs this in a folder that holds its candidate. It asks the benchmark, so that both reducers have one judge.
TEST_SCRIPT = """#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/{port}
pwd >&3
read -r status <&3
exit "${{status:-1}}"
"""


class OutOfRunsError(Exception):
    """Ends a reduction whose budget is spent."""


@dataclass
class CountedTest:
    """Judges candidates until the budget is spent, and remembers the smallest main file that kept the crash."""

    investigation: Investigation
    runs_left: int
    smallest: int

    def __call__(self, candidate: Repro) -> bool:
        """Run one candidate."""
        if not self.runs_left:
            raise OutOfRunsError
        self.runs_left -= 1
        is_kept = bool(candidate.files) and keeps_the_crash(self.investigation, candidate)
        if is_kept:
            self.smallest = min(self.smallest, len(candidate.files[0].data))
        return is_kept


def reduce_with_cvise(repro: Repro, test: CountedTest) -> None:
    """Let C-Vise reduce the repro's main file, and answer each of its tests."""
    main, *others = repro.files
    name = Path(main.name).name
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(1)
        Path(folder, name).write_bytes(main.data)
        script = Path(folder, "test")
        script.write_text(TEST_SCRIPT.format(port=server.getsockname()[1]))
        script.chmod(0o755)
        language = [] if name.endswith(C_ENDINGS) else ["--not-c"]
        command = ["cvise", "--n", "1", "--skip-key-off", "--skip-interestingness-test-check", *language, script, name]
        cvise = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            while cvise.poll() is None:
                # C-Vise cancels the tests that it no longer needs, and deletes their folders.
                with suppress(OSError), server.accept()[0] as connection:
                    candidate = Path(connection.makefile().readline().strip(), name).read_bytes()
                    smaller = ReproFile(main.name, candidate.decode("utf-8", "surrogateescape"))
                    connection.sendall(b"0\n" if test(replace(repro, files=(smaller, *others))) else b"1\n")
        finally:
            with suppress(psutil.Error):
                for process in [cvise, *cvise.children(recursive=True)]:
                    process.kill()


def compare(folder: Path, runs: int) -> tuple[int, int] | None:
    """Print one crash's sizes, and return Crashbot's and C-Vise's. Return None if the crash is not reproduced."""
    clone, day = folder / "clone", folder / "date"
    project = open_project(None, folder / "crashbot.yml", clone if clone.exists() else None, None)
    thread = read_source(str(folder / "issue.md"), None).thread
    case = open_case(thread, project, day=date.fromisoformat(day.read_text().strip()) if day.exists() else None)
    with open_investigation(case, first_look(case)) as investigation:
        run_reported(investigation)
        if investigation.findings.verdict is not Verdict.REPRODUCED or not investigation.repro.files:
            print(f"{folder.name}: no file reproduces it")
            return None
        investigation.probe.recording = False
        repro = investigation.probe.as_it_ran(investigation.repro, investigation.reported.outcome)
        size = len(repro.files[0].data)
        ours, theirs = CountedTest(investigation, runs, size), CountedTest(investigation, runs, size)
        with suppress(OutOfRunsError):
            reduce(repro, ours, seconds=math.inf)
        with suppress(OutOfRunsError):
            reduce_with_cvise(repro, theirs)
    print(
        f"{folder.name} ({repro.files[0].name}, {size} bytes): "
        f"Crashbot {ours.smallest} in {runs - ours.runs_left} runs, "
        f"C-Vise {theirs.smallest} in {runs - theirs.runs_left}; ratio {ours.smallest / theirs.smallest:.2f}",
        flush=True,
    )
    return ours.smallest, theirs.smallest


def main() -> None:
    """Run the benchmark."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--runs", type=int, default=500, help="for each reducer and crash")
    options = parser.parse_args()
    sizes = [pair for folder in options.folders if (pair := compare(folder, options.runs))]
    ratios = [ours / theirs for ours, theirs in sizes]
    if ratios:
        print(f"{len(ratios)} crashes: Crashbot's result is at most {max(ratios):.2f} times the size of C-Vise's")


if __name__ == "__main__":
    main()
