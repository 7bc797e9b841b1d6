"""What the search adds: the runs to a verdict, for threads that need more or less help. Also a language model's yield.

`python -m benchmarks.search [FOLDER...]` also counts the runs in the `--json` results of triages that you have saved.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from bot.apps.cli.opening import open_project
from bot.model.findings import Findings, Verdict
from bot.model.report import Thread
from bot.triage import open_case, triage
from tests.support.projects import CONFIG, TITLE, TRACE, issue_body, tally_project
from tests.support.repos import Repo

THREADS = {
    "as posted": issue_body(),
    "no command": f"```\n1\nweight\n```\n{TRACE}",
    "another name for the program": issue_body().replace("$ tally", "$ ./build/tally_asan"),
    "the second block crashes": f"```\n1\n2\n```\nand\n```\nweight\n```\n{TRACE}",
    "the fourth block crashes": f"```\n1\n```\nand\n```\n2\n```\nand\n```\n3\n```\nand\n```\nweight\n```\n{TRACE}",
    "nothing crashes": f"```\n1\n```\nand\n```\n2\n```\nand\n```\n3\n```\n{TRACE}",
}
# Programs that crash on some line of their input, for reports that hold only the trace.
PLANTED = (
    "if (line[0] == '#') total += *strchr(line, '!');",
    "if (atoi(line) < 0) total += *(volatile int *)0;",
    'if (!strncmp(line, "repeat ", 7)) total += 100 / atoi(line + 7) + *strstr(line, " times");',
    "if (strlen(line) > 60) total += *(volatile int *)0;",
)
PROGRAM = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int parse_weight(const char *line) {
    int total = 0;

    %s
    return total;
}
int main(int count, char **words) {
    char line[200];
    FILE *input = fopen(words[count - 1], "r");
    while (input && fgets(line, sizeof line, input)) parse_weight(line);
}
"""


def triaged(body: str, repository: Path) -> Findings:
    """Triage a thread as far as the reported revision."""
    case = open_case(Thread(TITLE, body), open_project(None, None, repository, None))
    return triage(case, bisect="all", last_step="reported")


def print_runs(name: str, counts: list[int]) -> None:
    """Print the median and the most candidates that were run."""
    print(
        f"{name}: median {median(counts):g} candidates run to a verdict, most {max(counts)}, of {len(counts)} threads"
    )


def measure_search(folder: Path) -> None:
    """Count the candidates that each kind of thread takes."""
    tally = tally_project(folder / "tally", fixed=False, config=CONFIG + "use_model: false\n")
    counts = []
    for name, body in THREADS.items():
        findings = triaged(body, tally.repo.path)
        counts.append(len(findings.attempts))
        print(f"{name}: {findings.verdict} after {counts[-1]}")
    print_runs("made-up threads", counts)


def measure_model(folder: Path) -> None:
    """Count the planted bugs for which the operator's model finds a repro."""
    found = 0
    for number, bug in enumerate(PLANTED):
        repo = Repo(folder / f"planted-{number}")
        repo.commit("Add", {"tally.c": PROGRAM % bug, ".github/crashbot.yml": CONFIG + "run: {.txt: 'tally {file}'}\n"})
        found += triaged(TRACE, repo.path).verdict is Verdict.REPRODUCED
    print(f"the language model reproduced {found} of {len(PLANTED)} planted bugs from their traces")


def runs_on_the_reported_revision(result: Path) -> int:
    """Count the attempts in a saved triage, up to the first that showed the crash."""
    outcomes = [attempt["outcome"] for attempt in json.loads(result.read_text())["attempts"]]
    return outcomes.index("same-crash") + 1 if "same-crash" in outcomes else len(outcomes)


def main() -> None:
    """Run the benchmark."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        measure_search(Path(folder))
        if os.environ.get("CRASHBOT_MODEL_URL"):
            measure_model(Path(folder))
        else:
            print("set CRASHBOT_MODEL_URL to measure a language model too")
    for saved in sys.argv[1:]:
        print_runs(saved, [runs_on_the_reported_revision(result) for result in Path(saved).rglob("*.json")])


if __name__ == "__main__":
    main()
