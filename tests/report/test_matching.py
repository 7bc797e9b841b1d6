"""Reading a run's output, and holding it against the report."""

import pytest

from bot.model.crash import Crash
from bot.report.crash.symbols import function_name
from bot.report.output import read_output
from bot.signature.signatures import Match, compare
from config.loading import load_config
from tests.report.fixtures import crash_of, read, text_of

FAULTHANDLER = (
    'Fatal Python error: {}\n\nCurrent thread 0x01 (most recent call first):\n  File "/work/repro.py", line 9 in {}\n'
)
BANNER = "a.py:1: error: INTERNAL ERROR -- Please try using the newest version\n"


def seen(output, config=""):
    return read_output(output, load_config(config), ["repro.py"])


def panic(message, place="src/rows.rs:10:5"):
    return f"thread 'pool-3' panicked at {place}:\n{message}\n"


def traceback(function, error, file="lint/checker.py"):
    return f'Traceback (most recent call last):\n  File "lint/main.py", line 4, in run\n  File "lint/{function}_caller.py", line 9, in call_{function}\n  File "{file}", line 70, in {function}\n{error}\n'


def gdb(*functions, signal="SIGSEGV"):
    frames = (
        f"#{number}  0x0000555555551234 in {name} (n=1) at src/{name.lower()}.c:{number + 5}"
        for number, name in enumerate(functions)
    )
    return f"Program received signal {signal}, Fault.\n" + "\n".join(frames)


def assertion(test, function="split", line=7):
    return f"tool: src/grid.c:{line}: void {function}(int): Assertion `{test}' failed.\n"


def thrown(name, what):
    return f"terminate called after throwing an instance of '{name}'\n  what():  {what}\n"


@pytest.mark.parametrize(
    "output",
    [
        "",
        "a.mlir:2:8: error: custom op 'x.y' is unknown\n",
        "usage: tool [options]\n  --abort-on-error  Aborted jobs are kept\n",
        "a.c:3:5: error: expected ';'\n    3 |   die(\"Assertion `ok' failed\")\n",
        "error: the driver gave error code -6\n",
        text_of("mlir-diagnostic-with-frames"),
        text_of("hang-with-backtrace"),
    ],
)
def test_ordinary_output_is_no_crash(output):
    assert seen(output) is None


def test_an_exception_is_internal_only_if_the_tool_says_so():
    error = traceback("visit", "KeyError: 'x'")
    assert [(crash.kind, crash.internal) for crash in (seen(error), seen(BANNER + error))] == [
        ("exception", False),
        ("exception", True),
    ]


def test_a_printed_exception_does_not_hide_the_death_after_it():
    assert (
        seen(traceback("visit", "OSError: no cache") + FAULTHANDLER.format("Segmentation fault", "main")).kind
        == "segfault"
    )


def test_a_config_can_name_frames_never_to_blame():
    assert seen(gdb("Lookup", "Render", "main"), "skip_frames: ['^Lookup$']").top_frame.function == "Render"


@pytest.mark.parametrize(
    ("reported", "output", "match"),
    [
        pytest.param(gdb("Paint", "Draw"), gdb("Paint", "Redraw").replace(":5", ":90"), Match.SAME, id="lines shift"),
        pytest.param(gdb("Paint", "Draw"), gdb("Save", "Close"), Match.DIFFERENT, id="another function"),
        pytest.param(gdb("Paint", "Draw"), gdb("Draw", "Loop"), Match.DIFFERENT, id="its caller"),
        pytest.param(
            gdb("Paint", "Draw"),
            "Program received signal SIGSEGV, Fault.\n#0  0x0000555555551234 in Draw () from /lib/libx.so",
            Match.FITS,
            id="inlined",
        ),
        pytest.param(
            gdb("Paint"),
            FAULTHANDLER.format("Segmentation fault", "<module>"),
            Match.FITS,
            id="python frames against gdb's",
        ),
        pytest.param(
            FAULTHANDLER.format("Aborted", "load").replace("/work/repro", "/app/jobs"),
            FAULTHANDLER.format("Aborted", "main"),
            Match.FITS,
            id="only the scripts' frames",
        ),
        pytest.param(assertion("rows > 0"), gdb("Paint"), Match.FITS, id="assertions compiled out"),
        pytest.param(assertion("rows > 0"), assertion("rows > 0", line=99), Match.SAME, id="assertion moved"),
        pytest.param(
            assertion("rows > 0"), assertion("name != NULL", line=99), Match.DIFFERENT, id="another assertion"
        ),
        pytest.param(
            panic("index 2 out of bounds for len 2"),
            panic("index 71 out of bounds for len 5", "/build/src/rows.rs:44:1"),
            Match.SAME,
            id="numbers change",
        ),
        pytest.param(
            panic("cannot open /home/ana/a.py"), panic("cannot open /work/a.py"), Match.SAME, id="paths change"
        ),
        pytest.param(
            panic("not implemented"),
            panic("not implemented", "src/join.rs:3:1"),
            Match.DIFFERENT,
            id="same words elsewhere",
        ),
        pytest.param(panic("not implemented"), gdb("Paint"), Match.DIFFERENT, id="panic against segfault"),
        pytest.param(
            BANNER + traceback("visit", "TypeError: no node"),
            BANNER + traceback("match", "AssertionError"),
            Match.DIFFERENT,
            id="one banner, two bugs",
        ),
        pytest.param(
            BANNER + traceback("visit", "AssertionError"),
            BANNER + traceback("match", "AssertionError"),
            Match.DIFFERENT,
            id="one error, two places",
        ),
        pytest.param(
            BANNER + traceback("visit", "AssertionError: "),
            traceback("visit", "AssertionError: ") + "a.py:1: note: use --pdb",
            Match.SAME,
            id="a note follows",
        ),
        pytest.param(BANNER, BANNER + traceback("match", "AssertionError"), Match.FITS, id="banner alone"),
        pytest.param(
            traceback("visit", "KeyError: 'a'"), traceback("visit", "KeyError: 3"), Match.SAME, id="value differs"
        ),
        pytest.param(gdb("Paint"), traceback("visit", "AttributeError: x"), Match.DIFFERENT, id="the fix raises"),
        pytest.param(
            "free(): invalid pointer\n",
            "malloc(): corrupted top size\n",
            Match.FITS,
            id="two messages of the allocator",
        ),
        pytest.param(
            thrown("std::length_error", "vector::reserve"),
            thrown("std::bad_alloc", "std::bad_alloc"),
            Match.FITS,
            id="two errors for a wild size",
        ),
        pytest.param("It segfaults.", FAULTHANDLER.format("Segmentation fault", "<module>"), Match.FITS, id="words"),
        pytest.param("It segfaults.", panic("not implemented"), Match.DIFFERENT, id="other words"),
    ],
)
def test_a_run_is_held_against_the_report(reported, output, match):
    assert compare(read(f"# A bug\n{reported}").crash, seen(output)) is match


