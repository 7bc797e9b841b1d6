"""Tells a Python exception that escaped by accident from one that was raised on purpose."""

import sys

from bot.model.crash import Frame
from bot.report.crash.noise import is_python_library
from bot.report.rules import Rules
from bot.report.traces.clue import Clue, Weight, classify_kind

RULES = Rules("traces/python_errors")


def exception_clue(start: int, end: int, message: str, frames: tuple[Frame, ...], source: str) -> Clue:
    """Make the clue for an exception. `source` is the innermost frame's line of code, if the traceback shows it."""
    name, _, detail = message.partition(":")
    internal = bool(RULES["internal"].search(message))
    kind = classify_kind(RULES, name, "exception")
    if kind == "panic":
        message = detail.strip() or message
    innermost = frames[0] if frames else Frame()
    deliberate = not internal and _is_deliberate(name, message, innermost, source)
    return Clue(start, end, Weight.EXCEPTION, kind, message, None, frames, internal, deliberate)


def _is_deliberate(name: str, message: str, innermost: Frame, source: str) -> bool:
    file = (innermost.file or "").replace("\\", "/")
    validates = bool(RULES["validator"].search(innermost.function or ""))
    advises = bool(RULES["advice"].search(message))
    if RULES["surroundings"].search(name):
        return True
    if name == "AssertionError":
        return bool(RULES["test_file"].search(file)) or (validates and advises)
    if RULES["unforeseen"].search(message) or is_python_library(file):  # the library refused what the project gave it
        return False
    if RULES["raise"].match(source):
        return True
    if name in ("ValueError", "TypeError") and not RULES["slip"].search(message):
        # The `raise` may be in compiled code, or cut from the paste.
        may_be_the_projects = name == "ValueError" or "-packages/" in file
        is_advice = may_be_the_projects and advises
        return is_advice or validates or not source
    return not _is_an_accidents_class(name, message)


def _is_an_accidents_class(name: str, message: str) -> bool:
    is_standard = name.partition(".")[0] in sys.stdlib_module_names
    return is_standard or bool(RULES["accident"].search(name) or RULES["wraps_an_accident"].search(message))
