"""Frames that are in a trace because of how programs die, not because of this bug."""

from functools import lru_cache

from bot.model.crash import Frame
from bot.report.crash.symbols import base_name, name_parts
from bot.report.rules import Rules

RULES = Rules("crash/noise")
LIBRARIES = Rules("crash/libraries")

# An interpreter or a virtual machine is to blame only in its own repository.
RUNTIMES = ("cpython", "node", "go", "jdk")


@lru_cache(maxsize=4096)
def is_noise(frame: Frame) -> bool:
    """Tell whether a frame is the system's, a common library's support code, or a way to check or to die."""
    if frame.module and RULES["system_module"].match(base_name(frame.module)):
        return True
    if frame.file and _is_support_file(frame.file.replace("\\", "/")):
        return True
    if not frame.function:
        return False
    if language_of(frame) not in ("python", "javascript"):
        return _is_support_function(frame.function)
    is_generated = frame.file == "<string>" and frame.function.startswith("__")  # a dataclass's method
    return is_generated or bool(RULES["script_helper"].fullmatch(frame.function))


@lru_cache(maxsize=4096)
def _is_support_file(path: str) -> bool:
    return bool(RULES["system_file"].search(path) or LIBRARIES["support_file"].search(path))


@lru_cache(maxsize=4096)
def _is_support_function(function: str) -> bool:
    is_a_librarys = RULES["system_function"].match(function) or LIBRARIES["support_function"].match(function)
    return bool(is_a_librarys or RULES["helper_class"].search(function)) or is_helper(function)


def is_helper(function: str) -> bool:
    """Tell whether a name is that of a way to die or to check."""
    if is_handler(function):
        return True
    return bool(RULES["helper"].search(_snake_case(function))) and not RULES["checker"].search(function)


@lru_cache(maxsize=4096)
def is_handler(function: str) -> bool:
    """Tell whether everything that is printed above this function ran after the fault."""
    return bool(RULES["handler"].search(function))


def is_called_to_give_up(frame: Frame) -> bool:
    """Tell whether a frame is `abort`, `throw` or the like, which a program calls itself."""
    return bool(RULES["giving_up"].search(frame.function or "")) and is_noise(frame)


def may_give_up(frame: Frame) -> bool:
    """Tell whether a frame's name, scope or file fits a project's own wrapper around `abort` or `throw`."""
    if not frame.function:
        return False
    name = _snake_case(frame.function)
    homes = (*name_parts(frame.function)[-2:-1], base_name(frame.file or "").partition(".")[0])
    is_named_so = RULES["helper"].search(name) or RULES["wrapper"].search(name)
    return bool(is_named_so) or any(map(RULES["support_home"].fullmatch, homes))


def _snake_case(function: str) -> str:
    return RULES["word_start"].sub("_", name_parts(function)[-1]).lower().strip("_")


@lru_cache(maxsize=4096)
def runtime_of(frame: Frame) -> str | None:
    """Return the interpreter or virtual machine to which a frame belongs, with its standard library."""
    file = (frame.file or "").replace("\\", "/")
    if is_python_library(file):
        return "cpython"
    if file.endswith(".go") and RULES["go_library_function"].match(frame.function or ""):
        return "go"  # its package tells, wherever Go is installed
    by_function = RULES.classify("runtime_function", frame.function or "")
    by_module = frame.module and RULES.classify("runtime_module", base_name(frame.module))
    return by_function or by_module or RULES.classify("runtime_file", file)


def is_python_library(path: str) -> bool:
    """Tell whether a path with forward slashes is in Python's standard library."""
    return bool(RULES["python_library"].search(path))


def language_of(frame: Frame) -> str:
    """Return a frame's language. Frames of different ones can't be compared: Python's share nothing with gdb's."""
    file = frame.file or ""
    if file.endswith((".py", ".pyx", ".pxi", ".pyi")) or file.startswith("<"):
        return "python"
    if file.endswith((".js", ".mjs", ".cjs", ".ts", ".tsx")) or file.startswith("node:"):
        return "javascript"
    if file.endswith((".java", ".kt", ".scala")):
        return "jvm"
    return "native"
