"""Threads that use a crash's words, with and without having one."""

import pytest

from bot.report.reader import read_report
from bot.report.text.saved_thread import split_thread
from config.loading import load_config
from tests.report.fixtures import read

CODE = "\n```python\nimport numkit\nnumkit.blur([])\n```\n"


def kind_of(title, body):
    crash = read(f"# {title}\n\n{body}", "acme/numkit").crash
    return crash and crash.kind


def traceback(*files, error="KeyError: 'size'"):
    functions = ["<module>", *["step"] * len(files)]
    frames = (f'  File "{file}", line 3, in {function}\n' for file, function in zip(files, functions, strict=False))
    return f"{CODE}```\nTraceback (most recent call last):\n{''.join(frames)}{error}\n```\n"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("The edge is too dark", CODE + "- [x] I searched the forum, Stack Overflow and the issues"),
        ("The edge is too dark", CODE + "- [x] This is about a segfault or another bug"),
        ("The edge is too dark", CODE + "Stack Overflow had no answer."),
        ("The edge is too dark", CODE + "The segfault from last week is gone, thanks."),
        ("The edge is too dark", CODE + "I pass a list to avoid the segfault."),
        ("The edge is too dark", CODE + "The old version segfaulted here."),
        ("False leak and null dereference in a loop", CODE),
        ("The edge is too dark", CODE + "It never panics."),
        ("Check for buffer overflow in the path code", "It looks safe today."),
        ("Stack overflow detection misses threads", "Only the main one has a guard page."),
        ("Binary is larger with panic=abort", CODE),
        ("Upload aborts after a minute", "The connection is closed."),
        ("Error in my callback", traceback("a.py", "/v/site-packages/numkit/map.py", "a.py")),
        ("Error on saving", traceback("a.py", "/v/site-packages/other/save.py")),
        ("RecursionError in my callback", traceback("a.py", "a.py", error="RecursionError: too deep")),
        ("KeyError for a missing column", CODE),
        ("Build", "```\nsrc/a.cpp:3:1: error: static assertion failed: too wide\n```"),
        ("Logging", "We could print something like assertion failed at a.cpp:3 here."),
        ("A flag to keep going after crashes", CODE),
        ("Rename of --abort-on-segfault", CODE),
        ("Crash summary in batch mode", CODE + "It would be useful to have one."),
        ("Narrowing by assert gives an error", CODE + "```\na.py:2: error: Statement is unreachable\n```"),
        ("Server answers with 500 Internal Server Error", CODE),
        ("Flaky test", traceback("numkit/tests/functional/blur.py", error="AssertionError: 1 != 2")),
    ],
)
def test_no_crash(title, body):
    assert kind_of(title, body) is None


@pytest.mark.parametrize(
    ("title", "body", "kind"),
    [
        ("Stack Overflow in blur", CODE, "stack-overflow"),
        ("Use after free in blur", "Seen by reading the code.", "memory-error"),
        ("Avoid a segfault in blur", CODE + "This segfaults.", "segfault"),
        ("InternalException on an empty list", CODE, "exception"),
        ("Empty lists", CODE + "This throws a NullPointerException inside blur.", "exception"),
        ("Empty lists give an internal error", CODE, "fatal-error"),
        ("The option to skip rows segfaults", CODE, "segfault"),
        ("Edges are not padded", CODE + "The last row is not copied which causes a segfault.", "segfault"),
        ("Empty lists", CODE + "This raises `IndexError: list index out of range`.", "exception"),
        ("KeyError in blur", traceback("a.py", "/v/site-packages/numkit/map.py", error="[...]"), "exception"),
        ("Empty lists", CODE + "With two of them I get a crash.", "signal"),
        ("RecursionError in blur", f"See the title.\n<!-- comment -->\nLike this:{CODE}", "exception"),
        ("blur aborts on an empty list", CODE, "abort"),
        ("Empty lists", CODE + "This crashes the interpreter.", "signal"),
        ("Empty lists", "### What happened\n\nA segfault\n", "segfault"),
        ("Empty lists", "```\nAssert failure at src/blur.cc:31: rows > 0\n```", "assertion"),
        ("Empty lists", "Bad system call (core dumped)", "signal"),
        (
            "Empty lists",
            traceback("a.py", "/home/test/v/site-packages/numkit/a.py", error="AssertionError"),
            "exception",
        ),
    ],
)
def test_a_crash(title, body, kind):
    assert kind_of(title, body) == kind


