"""LLVM, Clang and MLIR: stack dumps with and without a symbolizer, `UNREACHABLE` and `LLVM ERROR`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model.crash import Frame
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight, classify_kind, frame
from bot.report.traces.native import column_stacks, frame_with_place_last

RULES = Rules("traces/llvm")

NAME = "llvm"
CUES = (" 0x", "Stack dump", "crash backtrace", "UNREACHABLE", "LLVM", "error in backend", "due to signal")


def read(log: Log) -> Iterator[Clue]:
    """Yield the crash handler's banners, the fatal errors and the stack dumps."""
    for line, _ in log.find_near(RULES["banner"], "Stack dump", "crash backtrace", "due to signal"):
        yield Clue(line, line, Weight.BANNER, internal=True)
    for line, match in log.find(RULES["unreachable"]):
        yield _unreachable(line, match, log.line(line - 1).strip())
    for line, match in log.find_near(RULES["fatal_error"], "LLVM ", "in backend", "SIL "):
        is_in_a_code_span = log.lines[line].count("`", 0, match.start()) % 2
        message = match[0].partition("`")[0] if is_in_a_code_span else match[0]
        yield Clue(line, line, Weight.CAUSE, classify_kind(RULES, message, "fatal-error"), message, internal=True)
    if " 0x" in log.text or " bytes(s)" in log.text:
        yield from _stacks(log)


def running_pass(dump: str) -> str | None:
    """Return the innermost pass that a stack dump names as running."""
    passes: list[str] = RULES["running_pass"].findall(dump)
    if passes:
        return passes[-1]
    return None


def _unreachable(line: int, match: re.Match[str], reason: str) -> Clue:
    message = "UNREACHABLE executed"
    if reason and not reason.startswith(("$", "`")):
        message += f": {reason}"
    site = None
    if match[1]:
        site = frame(None, match[1], match[2])
    return Clue(line - bool(reason), line, Weight.CAUSE, "assertion", message, site, internal=True)


def _stacks(log: Log) -> Iterator[Clue]:
    misnamed = set()
    if "(.cold)" in log.text and "LLVM ERROR" in log.text:
        misnamed = set(RULES["cold_under_abort"].findall(log.text))
    yield from log.stacks(RULES["symbolized_frame"], lambda match: _symbolized_frame(match[2] or "", misnamed))
    if " bytes(s)" in log.text:
        yield from log.stacks(RULES["old_windows_frame"], _old_windows_frame)
    if "Crashed" not in log.text:  # a macOS crash report has the same columns, for every thread
        yield from column_stacks(log)


def _symbolized_frame(text: str, misnamed: set[str]) -> Frame:
    if text in misnamed:
        return frame("llvm::report_fatal_error")
    found = frame_with_place_last(text)
    if (found.module or "").lower().endswith((".dll", ".exe", ".pyd")):
        return replace(found, function=None)  # with a PDB there would be a source file: this is the nearest export
    return found


def _old_windows_frame(match: re.Match[str]) -> Frame:
    symbol, file, line = match.groups()
    if file:
        return frame(symbol, file, line)
    return Frame()
