"""Deaths without a trace: the shell's "Segmentation fault", an exit status, a handler's "Caught signal 11"."""

import re
from collections.abc import Iterator

from bot.report.traces.clue import Clue, Log, Weight, lines_like
from bot.report.traces.signals import (
    TRANSLATED_SEGFAULT,
    fault_named,
    fault_numbered,
    fault_of_status,
    is_ambiguous_status,
)

NAME = "status"
CUES = ("",)

_WORDS = (
    r"[Ss]egmentation [Ff]ault|[Bb]us error|[Ii]llegal (?:hardware )?instruction|[Ff]loating[ -]point exception"
    r"|Aborted|Abort trap|IOT instruction|Trace/(?:BPT|breakpoint) trap|Bad system call"
    rf"|{TRANSLATED_SEGFAULT}"
)
_WORD_CUES = (
    "egmentation",
    "us error",
    "nstruction",
    "oint exception",
    "Abort",
    " abort ",
    " trap",
    *TRANSLATED_SEGFAULT.split("|"),
)
_SHELL = lines_like(
    rf"^[ \t]*+(?:[^\n]{{0,200}}?: line \d+: +\d+ |\[\d+\] *[+-]? +\d+ |zsh: |make[^\n]{{0,200}}\] |[^\s:]{{1,40}}: )?"
    rf"({_WORDS}|(?<=[\d:] )(?:abort|trace trap)(?= ))(?:: \d+|\.)?"
    r"(?:$| at address 0x| \((?:Address|Invalid|Signal sent)| +\((?:core |Speicher|[^\x00-\x7f])| {2}|(?<=: \d\d) )"
)
_DUMPED = re.compile(rf"({_WORDS}) +\(core dumped\)")
_SIGNAL = re.compile(
    r"(?:ignal|SIGNAL|(?:eceived|aught)(?= SIG)|ied with|illed by|ailed with|rashed with)"
    r"[:=]? ?[(<'\"]?(?:Signals\.|\d+[,:]? \(?)?"
    r"(SIG[A-Z]{3,4}\b|SEGV|ABRT|\d{1,2}\b(?![.,]\d)|[Ss]egmentation)"
)
_SIGNAL_VERB = re.compile(
    r"caught|received|got |fatal|terminat|killed|died|exit|crash|fail|stopped|due to|unexpected|\(signal|handl"
    r"|^\s*Signal:? (?:\d+|Segmentation fault) \(",
    re.I,
)
_RUNNER = re.compile(
    r"\*\*\*(?:Exception: (SegFault|Illegal|Numerical)| (SIG[A-Z]+) )|\((SEGFAULT|Subprocess aborted)\)"
    r"|\*\*\* caught (segfault|bus error|illegal operation) \*\*\*"  # R
    r"|\[\d+\]: (segfault) at [0-9a-f]+ ip "  # the kernel's log
)
_STATUS = re.compile(
    r"(?:xit(?:ed)?|eturn(?:ed)?|rror|xception)(?: with| non-zero exit)?[ _]?(?:[Cc]ode|[Ss]tatus"
    r"|value)[ :=]{1,3}[`'(]?"
    r"(-?\d{1,10}\b(?!\.\d)|0x[0-9A-Fa-f]{8})"
)
_ECHOED = re.compile(r"(?:\$\?|\$status|%errorlevel%|\$LASTEXITCODE|\$LastExitCode|%ERRORLEVEL%)\n(-?\d{1,10})\b")
_MEMORY = lines_like(r"^[ \t]*+(?:[^\n]{0,80}: )?(Out of memory: Killed process|Reason: +OOMKilled)")


def read(log: Log) -> Iterator[Clue]:
    for pattern, cues in (
        (_SHELL, _WORD_CUES),
        (_DUMPED, ("core dumped",)),
        (_RUNNER, ("***", "(SEGFAULT", "aborted)", "segfault at")),
    ):
        for line, match in log.find_near(pattern, *cues):
            if fault := fault_named(match[match.lastindex or 0].replace("Numerical", "FPE")):
                yield Clue(line, line, Weight.STATUS, *fault)
    for line, match in log.find_near(_SIGNAL, "ignal", "SIG", "ied with", "illed by", "ed with"):
        fault = fault_numbered(int(match[1])) if match[1].isdigit() else fault_named(match[1])
        if fault and _SIGNAL_VERB.search(log.lines[line]):
            yield Clue(line, line, Weight.STATUS, *fault)
    for found in (log.find_near(_STATUS, "code", "Code", "tatus", "value"), log.find(_ECHOED)):
        for line, match in found:
            status = int(match[1], 16 if "x" in match[1] else 10)
            # A library's own "error code -6" is no signal; a launcher's "Error code: -11" follows its banner.
            own_code = match[0].startswith(("rror", "eturn")) and abs(status) < 256 and status not in (-11, 134, 139)
            if not own_code and (fault := fault_of_status(status)):
                yield Clue(line, line, Weight.STATUS, *fault, ambiguous=is_ambiguous_status(status))
    for line, match in log.find_near(_MEMORY, "Killed"):
        yield Clue(line, line, Weight.STATUS, "out-of-memory", match[1])