INSTALLED = "/v/site-packages/numkit/blur.pyx"
RUST_MAIN = (
    "```rust\nfn main() { None::<u8>.unwrap(); }\n```\n```\nthread 'main' panicked at src/main.rs:1:24:\nno\n```"
)
UNCAUGHT = "terminate called after throwing an instance of 'numkit::{}'\n  what():  Bad radius\nAborted\n"
REPLY = "\n<!-- comment -->\n"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Workers keep growing", CODE + "A small /dev/shm gave us a bus error once."),
        ("The edge is too dark", CODE + "The docs say that a short file causes SIGBUS. We never saw that."),
        ("The edge is too dark", CODE + "I also get a segfault on exit, but that is a separate issue."),
        ("Wheels for Alpine", "Could you publish them? The others just give a segfault."),
        ("New rule: calls that segfault", CODE),
        ("Unclear diagnostic when a constant panics", "```\nerror[E0080]: evaluation failed\n```"),
        ("An overflow isn't detected", "The debug build gives\n```\nAborted (core dumped)\n```"),
        ("Possible null dereference in blur", "A checker flags line 40."),
        ("Notes from our meeting", "We spoke of the roadmap, and somebody had a segfault."),
        ("No restart", "The server quits:\n```\nchild died with signal 11\n```\nnumkit itself is fine."),
        ("Segfault with a null pointer", CODE + REPLY + "That is not a bug."),
        ("Blur is slow", "I pressed Ctrl-\\ and got\n```\nStack dump:\nQuit (core dumped)\n```"),
        ("Threads are listed in a strange order", "```\n$ python -c 'os.abort()'\nAborted (core dumped)\n```"),
        ("The location is off by one", RUST_MAIN),
        ("Line ends", "thread 'io::tests::eol' panicked at src/io.rs:4:9:\nassertion `left == right` failed\n"),
        ("Bad radius", UNCAUGHT.format("UsageError")),
        ("Bad radius", UNCAUGHT.format("Error") + REPLY + "You need to catch it."),
        ("Blur blows up", traceback("a.py", INSTALLED, error="ValueError: radius 3 is even")),
        ("Blur blows up", traceback("a.py", INSTALLED, error="TypeError: Only 2D images can be blurred")),
    ],
)
def test_a_crash_that_is_mentioned_staged_or_meant_is_none(title, body):
    assert kind_of(title, body) is None


@pytest.mark.parametrize(
    ("title", "body", "kind"),
    [
        ("Does not run on old processors", "```\nIllegal instruction (core dumped)\n```", "signal"),
        ("How to fix this?", "```\nSegmentation fault (core dumped)\n```", "segfault"),
        ("It is gone", "dmesg has `python[31]: segfault at 8 ip 00007f1a2b3c4d5e sp 00007ffd1a2b3c40`", "segfault"),
        ("On phones", "```\nsignal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0\n```", "segfault"),
        ("Empty lists", "```\nsrc/blur.c:52: NK_ASSERT(rows > 0) failed\n```", "assertion"),
        ("Empty lists", "```\nsrc/blur.c:52: invariant violated: rows > 0\n```", "assertion"),
        ("Empty lists", "```python\n#   a.c:3: f: Assertion `rows' failed.\nimport numkit\n```", "assertion"),
        ("Empty lists", traceback("a.py", INSTALLED, error="TypeError: 'int' object is not iterable"), "exception"),
        ("Empty lists", "```\nSpeicherzugriffsfehler (Speicherabzug geschrieben)\n```", "segfault"),
        ("Empty lists", "```\n[node7:41822] Signal: Segmentation fault (11)\n```", "segfault"),
        ("Empty lists", '```\n"exception" : {"type":"EXC_BAD_ACCESS","signal":"SIGSEGV"}\n```', "segfault"),
        ("Empty lists", "Run-Time Check Failure #2 - Stack around the variable 'row' was corrupted.", "memory-error"),
        ("Empty lists", "```\nsrc/blur.c:52: blur: Assertion failed: rows > 0\n```", "assertion"),
        ("Empty lists", CODE + "There is no warning and it segfaults.", "segfault"),
        ("blur takes down the kernel", CODE, "signal"),
        ("The model", "The model itself is fine, but loading it segfaults." + CODE, "segfault"),
    ],
)
def test_a_crash_that_is_easy_to_overlook(title, body, kind):
    assert kind_of(title, body) == kind


