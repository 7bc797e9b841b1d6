"""The names, numbers and descriptions of fatal signals and of Windows' exceptions."""

from bot.model.crash import Kind
from bot.report.rules import Rules

RULES = Rules("traces/signals")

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

# By the names of their rules.
_FAULTS: dict[str, Fault] = {
    "overflow": ("stack-overflow", "Stack overflow"),
    "access_violation": ("segfault", "Access violation"),
    "heap_corruption": ("memory-error", "Heap corruption"),
    "stack_corruption": ("memory-error", "Stack corruption"),
    "sigill": FATAL_SIGNALS[4],
    "sigtrap": FATAL_SIGNALS[5],
    "sigabrt": FATAL_SIGNALS[6],
    "sigbus": FATAL_SIGNALS[7],
    "sigfpe": FATAL_SIGNALS[8],
    "sigsegv": FATAL_SIGNALS[11],
    "sigsys": ("signal", "Bad system call"),
    "cpp_exception": ("exception", "Unhandled C++ exception"),
}

SHELL_OFFSET = 128  # a shell adds this to a signal's number
BYTE = 256
_WRAPPED_STATUSES = (245, 250)  # -11 and -6, from a launcher in Python that exits with its child's status


def fault_named(words: str) -> Fault | None:
    """Return the fault that words name, or None for a signal that comes from outside."""
    return _FAULTS.get(RULES.classify("fault", words) or "")


def fault_of_status(status: int) -> Fault | None:
    """Return the fault behind an exit status: Windows' code, 128 plus a signal, or a signal that Python negated."""
    if abs(status) >= BYTE:
        return fault_named(f"{status & 0xFFFFFFFF:08x}")
    if status in _WRAPPED_STATUSES:
        status -= BYTE
    return FATAL_SIGNALS.get(-status) or FATAL_SIGNALS.get(status - SHELL_OFFSET)


def is_ambiguous_status(status: int) -> bool:
    """Tell whether a status that names a signal is also what a program gives that returns a negative error code."""
    return abs(status) < BYTE and status - SHELL_OFFSET not in FATAL_SIGNALS
