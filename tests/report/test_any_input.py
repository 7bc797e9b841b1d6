"""Whatever is pasted, reading ends, fails on nothing and keeps its promises."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.report.crash.occurrences import MAX_MESSAGE
from bot.report.export import report_json
from bot.report.output import read_output
from bot.report.repro.candidates import MAX_CANDIDATES
from bot.report.repro.indentation import restore_indentation
from bot.report.text.cleaning import MAX_CHARACTERS
from bot.report.traces.clue import MAX_FRAMES
from bot.signature.signatures import Match, Signature, compare, signature_of
from config.schema import RepoConfig
from tests.report.fixtures import NAMES, expected, read, text_of

LINES = [line for name in NAMES for line in text_of(name).split("\n")]
NOISE = st.sampled_from(['"', "'", "```", "\\", "\0", "\x85", "\udcff", "../", "(", "<", "9" * 5000, "²", "\r", "\n"])


@st.composite
def mangled_threads(draw):
    name = draw(st.sampled_from(NAMES))
    text = text_of(name)
    for _ in range(draw(st.integers(1, 6))):
        start = draw(st.integers(0, len(text)))
        piece = draw(NOISE | st.sampled_from(LINES).map("\n{}\n".format))
        text = text[:start] + piece + text[start + draw(st.integers(0, 60)) :]
    return text, expected(name)["repo"]


SEEDED = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@SEEDED
@given(mangled_threads())
def test_a_mangled_thread_is_still_read(thread):
    report = read(*thread)
    json.dumps(report_json(report))
    assert len(report.candidates) <= MAX_CANDIDATES
    names = [file.name for candidate in report.candidates for file in candidate.files]
    assert not [name for name in names if name[0] in "/-" or ".." in name.split("/")]
    if signature := report.crash and signature_of(report.crash):
        assert Signature.loads(signature.dumps()).matches(signature)


@SEEDED
@given(mangled_threads(), st.lists(NOISE | st.sampled_from(LINES) | st.text(max_size=20), max_size=30))
def test_mangled_output_gives_a_bounded_crash_that_is_its_own(thread, more_lines):
    crash = read_output("\n".join([thread[0], *more_lines]), RepoConfig())
    if crash:
        assert len(crash.frames) <= MAX_FRAMES
        assert len(crash.message or "") <= MAX_MESSAGE
        assert compare(crash, crash) is not Match.DIFFERENT


def test_an_accessor_without_its_callers_has_no_signature():
    assert (
        signature_of(read("# Segfault\n#0  0x0000555555551234 in a::Type::getWidth (this=0x0) at a.cc:4").crash) is None
    )


@pytest.mark.parametrize("at_the_end", [False, True])
def test_of_a_huge_log_the_head_and_the_tail_are_read(at_the_end):
    parts = [text_of("gdb-assertion"), ("x" * 999 + "\n") * (3 * MAX_CHARACTERS // 1000)]
    report = read("# It stops\n" + "".join(reversed(parts) if at_the_end else parts))
    assert report.crash.top_frame.function == "shop::Cart::checkout"
    assert len(report.text) < MAX_CHARACTERS + 100


def test_endless_recursion_keeps_its_innermost_frames():
    frames = "".join(f"#{number}  0x0000555555551234 in walk (depth={number}) at a.c:4\n" for number in range(3000))
    crash = read("# It stops\nProgram received signal SIGSEGV, Segmentation fault.\n" + frames).crash
    assert (crash.kind, len(crash.frames), crash.top_frame.function) == ("stack-overflow", MAX_FRAMES, "walk")


@pytest.mark.parametrize("nesting", ["> " * 5000, "- " * 5000, "<pre>" * 5000, "<!--" * 5000, "(" * 20_000])
def test_deep_nesting_does_not_hide_what_follows(nesting):
    assert read(f"# It stops\n{nesting}\n\n{text_of('rust-stack-overflow')}").crash.kind == "stack-overflow"


@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\n    y = x + 1\n    print(y)\nf(1)\n",
        "try:\n    import a\nexcept ImportError:\n    a = None\n\nb = 1\n",
        "@jit\ndef f(x):\n    if x:\n        return 1\n    else:\n        return 2\n\nif __name__ == '__main__':\n    f(0)\n",
        "for i in range(3):\n    for j in range(i):\n        print(i, j)\n",
    ],
)
def test_lost_indentation_comes_back(code):
    assert restore_indentation("\n".join(line.lstrip() for line in code.split("\n"))) == code


@pytest.mark.parametrize("code", ["x = 1\n", "if x:\n  a\n b\n", "def f(:\nreturn\n", "if x:\n"])
def test_other_code_is_left_alone(code):
    assert restore_indentation(code) is None
