"""What source builds cost: a bisection beside `git bisect run`, a shared build beside compiling, and the supervisor.

The project is made up, from a seed. As in TVM's history, a little over half of its commits touch no native code.
Linux only.
"""

import ctypes
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bot.builds.build_context import BuildContext
from bot.builds.catalog import Catalog
from bot.model.case import Project, Watcher
from bot.sandbox.choose import choose_sandbox
from config.loading import CONFIG_PATH, load_config
from tests.support.repos import Repo

SOURCE_FILES = 24
FUNCTIONS_PER_FILE = 150
COMMITS = 200
SHARE_WITHOUT_CODE = 0.55
SHARE_IN_THE_HEADER = 0.05
PR_SET_CHILD_SUBREAPER = 36
CONFIG = """\
builds:
  - source: make -j$(nproc) && mkdir $PREFIX/bin && cp mill $PREFIX/bin
    compiler_flags: -g -O0
programs: [mill]
names: [mill]
"""
MAKEFILE = """\
CFLAGS = -g -O2
mill: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) $^ -o $@
%.o: %.c mill.h
\t$(CC) $(CFLAGS) -c $< -o $@
"""
MAIN = """\
#include <assert.h>
int main(int count, char **words) {{ assert(count {}); return 0; }}
"""
ISSUE = """\
# mill aborts

It worked in mill 1.0. I built commit {}.

```console
$ mill grain
mill: main.c:2: main: Assertion `count == 1' failed.
Aborted (core dumped)
```
"""


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0


def source_file(number: int, version: int) -> str:
    """Return a C file that gives a compiler some work."""
    body = "int sum = SEED; for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) sum += v[i] * {} % (v[j] | 1);"
    functions = [
        f"int f{number}_{index}(int *v, int n) {{ {body.format(index + version)} return sum; }}"
        for index in range(FUNCTIONS_PER_FILE)
    ]
    return "\n".join(['#include "mill.h"', *functions, ""])


def make_history(folder: Path) -> tuple[Repo, str]:
    """Return the project, and the commit that made it crash."""
    chance, repo = random.Random(1), Repo(folder)
    files = {f"part{number}.c": source_file(number, 0) for number in range(SOURCE_FILES)}
    files |= {"main.c": MAIN.format("> 0"), "mill.h": "#define SEED 0\n", "Makefile": MAKEFILE, CONFIG_PATH: CONFIG}
    repo.commit("Start", files, tag="v1.0")
    cause, place_of_cause = "", chance.randrange(1, COMMITS)
    for version in range(1, COMMITS):
        draw, number = chance.random(), chance.randrange(SOURCE_FILES)
        if version == place_of_cause:
            cause = repo.commit("Change", {"main.c": MAIN.format("== 1")})
        elif draw < SHARE_WITHOUT_CODE:
            repo.commit("Change", {"docs/guide.md": str(version)})
        elif draw < SHARE_WITHOUT_CODE + SHARE_IN_THE_HEADER:
            repo.commit("Change", {"mill.h": f"#define SEED {version}\n"})
        else:
            repo.commit("Change", {f"part{number}.c": source_file(number, version)})
    return repo, cause


def children_cpu_seconds() -> float:
    """Return the CPU time of all processes that have ended, those in sandboxes too."""
    time.sleep(0.2)
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@contextmanager
def measured() -> Iterator[Cost]:
    """Measure the block's time, and the CPU time of the processes that it starts."""
    cost, cpu_before, start = Cost(), children_cpu_seconds(), time.perf_counter()
    yield cost
    cost.seconds = time.perf_counter() - start
    cost.cpu_seconds = children_cpu_seconds() - cpu_before


def run(command: str, folder: Path) -> str:
    """Run a shell command, and return its output."""
    return subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True, text=True).stdout


def bisect_by_hand(repo: Repo, cause: str, clone: Path, flags: str) -> Cost:
    """Bisect with incremental builds, starting from a tree in which the reported commit is built."""
    make = f"make -s -j$(nproc) CFLAGS='{flags}'"
    run(make, repo.clone(clone))
    with measured() as cost:
        said = run(f'git bisect start HEAD v1.0 && git bisect run sh -c "{make} && ./mill grain || exit 1"', clone)
    assert f"{cause} is the first" in said
    return cost


def bisect_with_crashbot(repo: Repo, cause: str, issue: Path) -> Cost:
    """Bisect with the command line, starting from a cache in which the reported commit is built."""
    crashbot = Path(sys.executable).with_name("crashbot")
    issue.write_text(ISSUE.format(repo.head))
    run(f"{crashbot} triage {issue} --git . --json", repo.path)
    with measured() as cost:
        result = json.loads(run(f"{crashbot} triage {issue} --git . --bisect --json", repo.path))
    assert result["cause"]["first_bad"] == cause
    return cost


def time_to_build(repo: Repo, cache: Path) -> tuple[float, float]:
    """Return the seconds that a worker with only its tools cached takes to have a build, and its own CPU seconds."""
    project = Project("example/mill", load_config(CONFIG.replace("-O0", "-O2")), cache, repo.path)
    catalog, context = Catalog.of_project(project), BuildContext(project, choose_sandbox(), Watcher())
    with context.holds:
        context.program("ccache")
        context.toolchain_id()
        start, cpu_start = time.perf_counter(), time.process_time()
        catalog.environment(catalog.commit(catalog.builders[0], repo.head), context)
        return time.perf_counter() - start, time.process_time() - cpu_start


def main() -> None:
    """Print each figure as a ratio within this run."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # a sandbox's processes then end as our children
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CRASHBOT_CACHE"] = str(folder / "cache")
        repo, cause = make_history(folder / "mill")
        ours = bisect_with_crashbot(repo, cause, folder / "issue.md")
        print(f"Crashbot's bisection of {COMMITS} commits: {ours.cpu_seconds:.1f} CPU seconds")
        for whose, flags in (("the project's own", "-g -O2"), ("Crashbot's", "-g -O0")):
            theirs = bisect_by_hand(repo, cause, folder / f"clone{flags[-1]}", flags)
            ratio = ours.cpu_seconds / theirs.cpu_seconds
            print(f"git bisect run with {whose} flags ({flags}): {theirs.cpu_seconds:.1f}; Crashbot takes {ratio:.2f}")
        os.environ["CRASHBOT_BUILD_STORE"] = (folder / "store").as_uri()
        compiling, supervising = time_to_build(repo, folder / "first")
        fetching, _ = time_to_build(repo, folder / "second")
    print(f"Compiling: {compiling:.1f} s; from the store: {fetching:.2f} s, or {fetching / compiling:.3f} of that")
    print(f"While it compiled, the worker itself used {supervising / compiling:.1%} of a core")


if __name__ == "__main__":
    main()
