"""Whatever a report says, once rendered it is only text."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.comment.quoting import code, fence, plain, prose
from bot.comment.render import MAX_CHARACTERS, render
from bot.model.case import Project
from bot.model.commits import RankedCommit
from bot.model.crash import Crash, Frame
from bot.model.findings import Findings, OpenPullRequest, Row
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro, ReproFile
from bot.model.revision import Revision
from config.schema import RepoConfig

PIECES = [
    "@someone",
    "#12",
    "GH-12",
    "https://example.org",
    "www.example.org",
    "<!-- crashbot",
    "-->",
    "<img>",
    "</details>",
]
PIECES += [
    "`",
    "``",
    "```",
    "~~~",
    "\n",
    "\r",
    "\n/repro\n",
    "[a](b)",
    "![a](b)",
    "|",
    "\\",
    "*",
    "_",
    " ",
    "&#64;x",
    "\udc80",
    "a",
]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
LIVE = re.compile(r"@\w|#12|GH-\d|://|www\.")
quick = settings(derandomize=True, max_examples=150, deadline=None)


def assert_harmless(markdown):
    markdown.encode()
    assert "<!-- crashbot" not in markdown
    assert not re.search(r"^\s*/repro", markdown, re.MULTILINE)
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown + "\n\nthe end")
    assert blocks[-2].content == "the end"
    for token in (inner for block in blocks for inner in block.children or [block]):
        assert token.type not in ("html_inline", "image", "link_open", "heading_open")
        assert token.type != "html_block" or re.fullmatch(
            r"(<details><summary>[\w ]+</summary>|</details>)\n", token.content
        )
        assert token.type != "text" or not LIVE.search(token.content)


@quick
@given(HOSTILE)
def test_each_way_of_quoting_is_harmless(text):
    for quoted in (plain(text), f"in {code(text)} there", prose(text), fence(text, text)):
        assert_harmless(quoted)


@quick
@given(HOSTILE)
def test_a_whole_comment_is_harmless(text):
    frame = Frame(text, text, 3, text)
    crash, repro = Crash("segfault", text, (frame,), frame), Repro((ReproFile(text, text),), text)
    reported = Row(Revision(text, exact=True), Outcome(Result.SAME_CRASH, 3, 3, crash, repairs=(text,), command=text))
    newest = Row(Revision(text, is_commit=True, variant=text), Outcome(Result.FAILS, 3, detail=text, inconclusive=text))
    findings = Findings(
        crash, repro=repro, wanted=(text,), obstacles=(text,), notes=(text,), install=text, reported=reported, newest=newest,
        probed=(reported, newest), reduced=repro, related=(RankedCommit(text, text, (text,), True, upstream=None),),
        open_pull_requests=(OpenPullRequest(7, text, text),), progress=text,
    )  # fmt: skip
    assert_harmless(render(findings, Project(None, RepoConfig(), None)))


def test_ordinary_code_is_quoted_to_the_letter():
    source = "@decorator\ndef f():\n    return 1  # see #12\n/usr/bin/env\n"
    assert MarkdownIt().parse(fence(source))[0].content == source


def test_controls_that_hide_or_reorder_text_are_dropped():
    for quote in (plain, code, prose, fence):
        assert quote("a\x1b[8m\x00\u202eb\u2066c\x9bd").replace("\n", "").isprintable()


def test_a_long_block_is_cut_inside_its_fence():
    assert fence("x" * 200, limit=100) == f"```\n{'x' * 100}\n[...]\n```"


def test_a_comment_stays_within_its_size():
    long = "word " * 100_000
    repro = Repro(tuple(ReproFile(f"{number}.c", long) for number in range(50)), long)
    comment = render(
        Findings(Crash("abort", long), obstacles=(long,) * 100, reduced=repro), Project(None, RepoConfig(), None)
    )
    assert len(comment) <= MAX_CHARACTERS
    assert_harmless(comment)
