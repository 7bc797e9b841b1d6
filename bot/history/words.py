"""Cuts prose and code into terms, so that `PoolingNchwSumOp`, `pooling_nchw_sum` and "pooling nchw sum" meet."""

import re
from functools import lru_cache
from itertools import pairwise

NAME = re.compile(r"(?<![0-9A-Za-z])[A-Za-z][A-Za-z0-9]{0,80}(?:(?:_+|-)[A-Za-z0-9]{1,40}){0,12}")
_PART = re.compile(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*")
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,}")
_ENDING = re.compile(r"(?<=...)(?:ations?|ated?|ates|ating|ions?|ing|ers?|ed|es|e|(?<!s)s)$")
_FILLER = re.compile(
    r"an?|and|are|as|at|be|but|by|can|do|does|for|from|has|have|if|in|into|is|it|its|of|on|or|so|that|the|then|there"
    r"|this|to|was|we|when|which|while|will|with|would|."
)


def terms_of(text: str) -> set[str]:
    """The stems of each name's parts, and of each two neighbouring parts joined."""
    return set().union(*map(terms_of_name, set(NAME.findall(text))))


def terms_of_prose(text: str) -> set[str]:
    """Also joins neighbouring words: "ring buffer" gives what `RingBuffer` does."""
    stems = [stem for name in NAME.findall(text) for stem in _stems(name)]
    return {*stems, *map("".join, pairwise(stems))}


@lru_cache(maxsize=1 << 16)
def terms_of_name(name: str) -> frozenset[str]:
    stems = _stems(name)
    return frozenset((*stems, *map("".join, pairwise(stems))))


@lru_cache(maxsize=1 << 16)
def _stems(name: str) -> tuple[str, ...]:
    if _HASH.fullmatch(name):
        return ()
    parts = map(str.lower, _PART.findall(name))
    return tuple(_ENDING.sub("", part) for part in parts if not _FILLER.fullmatch(part))
