"""Which lines of a comment are commands."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.commands.registry import COMMANDS, calls_in
from bot.commands.verify import closed_numbers
from bot.comment.quoting import code, fence, plain
from bot.github.model import Comment
from config.schema import RepoConfig


def calls(text):
    return calls_in(Comment(id=1, body=text), RepoConfig())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/repro", [("repro", "")]),
        ("Thanks!\r\n/Repro  1.2.0\t`v2`  \r\n/bisect a..b", [("repro", "1.2.0 v2"), ("bisect", "a..b")]),
        ("\ufeff /repro\u00a0—with numpy", [("repro", "--with numpy")]),
        ("/bisect 1.0…2.0", [("bisect", "1.0...2.0")]),
        ("/repro my__branch__name", [("repro", "my__branch__name")]),
        ("/crashbot", [("help", "")]),
        ("/crashbot /not-a-crash", [("not-a-crash", "")]),
        ("/crashbot dance", [("dance", "")]),
        ("/cancel\n/cancel", [("cancel", "")]),
        ("> /repro\n\n/related <!-- why not -->", [("related", "")]),
        ("<details>\n\n/repro\n\n</details>\n\n/reduce", [("reduce", "")]),
        ("/repro\n```\n/cancel\n```", [("repro", "")]),
    ],
)
def test_commands_as_people_type_them(text, expected):
    assert [(call.name, call.arguments) for call in calls(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Try /repro",
        "@otherbot /repro",
        "/help",
        "/reproduce",
        "/repro/main.py",
        "\\/repro",
        "`/repro`",
        "`a\n/repro\nb`",
        "    /repro",
        "~~~\n/repro",
        "> quoted\n/repro",
        "- item\n\n  /repro",
        "| a |\n|---|\n/repro",
        "<!--\n\n/repro\n\n-->",
        "text <!-- a\n/repro\nb -->",
        "<pre>\n\n/repro\n\n</pre>",
        "<blockquote>\n\n/repro\n\n</blockquote>",
        "see <code>\n/repro\n</code>",
    ],
)
def test_what_is_no_command(text):
    assert calls(text) == []


def test_a_bot_gives_no_command_and_a_person_at_most_five():
    assert not calls_in(Comment(id=1, body="/repro", user={"login": "helper[bot]", "type": "Bot"}), RepoConfig())
    assert len(calls("\n".join(f"/repro {number}" for number in range(9)))) == 5


@pytest.mark.parametrize(
    ("text", "is_understood"),
    [
        ("/repro 1.0, main v2.0+local --with numpy<2 --with=a[b]==1.*", True),
        ("/repro --with https://example.org/a.whl", False),
        ("/repro --with ../a", False),
        ("/repro -x", False),
        ("/repro a..b", False),
        ("/bisect v1.0 .. release/2", True),
        ("/bisect v1.0", False),
        ("/verify https://example.org/a/b/pull/4", True),
        ("/verify #4 0123abc", False),
        ("/duplicate of #4", True),
        ("/duplicate #0", False),
        ("/cancel that", False),
        ("/repro " + "a" * 150 + " a" * 5000 + " $", False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_arguments(text, is_understood):
    (call,) = calls(text)
    assert COMMANDS[call.name].understands(call) is is_understood


def test_closing_keywords():
    text = (
        "Fixes #1, closes: a/b#2 and resolved https://github.com/A/b/issues/3. See #4, prefix #5, fixes c/d#6, fix #1"
    )
    assert closed_numbers(text, "a/b") == [1, 2, 3]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(["/repro", "/crashbot help", "\n", "\r", "```", "~~~", "`", " ", "-->", "</details>"])
    ).map("".join)
)
def test_text_that_the_bot_quotes_gives_no_command_even_if_a_maintainer_pastes_it(text):
    assert not calls(f"{plain(text)}\n\n{code(text)}\n\n{fence(text)}")
