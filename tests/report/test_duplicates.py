from dataclasses import replace

import pytest

from bot.signature.duplicate_index import DuplicateIndex, MemoryBuckets, group_duplicates
from bot.signature.signatures import Signature, signature_of
from tests.report.fixtures import NAMES, crash_of, read
from tests.report.test_matching import CALLERS, CAUSE, HEADER, assertion, gdb, in_wheel, panic, stack, thrown, traceback


def signature(log):
    return signature_of(read(f"# A bug\n{log}").crash)


def asan(finding):
    return f"==1==ERROR: AddressSanitizer: {finding} on address 0x60\n    #0 0x5512 in Paint src/paint.c:3\n    #1 0x5534 in Draw src/draw.c:9\n"


def test_the_fixtures_group_by_their_bug_whatever_tool_showed_it():
    signatures = {name: found for name in NAMES if (crash := crash_of(name)) and (found := signature_of(crash))}
    assert group_duplicates(signatures) == [
        ["asan-double-free", "gdb-double-free", "valgrind-double-free"],
        ["asan-stack-overflow", "gdb-mutual-recursion", "lldb-mutual-recursion"],
        ["bsd-assertion", "musl-assertion"],
        ["drd-data-race", "helgrind-data-race"],
        ["gdb-all-threads", "gdb-narrow-terminal", "gdb-null-in-strlen", "lldb-null-in-strlen"],
        ["gdb-assertion", "lldb-assertion", "valgrind-assertion"],
        ["lsan-leak", "valgrind-leak"],
        ["msan-uninitialized-value", "valgrind-uninitialised-value"],
        ["pytest-long-form", "pytest-short-form", "python-exception-group"],
        ["systemd-coredump", "windbg-stack"],
    ]
    assert all(Signature.loads(found.dumps()) == found for found in signatures.values())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        pytest.param(
            gdb("check_failed", "Split", "Run", signal="SIGABRT"),
            gdb("check_failed", "Close", "Run", signal="SIGABRT"),
            id="assertion helper",
        ),
        pytest.param(gdb("get_cell", "Split", "Run"), gdb("get_cell", "Close", "Run"), id="generic top frame"),
        pytest.param(gdb("Split", "Run"), gdb("Split", "Run", signal="SIGFPE"), id="another signal"),
        pytest.param(asan("heap-use-after-free"), asan("heap-buffer-overflow"), id="another misuse of memory"),
        pytest.param(assertion("rows > 0"), assertion("name != NULL"), id="another assertion"),
        pytest.param(
            traceback("visit", "KeyError: 'a'"), traceback("visit", "IndexError: too far"), id="another exception"
        ),
        pytest.param(
            panic("called `Option::unwrap()` on a `None` value"),
            panic("called `Option::unwrap()` on a `None` value", "src/rows.rs:300:1"),
            id="another unwrap",
        ),
    ],
)
def test_different_crashes_stay_apart(one, other):
    assert not signature(one).matches(signature(other))


@pytest.mark.parametrize(
    "log", ["Segmentation fault", "a: /src/llvm/Support/Casting.h:5: To cast(From): Assertion `isa<To>(Val)' failed."]
)
def test_too_little_gives_no_signature(log):
    assert signature(log) is None


def test_a_vague_report_does_not_join_two_crashes():
    signatures = {
        "a": signature(gdb("Split", "Load")),
        "vague": signature(gdb("Split")),
        "b": signature(gdb("Split", "Save")),
    }
    assert group_duplicates(signatures) == [["a", "vague"]]


def test_the_index_follows_edits_and_removals():
    index, paint, save = (
        DuplicateIndex(MemoryBuckets()),
        signature(gdb("Paint", "Draw")),
        signature(gdb("Save", "Close")),
    )
    for key in ("100", "9", "20"):
        index.add(key, paint)
    assert index.matches(signature(asan("heap-use-after-free"))) == ["9", "20", "100"]
    index.add("9", save)
    index.remove("20")
    index.remove("never added")
    assert (index.matches(paint), index.matches(save)) == (["100"], ["9"])
    assert index.matches(replace(paint, version=paint.version + 1)) == []


def test_a_look_up_reads_only_its_own_buckets():
    class Counting(MemoryBuckets):
        read = 0

        def get(self, name):
            self.read += len(fields := super().get(name))
            return fields

    index, paint = DuplicateIndex(buckets := Counting()), signature(gdb("Paint", "Draw"))
    for number in range(1000):
        index.add(str(number), replace(paint, places=(replace(paint.places[0], name=(f"f{number}",)),)))
    index.add("wanted", paint)
    assert (index.matches(paint), buckets.read) == (["wanted"], len(paint.keys))


@pytest.mark.parametrize("above", [("??",), ("PyDict_Next", "??", "??"), ("??", "PyObject_Str")])
def test_the_first_name_in_a_stripped_library_is_blamed_but_is_no_signature(above):
    crash = read("# A bug\n" + in_wheel(*above, "EncodeDocument", "DumpToText")).crash
    assert crash.top_frame.function == "EncodeDocument"
    assert signature_of(crash) is None


