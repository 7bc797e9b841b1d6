"""The files in the JSON answers of GitHub's gist API and of Compiler Explorer."""

from base64 import b64decode
from collections.abc import Callable
from typing import Any

from bot.model.repro import ReproFile
from bot.report.repro.languages import language_of
from bot.report.rules import Rules

RULES = Rules("attachments")

MAX_GIST_DOWNLOADS = 10


def gist_files(answer: Any, get: Callable[[str], bytes], limit: int) -> list[tuple[str, bytes]]:
    """List a gist's files. The API cuts off large ones, and then perhaps small ones too; `get` fetches those whole."""
    files = [(name, file) for name, file in answer["files"].items() if file][:limit]
    whole = [(name, _content(file)) for name, file in files if not file.get("truncated")]
    long = [(name, file) for name, file in files if file.get("truncated")]
    return whole + [(name, get(file["raw_url"])) for name, file in long[:MAX_GIST_DOWNLOADS]]


def _content(file: Any) -> bytes:
    text: str = file["content"]
    if file.get("encoding") == "base64":
        return b64decode(text)
    return text.encode()


def explorer_files(answer: Any) -> tuple[ReproFile, ...]:
    """Return the source in the first editor that has a compiler, and a script with that compiler's command."""
    session = next(filter(_compilers, answer["sessions"]), answer["sessions"][0])
    ending = language_of(session["source"], session.get("language") or "") or ".txt"
    source = ReproFile(f"example{ending}", session["source"])
    compilers = sorted(_compilers(session), key=lambda compiler: not RULES["development_compiler"].search(compiler[0]))
    for compiler, options in compilers:
        if family := RULES.classify("compiler", compiler):
            commands = RULES.table["commands"]
            words = [commands.get(family + ending, commands[family]), *_built_in_options(compiler, options)]
            return source, ReproFile("run.sh", " ".join([*words, *options.split(), source.name]) + "\n")
    return (source,)


def _built_in_options(compiler: str, options: str) -> list[str]:
    """Return the target that the site gives a cross-compiling Clang, unless the link's options name one."""
    if "clang" not in compiler or "-target" in options:
        return []
    name = compiler.removeprefix("c")  # the ids of C compilers may begin with it
    return [target for start, target in RULES.table["targets"].items() if name.startswith(start)][:1]


def _compilers(session: Any) -> list[tuple[str, str]]:
    """List the id and the options of each compiler, whether it compiles, executes or stands in a conformance view."""
    found = [
        *session.get("compilers", ()),
        *(executor["compiler"] for executor in session.get("executors", ())),
        *(session.get("conformanceview") or {}).get("compilers", ()),
    ]
    return [(str(compiler.get("id")), compiler.get("options") or "") for compiler in found]