@pytest.mark.parametrize(
    "names",
    [
        ("gdb-null-in-strlen", "lldb-null-in-strlen"),
        ("gdb-mutual-recursion", "lldb-mutual-recursion"),
        ("valgrind-double-free", "asan-double-free"),
    ],
)
def test_two_tools_show_the_same_crash(names):
    assert compare(*map(crash_of, names)) is Match.SAME


def test_a_status_alone_fits_any_death_but_no_leak():
    assert compare(crash_of("asan-heap-overflow"), Crash("segfault")) is Match.FITS
    assert compare(crash_of("lsan-leak"), Crash("segfault")) is Match.DIFFERENT


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("std::pair<int, long> a::(anonymous namespace)::B<c<int> >::run(int (*)(char)) const &", "a::B::run"),
        ("a::B::operator<<(int)", "a::B::operator<<"),
        ("const T &a::List<T>::operator[](size_t) const [T = int]", "a::List::operator[]"),
        ("a::walk(int)::$_1::operator()(char) const", "a::walk"),
        ("a::walk(int)::{lambda(char)#1}::operator()(char) const", "a::walk"),
        ("a::text[abi:cxx11]() [clone .isra.0]", "a::text"),
        ("_ZN1a1BIiE3runEv", "a::B::run"),
        ("?run@B@a@@QEAAXH@Z", "a::B::run"),
        ("<a::Grid<T> as a::Cost>::step::h0123456789abcdef", "a::Grid::step"),
        ("a[0123456789abcdef]::run::{closure#0}", "a::run"),
        ("??", None),
        ("<unknown>", None),
    ],
)
def test_a_symbol_gives_its_functions_name(symbol, name):
    assert function_name(symbol) == name


EXTENSION = "/venv/lib/python3.12/site-packages/fastjson.cpython-312-x86_64-linux-gnu.so"
INTERPRETER = ("_PyObject_MakeTpCall", "_PyEval_EvalFrameDefault", "_PyEval_Vector", "PyObject_CallOneArg")


def in_wheel(*functions):
    """gdb's first 60 frames, in an interpreter and an extension without debug information."""
    frames = (
        f"#{number:<2} 0x00007ffff7a01234 in {name} () from {'/lib/libpython3.12.so.1.0' if 'Py' in name else EXTENSION}"
        for number, name in enumerate(functions[:60])
    )
    return "Program received signal SIGSEGV, Segmentation fault.\n" + "\n".join(frames)


@pytest.mark.parametrize("rounds_in_interpreter", [1, 2, 4])
def test_a_recursion_through_the_interpreter_is_one_overflow_wherever_it_stops(rounds_in_interpreter):
    cycle = ("encode", "call_default", *INTERPRETER * rounds_in_interpreter) * 20
    one, other = seen(in_wheel("grow_buffer", *cycle)), seen(in_wheel("PyObject_Malloc", *cycle[1:]))
    assert one.kind == other.kind == "stack-overflow"
    assert compare(one, other) is Match.SAME


@pytest.mark.parametrize(
    "callers", [INTERPRETER * 20, ("??",) * 60, ("encode", *INTERPRETER) * 9 + ("Py_RunMain", "main")]
)
def test_a_deep_stack_is_not_yet_an_overflow(callers):
    assert seen(in_wheel("grow_buffer", *callers)).kind == "segfault"


