"""LLVM, Clang and MLIR: stack dumps with and without a symbolizer, `UNREACHABLE` and `LLVM ERROR`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame, Kind
from bot.report.traces.clue import Clue, Log, Weight, frame, lines_like
from bot.report.traces.native import columns, place_last

NAME = "llvm"
CUES = (" 0x", "Stack dump", "crash backtrace", "UNREACHABLE", "LLVM", "error in backend", "due to signal")

_BANNER = re.compile(r"Stack dump(?::| without)|include the crash backtrace|command failed due to signal")
_PASS = re.compile(r"Running pass ['\"]([^'\"\n]{1,200})['\"] on ")
_UNREACHABLE = re.compile(r"UNREACHABLE executed(?: at ([^\n!]{1,300}):(\d+))?!")
_ERROR = re.compile(
    r"(?:LLVM ERROR|fatal error: error in backend): ([^\n]+)|((?:LLVM module|SIL) verification failed[^\n]*)"
)
# gdb and the sanitizers write "in" after the address; only LLVM pads it to 16 digits without that.
_SYMBOLIZED = lines_like(r"^[ \t]*+#(?P<number>\d{1,9}) 0x[0-9a-f]{8,16}(?! in | {2}\()(?: ([^\n]*)|$)")
# In a stripped library, the part of `report_fatal_error` that aborts goes by the name of a cold neighbour.
_COLD_UNDER_ABORT = re.compile(r" abort [^\n]{0,300}\n *#\d+ 0x[0-9a-f]+ ([^\n]{1,1000} \(\.cold\) \S+:0:0)$", re.M)
_FATAL_ERROR = frame("llvm::report_fatal_error")
_OLD_WINDOWS = lines_like(
    r"^0x[0-9A-F]{8,16}(?: \(0x[^)\n]*\))?, ([^\n]+?)\(\) \+ 0x[0-9A-F]+ bytes\(s\)(?:, ([^\n,]+), line (\d+))?"
)


def read(log: Log) -> Iterator[Clue]:
    for line, _ in log.find_near(_BANNER, "Stack dump", "crash backtrace", "due to signal"):
        yield Clue(line, line, Weight.BANNER, internal=True)
    for line, match in log.find(_UNREACHABLE):
        reason = log.line(line - 1).strip()
        message = "UNREACHABLE executed" + (f": {reason}" if reason and not reason.startswith(("$", "`")) else "")
        site = frame(None, match[1], match[2]) if match[1] else None
        yield Clue(line - bool(reason), line, Weight.CAUSE, "assertion", message, site, internal=True)
    for line, match in log.find_near(_ERROR, "LLVM ", "in backend", "SIL "):
        kind: Kind = "out-of-memory" if "out of memory" in match[0] else "fatal-error"
        quoted = log.lines[line].partition(match[0])[0].count("`") % 2
        yield Clue(line, line, Weight.CAUSE, kind, match[0].partition("`")[0] if quoted else match[0], internal=True)
    misnamed = set(_COLD_UNDER_ABORT.findall(log.text)) if "(.cold)" in log.text and "LLVM ERROR" in log.text else ()
    yield from log.stacks(_SYMBOLIZED, lambda match: _FATAL_ERROR if match[2] in misnamed else _symbolized(match))
    if " bytes(s)" in log.text:
        yield from log.stacks(_OLD_WINDOWS, lambda match: frame(match[1] if match[2] else None, match[2], match[3]))
    if "Crashed" not in log.text:  # a macOS crash report has the same columns, for every thread
        yield from columns(log)


def running_pass(dump: str) -> str | None:
    passes: list[str] = _PASS.findall(dump)
    return passes[-1] if passes else None


def _symbolized(match: re.Match[str]) -> Frame:
    found = place_last(match[2] or "")
    if found.module and found.module.lower().endswith((".dll", ".exe", ".pyd")):
        return replace(found, function=None)  # with a PDB there would be a source file: this is the nearest export
    return found
