"""The files in the JSON answers of GitHub's gist API and of Compiler Explorer."""

import re
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from bot.model.repro import ReproFile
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
MAX_GIST_DOWNLOADS = 10


def gist_files(answer: Any, get: Callable[[str], bytes], limit: int) -> list[tuple[str, bytes]]:
    """The API cuts a file off at one megabyte, and may then cut off the small ones too; those are fetched whole."""
    files = [(name, file) for name, file in answer["files"].items() if file][:limit]
    whole = [(name, _content(file)) for name, file in files if not file.get("truncated")]
    long = [(name, file) for name, file in files if file.get("truncated")]
    return whole + [(name, get(file["raw_url"])) for name, file in long[:MAX_GIST_DOWNLOADS]]


def _content(file: Any) -> bytes:
    text: str = file["content"]
    return b64decode(text) if file.get("encoding") == "base64" else text.encode()


def explorer_files(answer: Any) -> tuple[ReproFile, ...]:
    """The source in the first editor that has a compiler, and a script with that compiler's command."""
    session = next(filter(_compilers, answer["sessions"]), answer["sessions"][0])
    ending = language_of(session["source"], session.get("language") or "") or ".txt"
    source = ReproFile(f"example{ending}", session["source"])
    # Of several compilers, the one that crashes is most often the development version.
    for name, options in sorted(_compilers(session), key=lambda compiler: not re.search("assert|trunk", compiler[0])):
        for family, program, for_c in _COMPILERS:
            if re.match(family, name):
                command = " ".join([for_c if for_c and ending == ".c" else program, *options.split(), source.name])
                return source, ReproFile("run.sh", command + "\n")
    return (source,)


def _compilers(session: Any) -> list[tuple[str, str]]:
    """The id and the options of each, whether it compiles, executes or stands in a conformance view."""
    found = [
        *session.get("compilers", ()),
        *(executor["compiler"] for executor in session.get("executors", ())),
        *(session.get("conformanceview") or {}).get("compilers", ()),
    ]
    return [(str(compiler.get("id")), compiler.get("options") or "") for compiler in found]