def stack(*frames):
    """gdb's frames in one file, each given as its function and its line."""
    lines = (f"#{n}  0x0000555555551234 in {name} () at src/heap.c:{line}" for n, (name, line) in enumerate(frames))
    return "Program received signal SIGSEGV, Segmentation fault.\n" + "\n".join(lines)


CALLERS = (("reserve", 50), ("load", 90))


@pytest.mark.parametrize(
    ("one", "other", "match"),
    [
        pytest.param([("pick", 9), *CALLERS], CALLERS, Match.SAME, id="one helper"),
        pytest.param([("peek", 3), ("pick", 9), *CALLERS], CALLERS, Match.SAME, id="two helpers"),
        pytest.param([("pick", 9), *CALLERS], [("reserve", 9), ("load", 90)], Match.SAME, id="the helper's line"),
        pytest.param([("pick", 9), *CALLERS], [("reserve", 70), ("load", 110)], Match.FITS, id="another release"),
        pytest.param([("pick", 9), *CALLERS], [("reserve", 70), ("load", 90)], Match.DIFFERENT, id="another line"),
        pytest.param([("pick", 9), *CALLERS], [("merge", 20), *CALLERS], Match.DIFFERENT, id="under one caller"),
        pytest.param([("a", 1), ("b", 2), ("c", 3), *CALLERS], CALLERS, Match.DIFFERENT, id="three more frames"),
        pytest.param([("pick", 9), *CALLERS], [("reserve", 50), ("save", 99)], Match.DIFFERENT, id="other callers"),
    ],
)
def test_a_helper_that_one_build_inlines_makes_no_other_crash(one, other, match):
    one, other = seen(stack(*one)), seen(stack(*other))
    assert (compare(one, other), compare(other, one)) == (match, match)


HEADER = "mill.InternalError: Graph check failed with the following errors:\n"
CAUSE = "every edge of a gear must end in a shaft or a wheel"


@pytest.mark.parametrize(
    ("reported", "match"),
    [
        (traceback("check", HEADER + CAUSE), Match.SAME),
        (f"mill.InternalError: Graph check failed: {CAUSE}", Match.SAME),
        (f"mill.InternalError: Graph check failed: {CAUSE[:30]}...", Match.SAME),
        (f"mill.InternalError: {CAUSE}", Match.SAME),
        (traceback("check", HEADER + "two nodes have one name"), Match.DIFFERENT),
        ("mill.InternalError: Graph check failed: two nodes have one name", Match.DIFFERENT),
    ],
)
def test_the_cause_below_a_header_decides(reported, match):
    ours = seen(traceback("check", HEADER + CAUSE))
    assert ours.message.endswith(CAUSE)
    assert compare(read(f"# A bug\n```\n{reported}\n```").crash, ours) is match


def test_an_odd_status_is_a_signal_only_without_an_ordinary_error():
    assert seen("worker exited with code -6\n").kind == "abort"
    assert seen("error: no such table\nworker exited with code -6\n") is None
    assert seen("error: no such table\nworker exited with code 134\n").kind == "abort"


def test_the_debug_allocators_finding_fits_a_reported_segfault():
    found = seen("Fatal Python error: _PyMem_DebugRawFree: bad trailing pad byte\n")
    assert compare(seen("Segmentation fault (core dumped)\n"), found) is Match.FITS


def test_a_compilers_banner_without_its_traceback_fits_the_exception_below_it():
    banner = "a.pyx:2:4: Compiler crash in AnalyseExpressionsTransform\n"
    assert compare(seen(banner), seen(banner + traceback("infer", "KeyError: 'x'"))) is Match.FITS


def test_the_interpreters_fatal_error_fits_from_whichever_call_it_was_reached():
    def fatal(message, function):
        stack = FAULTHANDLER.format(message, function) + f'  File "/work/repro.py", line 2 in {function}_all\n'
        return seen(stack.replace("/work/repro.py", "/v/numkit/edge.py"))

    reported = fatal("deallocating None", "blur")
    assert compare(reported, fatal("deallocating None", "sharpen")) is Match.FITS
    assert compare(reported, fatal("the GIL is not held", "sharpen")) is Match.DIFFERENT


def test_an_unreachable_in_rusts_older_format_is_the_panic_of_the_newer_one():
    message = "internal error: entered unreachable code: no row"
    reported = read(f"# Panic\n\n```\nthread 'main' panicked at '{message}', src/rows.rs:10:5\n```").crash
    assert (reported.kind, reported.message) == ("panic", message)
    assert compare(reported, seen(panic(message))) is Match.SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("byte index 9 is out of bounds of `abc`", "end byte index 9 is out of bounds for string of length 3"),
        ("index 5 out of range for slice of length 3", "range end index 5 out of range for slice of length 3"),
    ],
)
def test_a_panic_that_rust_has_reworded_is_the_same(old, new):
    assert compare(seen(panic(old)), seen(panic(new, "src/rows.rs:14:5"))) is Match.SAME
