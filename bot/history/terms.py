"""Cuts prose and code into terms, so that `PoolingNchwSumOp`, `pooling_nchw_sum` and "pooling nchw sum" meet."""

import re
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

from bot.report.rules import Rules

RULES = Rules("history")

# pooling_nchw_sum
NAME = re.compile(r"(?<![0-9A-Za-z])[A-Za-z][A-Za-z0-9]{0,80}(?:(?:_{1,9}|-)[A-Za-z0-9]{1,40}){0,12}")
# NCHW, Pooling, int8
_PART = re.compile(r"[A-Z]{1,80}[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*")
_HASH = re.compile(r"[0-9a-f]{7,}")
_CACHED_NAMES = 1 << 16


def terms_of(text: str) -> set[str]:
    """Return the stems of each name's parts, and of each two neighbouring parts joined."""
    return set().union(*map(terms_of_name, set(NAME.findall(text))))


def terms_of_prose(text: str) -> set[str]:
    """Return a text's terms, with neighbouring words joined too: "ring buffer" gives what `RingBuffer` does."""
    stems = [stem for name in NAME.findall(text) for stem in _stems(name)]
    return {*stems, *map("".join, pairwise(stems))}


@lru_cache(maxsize=_CACHED_NAMES)
def terms_of_name(name: str) -> frozenset[str]:
    """Return the terms of one name."""
    stems = _stems(name)
    return frozenset((*stems, *map("".join, pairwise(stems))))


@lru_cache(maxsize=_CACHED_NAMES)
def _stems(name: str) -> tuple[str, ...]:
    if _HASH.fullmatch(name) and not name.isalpha():
        return ()
    return tuple(filter(None, map(_stem, _PART.findall(name))))


@lru_cache(maxsize=_CACHED_NAMES)
def _stem(part: str) -> str:
    """Return the stem of a word, or nothing for one that carries no meaning."""
    word = part.lower()
    if len(word) == 1 or word in RULES.table["filler"].split():
        return ""
    # A stemmer keeps state while it works, so threads can't share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))
