"""Binary inputs, which people paste as Base64, as a hex dump, as a list of numbers or with escapes."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.report.repro import repairs
from bot.report.repro.contents import Block
from bot.report.rules import Rules

RULES = Rules("repro/blocks")

_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}


def decoded(text: str, introduction: str, line: int) -> Block | None:
    """Return the file that a block encodes, or None. Base64 counts only where it is called that."""
    block = Block("", None, line=line, is_file=True)
    try:
        if digits := _digits_of_a_hex_dump(text) or _digits_of_bytes(text, introduction):
            data = bytes.fromhex(digits)
            block = replace(block, repairs=(repairs.DecodedInput("a hex dump"),))
        elif "base64" in f"{introduction} {text[: len('base64: ')]}".lower():
            data = base64.b64decode("".join(RULES["base64_label"].sub("", text).split()), validate=True)
            block = replace(block, repairs=(repairs.DecodedInput("Base64"),))
        else:
            return None
    except ValueError:
        return None
    if data:
        return replace(block, content=data.decode("utf-8", "surrogateescape"))
    return None


def listed_bytes(text: str) -> list[Block]:
    """Return the input that a post spells out as in "the bytes [0x80, 3]", if it does."""
    listed = RULES["byte_list"].search(text)
    if not listed:
        return []
    try:
        data = bytes(int(number, 0) for number in listed[1].replace(",", " ").split())
    except ValueError:
        return []
    content = data.decode("utf-8", "surrogateescape")
    return [Block(content, None, is_file=True, repairs=(repairs.DecodedInput("a list of bytes"),))]


def bytes_in_sentences(sentences: Sequence[str]) -> Iterator[str]:
    """Yield the input that each run of numbers such as `0x80 0x03` spells out, in a sentence that speaks of bytes."""
    for sentence in filter(RULES["speaks_of_bytes"].search, sentences):
        for run in RULES["run_of_bytes"].findall(sentence):
            yield bytes.fromhex(run.replace("0x", "").replace(",", "")).decode("utf-8", "surrogateescape")


def unescaped(text: str) -> str:
    """Return what text means as a string literal. An escape that we don't know stays as it is."""

    def meaning(escape: re.Match[str]) -> str:
        if escape["byte"]:
            return bytes.fromhex(escape["byte"]).decode("utf-8", "surrogateescape")
        return _ESCAPED.get(escape["letter"], escape["letter"])

    return RULES["escape"].sub(meaning, text)


def _digits_of_a_hex_dump(text: str) -> str:
    lines = text.strip().split("\n")
    for pattern in (RULES["hex_dump_line"], RULES["spaced_hex_dump_line"]):
        if all(map(pattern.match, lines)):
            return "".join(pattern.findall(text))
    return ""


def _digits_of_bytes(text: str, introduction: str) -> str:
    """Return bare pairs of hex digits, if the words before them call them bytes. Otherwise they may be numbers."""
    if RULES["hex_bytes"].fullmatch(text.strip()) and RULES["about_bytes"].search(introduction):
        return text.replace("\\x", "").replace("0x", "").replace(",", "")
    return ""
