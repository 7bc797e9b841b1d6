"""Cuts a post into fenced blocks and the text between them. Line numbers are kept."""

import html
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

# Only fences are wanted, also in lists and quotations. Indented and unfenced code is found by its look.
_PARSER = MarkdownIt("zero").enable(["fence", "list", "blockquote"]).disable(["inline", "text_join"])
_FENCE = re.compile(r"```|~~~")
_PRE = re.compile(r"<pre\b[^>\n]{0,200}>((?>(?:[^<]++|<(?!/?pre\b))*))</pre>")
_HTML_COMMENT = re.compile(r"^[ ]{0,3}<!--(?>(?:[^-<]++|-(?!->)|<(?!!--))*)-->", re.MULTILINE)
_SCRIPT_IN_A_SPAN = re.compile(r"^`((?:import|from) [^`;\n]{1,200}[;\n][^`]{1,5000})`$", re.MULTILINE)
_PLAIN_OPENING = re.compile(r"```[\w+]*")
_OPENED_IN_LINE = re.compile(r"^([^`\n]*[^`\s>*+.\d-][^`\n]*?)(```[\w+]*)[ ]*$")
_CLOSED_IN_LINE = re.compile(r"^([^`\n]*[^`\s>])[ ]*```[ ]*$")
_CODE_AFTER_OPENING = re.compile(r"^(\s*```)([^`\n]*[(=:;$/][^`\n]*|(?:import|from|#include) [^`\n]+)$")


@dataclass(frozen=True)
class Part:
    start: int  # the number of its first line in the post
    lines: tuple[str, ...]
    fenced: bool = False
    tag: str = ""  # the fence's language


def with_plain_fences(text: str) -> str:
    """Turns `<pre>` into a fence, and gives a fence that shares its line with text a line of its own."""
    if "<pre" in text:
        text = _PRE.sub(lambda pre: f"\n```\n{_without_tags(pre[1])}\n```\n", text)
    if "&gt;&gt;&gt; " in text:
        text = re.sub(r"(?m)^&gt;&gt;&gt; .*", lambda line: html.unescape(line[0]), text)
    if "<!--" in text:  # a template's instructions, whose examples are nobody's crash
        text = _HTML_COMMENT.sub("", text)
    if "`import " in text or "`from " in text:
        text = _SCRIPT_IN_A_SPAN.sub(r"```python\n\1\n```", text)
    if "```" not in text:
        return text
    lines, inside = text.split("\n"), False
    for number, line in enumerate(lines):
        if "```" not in line or line.count("```") % 2 == 0:
            continue
        if inside and line != "```":
            lines[number] = _CLOSED_IN_LINE.sub(r"\1\n```", line)
        elif not inside and len(line) < 1000 and not _PLAIN_OPENING.fullmatch(line):
            lines[number] = _CODE_AFTER_OPENING.sub(r"\1\n\2", _OPENED_IN_LINE.sub(r"\1\n\2", line))
        inside = not inside
    return "\n".join(lines)


def _without_tags(text: str) -> str:
    return html.unescape(re.sub(r"</?(?:code|b|i|span|font)\b[^>\n]{0,200}>", "", text)).strip("\n")


def parts(text: str) -> list[Part]:
    lines = [line.rstrip() for line in text.split("\n")]  # only inside a fence can it be meant
    found, position = [], 0
    for token in _PARSER.parse(text) if _FENCE.search(text) else ():
        if token.type == "fence" and token.map:
            first, after = token.map
            content = token.content.removesuffix("\n").split("\n")
            found.append(Part(position, tuple(lines[position:first])))
            found.append(Part(first + 1, tuple(content), True, "".join(token.info.lower().split()[:1])))
            position = after
    return [*found, Part(position, tuple(lines[position:]))]
