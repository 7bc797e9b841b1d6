"""Cuts a post into fenced blocks and the text between them. Line numbers are kept."""

import html
from dataclasses import dataclass

from markdown_it import MarkdownIt

from bot.report.rules import Rules

RULES = Rules("text/markdown")

MAX_FENCE_LINE = 1_000  # characters of a line that a fence may share with text

# Only fences are wanted, also in lists and quotations. Indented and unfenced code is found by its look.
_PARSER = MarkdownIt("zero").enable(["fence", "list", "blockquote"]).disable(["inline", "text_join"])


@dataclass(frozen=True)
class Part:
    """Some lines of a post."""

    start: int  # the number of its first line in the post
    lines: tuple[str, ...]
    fenced: bool = False
    tag: str = ""  # the fence's language


def with_plain_fences(text: str) -> str:
    """Turn `<pre>` and a script in a code span into fences, and give each fence a line of its own."""
    if "<pre" in text:
        text = RULES["pre"].sub(lambda pre: f"\n```\n{_without_tags(pre[1])}\n```\n", text)
    if "&gt;&gt;&gt; " in text:
        text = RULES["escaped_prompt"].sub(lambda line: html.unescape(line[0]), text)
    if "<!--" in text:  # a template's instructions, whose examples are nobody's crash
        text = RULES["html_comment"].sub("", text)
    if "`import " in text or "`from " in text:
        text = RULES["script_in_a_span"].sub(r"```python\n\1\n```", text)
    if "\n`" in text:
        text = _with_long_spans_fenced(text)
    if "```" in text:
        return _with_fences_on_their_own_lines(text)
    return text


def _with_long_spans_fenced(text: str) -> str:
    """Fence each code span of several lines, except inside a fence, where it may be a string of Go or JavaScript."""
    pieces = text.split("```")
    for rule in ("lines_in_a_span", "between_lone_backticks"):
        pieces[::2] = [RULES[rule].sub(r"```\n\1\n```", piece) for piece in pieces[::2]]
    return "```".join(pieces)


def _without_tags(text: str) -> str:
    return html.unescape(RULES["inline_tag"].sub("", text)).strip("\n")


def _with_fences_on_their_own_lines(text: str) -> str:
    lines, is_inside = text.split("\n"), False
    for number, line in enumerate(lines):
        if "```" not in line or line.count("```") % 2 == 0:
            continue
        if len(line) < MAX_FENCE_LINE and not RULES["plain_fence"].fullmatch(line):
            lines[number] = _split_at_fence(line, closes=is_inside)
        is_inside = not is_inside
    return "\n".join(lines)


def _split_at_fence(line: str, *, closes: bool) -> str:
    if closes:
        return RULES["closed_in_a_line"].sub(r"\1\n```", line)
    return RULES["code_after_a_fence"].sub(r"\1\n\2", RULES["opened_in_a_line"].sub(r"\1\n\2", line))


def parts(text: str) -> list[Part]:
    """Return a post's fenced blocks and the text around them, in order."""
    lines = [line.rstrip() for line in text.split("\n")]  # only inside a fence can a trailing space be meant
    has_fences = "```" in text or "~~~" in text
    found, position = [], 0
    for token in _PARSER.parse(text) if has_fences else ():
        if token.type == "fence" and token.map:
            first, after = token.map
            content = token.content.removesuffix("\n").split("\n")
            found.append(Part(position, tuple(lines[position:first])))
            found.append(Part(first + 1, tuple(content), True, "".join(token.info.lower().split()[:1])))
            position = after
    return [*found, Part(position, tuple(lines[position:]))]
