"""The files in the JSON answers of GitHub's gist API and of Compiler Explorer."""

import re
from collections.abc import Callable
from typing import Any

from bot.report.model import ReproFile
from bot.report.repro.languages import language_of

# A compiler's id starts with its family. The first that fits counts; the second program is for C.
_COMPILERS = (
    (r"mlir.?opt", "mlir-opt", ""),
    (r"llc", "llc", ""),
    (r"opt", "opt", ""),
    (r".*flang", "flang -c", ""),
    (r".*clang", "clang++ -c", "clang -c"),
    (r"c?g(?:\d|snapshot)", "g++ -c", "gcc -c"),
    (r"r\d|nightly|beta", "rustc --crate-type=lib", ""),
)
MAX_GIST_DOWNLOADS = 3


def gist_files(answer: Any, get: Callable[[str], bytes], limit: int) -> list[tuple[str, bytes]]:
    """The API cuts a file off at one megabyte; the first few such files are fetched whole."""
    files = list(answer["files"].items())[:limit]
    whole = [(name, file["content"].encode()) for name, file in files if not file.get("truncated")]
    long = [(name, file) for name, file in files if file.get("truncated")]
    return whole + [(name, get(file["raw_url"])) for name, file in long[:MAX_GIST_DOWNLOADS]]


def explorer_files(answer: Any) -> tuple[ReproFile, ...]:
    """The first editor's source, and a script with its compiler's command."""
    session = answer["sessions"][0]
    source = ReproFile("example" + (language_of(session["source"], session["language"]) or ".txt"), session["source"])
    compilers = [*session.get("compilers", ()), *(executor["compiler"] for executor in session.get("executors", ()))]
    # Of several compilers, the one that crashes is most often the development version.
    for compiler in sorted(compilers, key=lambda compiler: not re.search("assert|trunk", compiler["id"])):
        for family, program, for_c in _COMPILERS:
            if re.match(family, compiler["id"]):
                program = for_c if for_c and source.name.endswith(".c") else program
                command = " ".join([program, *compiler.get("options", "").split(), source.name])
                return source, ReproFile("run.sh", command + "\n")
    return (source,)