def test_a_name_that_is_the_place_of_the_fault_is_a_signature():
    assert signature(in_wheel("PyDict_Next", "EncodeDocument", "??", "DumpToText"))
    assert signature(gdb("??", "Split", "Run").replace(" (n=1) at src/??.c:5", " ()"))  # a call through a null pointer


def test_a_common_panic_is_the_same_with_and_without_its_backtrace():
    bare = "thread 'main' panicked at src/cart.rs:{}:5:\ncalled `Option::unwrap()` on a `None` value\n"
    traced = signature(bare.format(12) + "stack backtrace:\n   0: shop::total\n             at ./src/cart.rs:12:5\n")
    assert traced.matches(signature(bare.format(12)))
    assert not traced.matches(signature(bare.format(40)))


def test_unrelated_causes_under_one_header_stay_apart():
    one, other = (signature(traceback("check", HEADER + cause)) for cause in (CAUSE, "two nodes have one name"))
    joined = signature(traceback("check", f"mill.InternalError: Graph check failed: {CAUSE}"))
    assert (one.matches(joined), one.matches(other)) == (True, False)


def test_a_signature_that_was_stored_without_the_cause_still_matches():
    stored = '[1, "exception", "InternalError Graph check failed with the following errors:", [[["check"], "checker.py"]], "", null]'
    assert Signature.loads(stored).matches(signature(traceback("check", HEADER + CAUSE)))


UNDEFINED = "src/heap.c:{}:5: runtime error: signed integer overflow\n"
UNCAUGHT = thrown("mill::GraphError", CAUSE)
WITH_A_HELPER = stack(("pick", 9), *CALLERS)
RECURSION = gdb(*["Term", "Sum", "Group"] * 30)


@pytest.mark.parametrize(
    ("poorer", "fuller", "matches"),
    [
        pytest.param(stack(*CALLERS), WITH_A_HELPER, True, id="a helper was inlined"),
        pytest.param(stack(("reserve", 70), ("load", 90)), WITH_A_HELPER, False, id="the caller's own bug"),
        pytest.param(gdb("Term", "Sum"), RECURSION, True, id="the top of a recursion"),
        pytest.param(gdb("Term", "Print"), RECURSION, False, id="one of its functions"),
        pytest.param(UNCAUGHT, UNCAUGHT + gdb("Check", "Run", signal="SIGABRT"), True, id="only the message"),
        pytest.param(
            UNDEFINED.format(9), UNDEFINED.format(9) + "    #0 0x55 in pick src/heap.c:9:5", True, id="only the line"
        ),
        pytest.param(
            UNDEFINED.format(7), UNDEFINED.format(9) + "    #0 0x55 in pick src/heap.c:9:5", False, id="another line"
        ),
    ],
)
def test_a_poorer_trace_matches_a_fuller_one(poorer, fuller, matches):
    poorer, fuller = signature(poorer), signature(fuller)
    assert (poorer.matches(fuller), fuller.matches(poorer)) == (matches, matches)


@pytest.mark.parametrize(
    ("one", "other", "matches"),
    [("12:47", "31:47", True), ("12:47", "31:52", False), ("12:14", "31:14", False), ("12:47", "400:47", False)],
)
def test_a_common_panic_on_a_line_that_has_moved_is_known_by_its_column(one, other, matches):
    bare = "thread 'main' panicked at src/cart.rs:{}:\ncalled `Option::unwrap()` on a `None` value\n"
    stored = Signature.loads(signature(bare.format(one)).dumps())
    assert stored.matches(signature(bare.format(other))) == matches


def test_the_one_frame_that_valgrind_shows_of_an_overflow_matches_the_recursion():
    log = "==9== Process terminating with default action of signal 11 (SIGSEGV)\n==9== Stack overflow in thread #1: can't grow stack to 0x1ffe801000\n==9==    at 0x10B617: {} ({}.c:21)\n"
    assert signature(log.format("Term", "term")).matches(signature(RECURSION))
    assert not signature(log.format("Print", "print")).matches(signature(RECURSION))


def test_a_python_recursion_matches_wherever_its_trace_was_cut():
    def recursion(*functions):
        frames = "".join(f'  File "/site-packages/mill/core.py", line 5, in {name}\n' for name in functions)
        return signature(
            f"Traceback (most recent call last):\n{frames}RecursionError: maximum recursion depth exceeded"
        )

    whole = recursion(*["step", "walk"] * 9)
    assert whole.matches(recursion("render", "step", "walk"))
    assert not whole.matches(recursion("render", "sort", "merge"))


def test_a_crash_in_a_comprehension_is_the_same_before_and_after_python_inlined_them():
    def failure(*functions):
        frames = "".join(f'  File "/site-packages/mill/core.py", line 5, in {name}\n' for name in functions)
        return signature(f"Traceback (most recent call last):\n{frames}KeyError: 'sum'")

    inlined = failure("render", "totals")
    assert inlined.matches(failure("render", "totals", "<listcomp>"))
    assert not inlined.matches(failure("render", "widths", "<listcomp>"))
    stored = '[1, "exception", "KeyError _", [[["<listcomp>"], "core.py"], [["totals"], "core.py"]], "", null]'
    assert inlined.matches(Signature.loads(stored))
