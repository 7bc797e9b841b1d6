"""Reading speed on saved threads, and how time grows with a log's size.

The speed is given beside a plain Markdown parse, and beside ClusterFuzz's stack parser if that is installed.
"""

import json
import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from markdown_it import MarkdownIt

from bot.host.text_files import read_text
from bot.report.crash import noise, symbols
from bot.report.output import read_output
from bot.report.reader import read_report
from bot.report.repro import data_files, source_code
from bot.report.text.cleaning import MAX_CHARACTERS
from bot.report.text.saved_thread import split_thread
from config.loading import load_config
from config.schema import RepoConfig

FIXTURES = Path(__file__).parents[1] / "tests/report/threads"
SIZES = (MAX_CHARACTERS // 10, MAX_CHARACTERS, 10 * MAX_CHARACTERS)
_GDB = "Program received signal SIGSEGV, Segmentation fault.\n"

# A log's start, and the piece that is repeated after it, with its number for `{}`.
LOGS = {
    "build log": ("```\n", "2025-01-07T09:00:01.1234567Z [{}/9000] Building CXX object lib/unit.cpp.o\n"),
    "one long line": (_GDB + "#0  0x0000555555551234 in ", "a::B<c{}, "),
    "many long lines": ("", "#{} 0x0000555555551234 " + "std::pair<a, " * 300 + "\n"),
    "nested quotations": ("", "> " * 60 + "- {}\n"),
    "nested brackets": ("```python\nimport a\nx = ", "([{}, "),
    "gdb recursion": (_GDB, "#{}  0x0000555555551234 in walk (depth=1) at src/tree.c:40\n"),
    "Python recursion": (
        "Traceback (most recent call last):\n",
        '  File "tree.py", line {}, in walk\n    walk(node)\n',
    ),
    "one crash after another": ("", "thread 'w{}' panicked at src/rows.rs:10:5:\nnot implemented\n"),
}


def clear_caches() -> None:
    """Forget what earlier runs learned about their threads."""
    for module in (symbols, noise, source_code, data_files):
        for value in vars(module).values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()


def seconds(work: Callable[[], object], repeats: int) -> float:
    """Return the least processor time of several runs, each with empty caches."""
    times = []
    for _ in range(repeats):
        clear_caches()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def read(text: str, config: RepoConfig, repo: str | None) -> None:
    """Read one saved thread."""
    read_report(split_thread(text), config, repo)


def repository_of(thread: Path) -> str | None:
    """Return the `repo` of a JSON file beside the thread."""
    beside = [path for path in (thread.with_suffix(".json"), thread.with_name("expect.json")) if path.is_file()]
    repo: str | None = json.loads(read_text(beside[0])).get("repo") if beside else None
    return repo


def speed(folders: list[Path]) -> None:
    """Print how fast the threads in some folders are read."""
    paths = [path for folder in folders for path in sorted(folder.rglob("*.md"))]
    if not paths:
        raise SystemExit("there is no .md file in those folders")
    threads = [(read_text(path), load_config("", repo := repository_of(path)), repo) for path in paths]
    megabytes = sum(len(text.encode()) for text, _, _ in threads) / 1e6
    markdown = MarkdownIt()
    ours = seconds(lambda: list(map(read, *zip(*threads, strict=True))), 7)
    plain = seconds(lambda: [markdown.parse(text) for text, _, _ in threads], 7)
    print(f"{len(threads)} threads, {megabytes:.2f} MB: {megabytes / ours:.2f} MB/s")
    print(f"{ours / plain:.1f} times the time that markdown-it takes to parse them")
    beside_clusterfuzz([text for text, _, _ in threads], ours)
    print()


def beside_clusterfuzz(texts: list[str], whole_reading: float) -> None:
    """Print our speed over that of ClusterFuzz's parser, which finds only the crash."""
    if find_spec("clusterfuzz") is None:
        print("ClusterFuzz is not installed, so there is no comparison with its parser")
        return
    parser = import_module("clusterfuzz.stacktraces").StackParser()
    config = RepoConfig()
    theirs = seconds(lambda: [parser.parse(text) for text in texts], 7)
    crash_only = seconds(lambda: [read_output(text, config) for text in texts], 7)
    print(f"finding the crash: {theirs / crash_only:.1f} times the speed of ClusterFuzz's parser")
    print(f"all reading, with revisions and candidates: {theirs / whole_reading:.1f} times")


def growth() -> None:
    """Print how the time grows with the size of each kind of awkward log."""
    print(f"{'seconds':<24}" + "".join(f"{size / 1e6:>6g} MB" for size in SIZES) + "   growth at each step")
    for name, (start, piece) in LOGS.items():
        log = start + "".join(piece.format(number) for number in range(SIZES[-1] // (len(piece) - 1)))
        times = [seconds(partial(read, f"# It stops\n{log[:size]}", RepoConfig(), None), 3) for size in SIZES]
        steps = f"{times[1] / times[0]:.1f}, {times[2] / times[1]:.1f}"
        print(f"{name:<24}" + "".join(f"{taken:>9.3f}" for taken in times) + f"   {steps}")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[FIXTURES], help="hold threads as .md files")
    speed(parser.parse_args().folders)
    growth()
