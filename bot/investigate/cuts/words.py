"""Cuts that keep a program's shape: shorter names, numbers and strings, and less white space."""

import re
from collections import Counter
from functools import partial
from string import ascii_lowercase

from bot.investigate.cuts.text import Keep

_WORD = re.compile(r"\w+")
_BLANK_LINES = re.compile(r"\n{2,}")
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_SPACES = re.compile(r"(?<=\S)[ \t]+")
_SPACES_PER_LEVEL = 4


def squeeze_spaces(text: str, keep: Keep) -> None:
    """Drop blank lines, indentation and runs of spaces, but keep the result readable."""
    for squeeze in (
        partial(_BLANK_LINES.sub, "\n"),
        partial(_SPACES.sub, " "),
        partial(_INDENT.sub, ""),
        partial(_INDENT.sub, lambda indent: indent[0].replace(" " * _SPACES_PER_LEVEL, " ")),
    ):
        if keep(smaller := squeeze(text)):
            text = smaller


def shorten_words(text: str, keep: Keep) -> None:
    """Give each name a single letter, and make each number a 1, everywhere at once. The greatest gain comes first."""
    counts = Counter(_WORD.findall(text))
    for word in sorted(counts, key=lambda word: (1 - len(word)) * counts[word]):
        taken = set(_WORD.findall(text))
        short = next((letter for letter in ascii_lowercase if letter not in taken), word)
        if word[0].isdigit():
            short = "1"
        elif word[0].isupper():  # in some languages, the case tells a type or a constant from a variable
            short = short.upper()
        if keep(smaller := re.sub(rf"\b{word}\b", short, text)):
            text = smaller
