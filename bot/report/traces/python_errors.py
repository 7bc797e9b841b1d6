"""Tells a Python exception that escaped by accident from one that was raised on purpose."""

import re
import sys

from bot.model.crash import Frame, Kind
from bot.report.crash.noise import PYTHON_LIBRARY
from bot.report.traces.clue import Clue, Weight

_ACCIDENTS = re.compile(
    r"(?:Attribute|Index|Key|Type|Value|Assertion|UnboundLocal|Name|ZeroDivision|Recursion|System|Overflow|Memory"
    r"|Buffer"
    r"|Unicode\w+|FloatingPoint|Lookup)Error$|StopIteration$"
)
_SURROUNDINGS = re.compile(
    r"(?:Import|ModuleNotFound|FileNotFound|Permission|Connection\w*|Timeout|CalledProcess|HTTP\w*|URL|SSL\w*|Syntax"
    r"|Indentation"
    r"|OS|IO|OutOfMemory|ResourceExhausted)Error$|KeyboardInterrupt|SystemExit|Warning$|BrokenProcessPool"
)
_INTERNAL = re.compile(
    r"^[\w.]*(?:Panic|Internal|CompilerCrash|SystemError)|internal (?:compiler )?error|please (?:report|file|open)"
    r"|this is a bug"
    r"|should (?:never|not) (?:happen|be reached|get here)|unreachable"
    r"|\b(?:std|basic_string(?:_view)?|vector|(?:unordered_)?map)::\w",
    re.IGNORECASE,
)
_UNFORESEEN = re.compile(
    r"changed size during|generator raised|recursion depth|mutated during|^NotImplementedError$"
    r"|^(?:Runtime|Value|Type)?(?:Error|Exception): (?:[Uu]nhandled|[Ii]mpossible|[Ii]nvariant"
    r"|[Uu]nexpected (?:node|state))"
)
_WRAPS_AN_ACCIDENT = re.compile(r": (?:Attribute|Index|Key|Assertion|UnboundLocal|Name|ZeroDivision)Error(?::|$)")
_RAISE = re.compile(r"raise\b|f?[\"'][^\"']* [^\"']* ")  # or, before Python 3.8, its message's last line
# How the interpreter and NumPy word a slip. Any other message of these classes was written by the project.
_SLIP = re.compile(
    r"NoneType|\bNone\b|object (?:is not|does(?: not|n't)|cannot be|has no|of type)|has no attribute|operand"
    r"|not supported between|positional argument|keyword argument|multiple values|concatenate|unhashable|unpack"
    r"|indices must|must be [\w ,.-]+, not '?\w+'?$|expected str|bytes-like|not iterable"
    r"|can't (?:multiply|compare|subtract)|pickle|serializable|string formatting|format (?:code|string)"
    r"|invalid literal|could not convert|cannot convert"
    r"|math domain|empty (?:sequence|iterable|list)|not in (?:list|tuple)|substring not|closed file|is ambiguous"
    r"|broadcast|cannot reshape|zero-size|out of bounds|^\w+$"
)
_ADVICE = re.compile(
    r"(?i)\b(?:must|should|expect\w*|only|(?:un)?support\w*|please|requires?|not allowed|invalid|incompatible"
    r"|did you|instead|needs? to)\b"
)
_VALIDATOR = re.compile(r"(?:^|[._])(?:validate|check|verify|ensure|raise)(?:_|$)")
_COMPARISON = re.compile(
    r"/testing/|unittest/|_pytest/|(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$"
    r"|(?:^|/)tests?/(?:(?:functional|unit|integration|e2e)/|[^/]+$)"
)


def exception_clue(start: int, end: int, message: str, frames: tuple[Frame, ...], source: str) -> Clue:
    """`source` is the line of code in the innermost frame, where the traceback shows it."""
    name = message.partition(":")[0]
    internal = bool(_INTERNAL.search(message))
    kinds: dict[str, Kind] = {"PanicException": "panic", "MemoryError": "out-of-memory"}
    kind: Kind = next((kind for word, kind in kinds.items() if name.endswith(word)), "exception")
    if kind == "panic":
        message = message.partition(": ")[2] or message
    deliberate = not internal and _is_deliberate(name, message, frames, source)
    return Clue(start, end, Weight.EXCEPTION, kind, message, None, frames, internal, deliberate)


def _is_deliberate(name: str, message: str, frames: tuple[Frame, ...], source: str) -> bool:
    file = (frames[0].file or "").replace("\\", "/") if frames else ""
    if _SURROUNDINGS.search(name):
        return True
    validates = bool(frames and _VALIDATOR.search(frames[0].function or ""))
    if name == "AssertionError":
        return bool(_COMPARISON.search(file) or (validates and _ADVICE.search(message)))
    if _UNFORESEEN.search(message):
        return False
    if PYTHON_LIBRARY.search(file):  # the project handed the standard library something that it refuses
        return False
    if _RAISE.match(source):
        return True
    if name in ("ValueError", "TypeError") and not _SLIP.search(
        message
    ):  # the `raise` may be in compiled code, or cut from the paste
        may_be_its_own = name == "ValueError" or "-packages/" in file
        return not source or validates or (may_be_its_own and bool(_ADVICE.search(message)))
    is_standard = name.partition(".")[0] in sys.stdlib_module_names
    return not (is_standard or _ACCIDENTS.search(name) or _WRAPS_AN_ACCIDENT.search(message))
