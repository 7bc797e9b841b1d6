"""The frame to blame, where support code stands above it."""

import pytest

from tests.report.fixtures import read
from tests.report.test_matching import gdb


def blamed(log):
    return read(f"# A bug\n\n{log}").crash.top_frame.function


@pytest.mark.parametrize(
    "support",
    [
        ("abort", "shop::bail_out"),
        ("abort", "shop::support::stop", "shop::support::not_null"),
        ("abort", "report_broken_invariant"),
        ("__cxa_throw", "shop::raise_at"),
        ("wait4", "shop_print_backtrace", "shop_abort"),
        ("abort", "__assert_fail", "shop::Ring::at"),
        ("abort", "malloc_printerr", "sysmalloc"),
        ("shop::die_with_message",),
        ("shop::Handle::get",),
    ],
)
def test_a_projects_own_support_code_is_passed_over(support):
    assert blamed(gdb(*support, "Checkout", "Run")) == "Checkout"


@pytest.mark.parametrize("above", [(), ("abort", "malloc_printerr", "free"), ("abort", "__assert_fail")])
def test_a_name_like_a_wrappers_is_blamed_unless_it_gave_up_itself(above):
    assert blamed(gdb(*above, "format_error_page", "Run")) == "format_error_page"


@pytest.mark.parametrize(
    "log",
    [
        pytest.param(
            "SIGSEGV: segmentation violation\n\ngoroutine 1 [syscall]:\n"
            "shop._Cfunc_sum(0x0)\n\t_cgo_gotypes.go:48 +0x3f\nshop.total(...)\n\t/src/shop/cart.go:9\n",
            id="cgo",
        ),
        pytest.param(
            "panic: no rows [recovered]\n\ngoroutine 1 [running]:\ntext/template.errRecover(0x0)\n\t/sdk/text/template/exec.go:1\n"
            "sort.Slice(...)\n\tsort/slice.go:29 +0x3f\nshop.total(...)\n\t/src/shop/cart.go:9\n",
            id="Go's library outside its usual folder",
        ),
        pytest.param(
            "TypeError: Cannot read properties of null\n    at Array.map (<anonymous>)\n    at total (/s/cart.js:5:9)\n",
            id="a JavaScript built-in",
        ),
        pytest.param(
            "java.lang.NullPointerException\n\tat shop.Preconditions.present(Preconditions.java:3)\n"
            "\tat shop.Cart.total(Cart.java:9)\n",
            id="Java preconditions",
        ),
        pytest.param(
            'Traceback (most recent call last):\n  File "/s/cart.py", line 3, in total\n    a / b\n'
            "ZeroDivisionError: division by zero\n\n"
            "The above exception was the direct cause of the following exception:\n\n"
            'Traceback (most recent call last):\n  File "/s/app.py", line 9, in serve\n    job.result()\n'
            '  File "/usr/lib/python3.11/concurrent/futures/_base.py", line 401, in result\n    raise self._exception\n'
            "ZeroDivisionError: division by zero\n",
            id="a process pool",
        ),
        pytest.param(
            "shop/cart.py:4: in total\n    unpack(FORMAT, row)\nE   struct.error: unpack requires a buffer of 4 bytes\n",
            id="pytest and a class in lower case",
        ),
        pytest.param(
            "a.rb:3: [BUG] Segmentation fault at 0x0000000000000018\n"
            "/lib/libruby.so.3.3(sigsegv+0x4d) [0x7f2b6c670d8d] /src/ruby/signal.c:926\n"
            "/lib/libc.so.6(0x7f2b6c05b050) [0x7f2b6c05b050]\n/gems/shop.so(total+0x3c) [0x7f2b50a1b2ac] cart.c:8\n"
            "Aborted (core dumped)\n",
            id="Ruby",
        ),
        pytest.param(
            "[ 8 ] {} <Fatal> BaseDaemon: Received signal Segmentation fault (11)\n"
            "[ 8 ] {} <Fatal> BaseDaemon: 3. ./src/Cart.cpp:21: DB::Cart::total() @ 0x10f3a1c2 in /usr/bin/shop\n",
            id="ClickHouse",
        ),
        pytest.param(
            "INTERNAL Error:\nNo such row\n\nStack Trace:\n\n0        db::Exception::Exception(int) + 52\n"
            "1        db::Cart::total() + 20\n",
            id="DuckDB",
        ),
        pytest.param(
            'Stack trace (most recent call last):\n#1    Source "/s/main.cc", line 4, in main\n'
            '#0    Source "/s/cart.cc", line 9, in total\nSegmentation fault (Address not mapped to object [0x8])\n',
            id="backward-cpp",
        ),
        pytest.param(
            'Traceback (most recent call last):\n  File "/s/cart.py", line 3, in total\n'
            '  File "<string>", line 4, in __init__\nAssertionError\n',
            id="a dataclass",
        ),
        pytest.param(
            "LLVM ERROR: no such row\nStack dump:\n#0 0x00007f0000000010 abort ./stdlib/abort.c:81:7\n"
            "#1 0x00007f0000000020 llvm::json::Path::report() (.cold) JSON.cpp:0:0\n"
            "#2 0x00007f0000000030 shop::total() (/lib/libshop.so+0x30)\n",
            id="a cold part that a stripped library names after its neighbour",
        ),
    ],
)
def test_the_first_frame_of_the_project_is_found(log):
    assert blamed(log).endswith("total")


def test_counting_a_reference_is_not_blamed_even_in_the_interpreters_own_repository():
    crash = read(f"# A bug\n\n{gdb('Py_INCREF', 'shelf_get_name')}", "python/cpython").crash
    assert crash.top_frame.function == "shelf_get_name"


def test_a_foreign_function_interface_is_passed_over():
    log = (
        'Traceback (most recent call last):\n  File "shop/build.py", line 9, in compile_all\n    return native()\n'
        '  File "python/tvm_ffi/cython/function.pxi", line 904, in tvm_ffi.core.Function.__call__\n'
        "IndexError: no such row\n"
    )
    assert blamed(f"It crashes.\n\n```\n{log}```") == "compile_all"
