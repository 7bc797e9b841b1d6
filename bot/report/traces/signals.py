"""The names, numbers and descriptions of fatal signals and of Windows' exceptions."""

import re

from bot.model.crash import Kind

# The shell's words in German, French, Spanish, Russian and Chinese.
TRANSLATED_SEGFAULT = (
    "Speicherzugriffsfehler|Erreur de segmentation|Violación de segmento|Ошибка сегментирования|段错误"
)

_FAULTS: tuple[tuple[Kind, str, str], ...] = (
    ("stack-overflow", "Stack overflow", r"stack[ _-]overflow|c00000fd"),
    ("segfault", "Access violation", r"access[ _]violation|c0000005"),
    ("signal", "Bus error", r"\b(?:sig)?bus\b"),
    ("segfault", "Segmentation fault", rf"segv|segmentation|segfault|exc_bad_access|{TRANSLATED_SEGFAULT}"),
    ("memory-error", "Heap corruption", r"c0000374"),
    ("memory-error", "Stack corruption", r"stack around"),
    ("abort", "Aborted", r"abrt|\babort|\biot\b|sigiot|c0000409|exc_crash"),
    ("signal", "Floating point exception", r"fpe\b|floating.point|arithmetic|divide.by.zero|c0000094"),
    ("signal", "Illegal instruction", r"\b(?:sig)?ill\b|illegal|bad_instruction|c000001d"),
    ("signal", "Trace/breakpoint trap", r"trap\b|exc_breakpoint|80000003"),
    ("signal", "Bad system call", r"\bsigsys\b|bad system call"),
    ("exception", "Unhandled C++ exception", r"e06d7363"),
)
_PATTERNS = [(kind, message, re.compile(words, re.IGNORECASE)) for kind, message, words in _FAULTS]

Fault = tuple[Kind, str]  # the kind of crash, and the usual words for it

# The signals by which a program dies of its own fault, by their numbers on Linux. SIGINT, SIGKILL and the others come
# from outside.
FATAL_SIGNALS: dict[int, Fault] = {
    4: ("signal", "Illegal instruction"),
    5: ("signal", "Trace/breakpoint trap"),
    6: ("abort", "Aborted"),
    7: ("signal", "Bus error"),
    8: ("signal", "Floating point exception"),
    11: ("segfault", "Segmentation fault"),
}


def fault_named(words: str) -> tuple[Kind, str] | None:
    """The kind and usual description of a fault; None for SIGINT, SIGKILL and others that come from outside."""
    return next(((kind, message) for kind, message, pattern in _PATTERNS if pattern.search(words)), None)


def fault_numbered(signal: int) -> tuple[Kind, str] | None:
    return FATAL_SIGNALS.get(signal)


def fault_of_status(status: int) -> tuple[Kind, str] | None:
    """Shells add 128 to a signal's number; Python negates it, and a launcher then wraps that into a byte."""
    if abs(status) > 255:
        return fault_named(f"{status & 0xFFFFFFFF:08x}")
    return fault_numbered(-status if status < 0 else 256 - status if status in (245, 250) else status - 128)


def is_ambiguous_status(status: int) -> bool:
    """Tell whether a status that names a signal is also what a program gives that returns a negative error code."""
    return abs(status) <= 255 and status - 128 not in FATAL_SIGNALS
