"""Times a query for likely fixes over 20,000 commits, cold and warm, beside `git log --name-only` over the same."""

import random
import resource
import subprocess
import time
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bot.git.repository import Repository
from bot.history.commit_range import MAX_COMMITS
from bot.history.fixes import likely_fixes
from bot.model.case import Project
from bot.model.crash import Crash, Frame
from bot.model.report import Report
from config.schema import RepoConfig


def generate(folder: Path) -> Path:
    """Each commit rewrites some lines in a few of 1,000 files, with words of very unequal frequency."""
    dice = random.Random(0)
    words = ["".join(dice.choices("bcdfghklmnprtvz", k=6)) for _ in range(8000)]

    def say(count: int, between: str = " ") -> str:
        return between.join(words[int(len(words) ** dice.random()) - 1] for _ in range(count))

    def data(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    files = {
        f"src/{say(1)}/{say(2, '_')}{number}.c": [
            f"  {say(2, '_')}({say(2, ', ')});" if line % 20 else f"void {say(2, '_')}() {{" for line in range(60)
        ]
        for number in range(1000)
    }
    paths, stream = list(files), []
    for number in range(MAX_COMMITS + 1):
        stream.append(f"commit refs/heads/main\ncommitter Test <test@example.org> {1_600_000_000 + number} +0000\n")
        stream.append(data(f"{say(8)}\n\n{say(50)}"))
        for path in dice.sample(paths, dice.randint(1, 5)) if number else paths:
            for line in dice.sample(range(1, 20), 6):
                files[path][line + dice.choice((0, 20, 40))] = f"  {say(2, '_')}({say(2, ', ')});"
            stream.append(f"M 644 inline {path}\n" + data("\n".join(files[path])))
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", folder], check=True)
    Repository(folder).run("fast-import", "--quiet", stdin="".join(stream))
    return folder


def report_on(repository: Repository, commit: str) -> Report:
    """Made of the repository's own words and files, so that many commits resemble it."""
    paths = repository.paths(commit)
    frames = tuple(Frame("run", f"/build/{path}", 30) for path in paths[:: len(paths) // 8 + 1])
    text = repository.run("log", "-20", "--format=%B", repository.head())[:3000]
    return Report(repository.subject(repository.head()), text, Crash("segfault", frames=frames, top_frame=frames[0]))


def measure(work: Callable[[], object], times: int) -> tuple[float, int]:
    """Median seconds, and the peak megabytes of this process."""
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return median(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clone", nargs="?", type=Path, help="by default, a generated repository")
    clone = parser.parse_args().clone
    # Each step has a process of its own, for its own peak of memory.
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as apart:
        repository = Repository(clone or apart.submit(generate, Path(folder, "repository")).result())
        head = repository.head()
        since = repository.run("rev-list", "--topo-order", f"-{MAX_COMMITS + 1}", head).split()[-1]
        project = Project(None, RepoConfig(), Path(folder, "cache"), repository.path)
        query = partial(likely_fixes, project, report_on(repository, since), since=since)
        log, _ = measure(partial(repository.run, "log", "--name-only", "--no-renames", f"{since}..{head}"), 3)
        print(f"{repository.run('rev-list', '--count', f'{since}..{head}')} commits; git log --name-only: {log:.2f} s")
        for name, times in (("cold", 1), ("warm", 5)):
            seconds, megabytes = apart.submit(measure, query, times).result()
            print(f"{name} query: {seconds:.2f} s, {seconds / log:.2f} times that; {megabytes} MB")
        print(f"index: {sum(file.stat().st_size for file in project.cache.rglob('*.sqlite')) >> 20} MB")


if __name__ == "__main__":
    main()