@pytest.mark.parametrize(
    ("repo", "log"),
    [
        ("nodejs/node", "TypeError [ERR_INVALID_ARG_TYPE]: No path\n    at Object.open (node:fs:448:20)\n"),
        ("nodejs/node", "TypeError: Cannot read properties of null\n    at f (/tmp/a.js:1:27)\n"),
        ("python/cpython", traceback("a.py", "/usr/lib/python3.12/ipaddress.py", error="    raise E(a)\nE.Error: a")),
        ("astral-sh/ruff", traceback("/app/job.py", "/app/util.py")),
    ],
)
def test_an_error_of_the_program_that_a_tool_was_given_is_not_the_tools(repo, log):
    assert not read(f"# An error\n\n{log}", repo).is_crash


ICE = "a.nk:3:1: internal compiler error: in lower, at numkit/lower.cc:88\nPlease submit a full bug report.\n"
ADA_BOX = (
    "+======GNAT BUG DETECTED======+\n| 14.1.0 (x86_64-pc-linux-gnu) GCC error: |\n"
    "| in gnat_to_gnu, at ada/trans.cc:88 |\n| Error detected at a.adb:3:4 |\n"
)


@pytest.mark.parametrize("log", [ICE, ADA_BOX])
def test_the_internal_error_of_a_gcc_front_end_is_its_crash(log):
    assert read(f"# Empty enums\n```\n{log}```", "acme/numkit").crash.top_frame.line == 88


def test_the_internal_error_of_the_compiler_that_builds_the_project_is_not():
    assert kind_of("Trouble with GCC 14", f"```\n{ICE}make[1]: *** [Makefile:9: a.o] Error 1\n```") is None


@pytest.mark.parametrize(
    ("title", "body", "kind"),
    [
        ("Input triggering assertion", CODE, "assertion"),
        ("ASAN failures in blur", CODE, "memory-error"),
        ("Fuzz crash on an empty list", CODE, "signal"),
        ("runtime error: index out of range [3] with length 3", CODE, "panic"),
        ("Assert in blur", CODE, "assertion"),
        ("Infinite recursion in blur", CODE, "stack-overflow"),
        ("Results of fuzzing blur", "It found some panics. The minimized case:\n```\nxn--\n```", "panic"),
        ("panic: what comes after a comma?", CODE, "panic"),
        ("Segfault or wrong value on a strided list", CODE, "segfault"),
        ("Overflow in a large radius", CODE + "(only panics in debug mode)", "panic"),
        ("Unexpected", "This code -- for no reason -- panics." + CODE, "panic"),
        ("blur crashes", "The length is wrong, so it reads past the end." + CODE, "signal"),
        ("Blur and empty lists", CODE + "```\nFatal error: Segmentation violation (bad address: 8)\n```", "segfault"),
        ("Blur and empty lists", CODE + "segmentation fault:11", "segfault"),
    ],
)
def test_terse_words_for_a_crash(title, body, kind):
    assert kind_of(title, body) == kind


@pytest.mark.parametrize(("run", "is_crash"), [("rustc {file} -L$PREFIX/lib", True), ("lint {file}", False)])
def test_a_panic_in_words_is_the_projects_only_if_the_code_calls_it(run, is_crash):
    text = "# A large scale\n\nWith this scale, printing will panic.\n```rust\nlet x = Dec::new(1, MIN);\n```\n"
    config = load_config(f"run: {{.rs: '{run}'}}")
    assert read_report(split_thread(text), config, "acme/dec").is_crash == is_crash


def test_a_generated_assertion_that_is_wrong_is_no_crash():
    assert kind_of("The generated assertion fails too early", "The code that it writes is wrong." + CODE) is None


@pytest.mark.parametrize(("run", "is_crash"), [("cc {file} -L$PREFIX/lib", True), ("tinycc -c {file}", False)])
def test_the_death_of_a_compiled_program_is_a_librarys_crash_and_not_a_compilers(run, is_crash):
    text = "# An empty ring\n\n```c\nint main() { slot(0); }\n```\n```\n$ ./a.out\nSegmentation fault\n```\n"
    config = load_config(f"run: {{.c: '{run}'}}")
    assert read_report(split_thread(text), config, "acme/ring").is_crash == is_crash
