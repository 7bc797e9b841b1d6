"""Deaths without a trace: the shell's "Segmentation fault", an exit status, a handler's "Caught signal 11"."""

from collections.abc import Iterator

from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Log, Weight
from bot.report.traces.signals import BYTE, FATAL_SIGNALS, fault_named, fault_of_status, is_ambiguous_status

RULES = Rules("traces/status")

NAME = "status"
CUES = ("",)

_SURE_STATUSES = (-11, 134, 139)  # these are signals even where they are called an error code


def read(log: Log) -> Iterator[Clue]:
    """Yield each line that tells of a death by a signal, or for lack of memory."""
    yield from _in_words(log)
    yield from _signals(log)
    yield from _exit_statuses(log)
    for line, match in log.find_near(RULES["out_of_memory"], "Killed"):
        yield Clue(line, line, Weight.STATUS, "out-of-memory", match[1])


def _in_words(log: Log) -> Iterator[Clue]:
    for rule, cues in RULES.table["cues"].items():
        for line, match in log.find_near(RULES[rule], *cues):
            if fault := fault_named(match[match.lastindex or 0]):
                yield Clue(line, line, Weight.STATUS, *fault)


def _signals(log: Log) -> Iterator[Clue]:
    for line, match in log.find_near(RULES["signal"], "ignal", "SIG", "illed by", "ed with"):
        fault = FATAL_SIGNALS.get(int(match[1])) if match[1].isdigit() else fault_named(match[1])
        if fault and RULES["signal_verb"].search(log.lines[line]):
            yield Clue(line, line, Weight.STATUS, *fault)


def _exit_statuses(log: Log) -> Iterator[Clue]:
    named = log.find_near(RULES["exit_status"], "code", "Code", "tatus", "value")
    for line, match in (*named, *log.find(RULES["echoed_status"])):
        status = int(match[1], 16 if "x" in match[1] else 10)
        is_called_an_error = match[0].startswith(("rror", "eturn")) and abs(status) < BYTE
        if is_called_an_error and status not in _SURE_STATUSES:  # a library's own "error code -6" is no signal
            continue
        if fault := fault_of_status(status):
            yield Clue(line, line, Weight.STATUS, *fault, ambiguous=is_ambiguous_status(status))
