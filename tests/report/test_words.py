"""Threads that use a crash's words, with and without having one."""

import pytest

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
        ("Check for buffer overflow in the path code", "It looks safe today."),
        ("Stack overflow detection misses threads", "Only the main one has a guard page."),
        ("Binary is larger with panic=abort", CODE),
        ("Upload aborts after a minute", "The connection is closed."),
        ("Error in my callback", traceback("a.py", "/v/site-packages/numkit/map.py", "a.py")),
        ("Error on saving", traceback("a.py", "/v/site-packages/other/save.py")),
        ("Build", "```\nsrc/a.cpp:3:1: error: static assertion failed: too wide\n```"),
        ("Logging", "We could print something like assertion failed at a.cpp:3 here."),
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
