"""What a thread's title and prose say in words: that something crashed, or that it is about something else."""

import re
from collections.abc import Collection

from bot.report.model import Crash, Kind


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


_TAGS = r"^(?:\[[^\]\n]{1,40}\] ?|[\w/., -]{1,30}: ){0,3}"
LABELLED = _words(
    r"(?:^|\[|: )(?:proposal|rfc|feature(?: request)?|feat|fr|enh|enhancement|idea|suggestion|tracking(?: issue)?"
    r"|tracker|meta|umbrella|epic|roadmap"
    r"|docs?|documentation|discussion)(?:\]|:|\()|^(?:feature request|tracking issue|release checklist)\b"
)
WISH = _words(
    _TAGS
    + (
        r"(?:please )?(?:add|support|allow|provide|expose|document|print|show|include|offer|improve|introduce"
        r"|consider|implement|option to"
        r"|it would be|would be nice|make it|better|clarify|ship|publish|mention|let|capture|emit|dump)\b"
    )
)
WISH_FORM = _words(
    r"^[^\w\n]*+(?:is your feature request related|describe the (?:solution|feature)|proposal details"
    r"|feature description"
    r"|the feature, motivation|what is the problem this feature)"
)
ABOUT_REPORTING = _words(r"trace|stack|message|dump|\breport|handler|symbol|output|\blog|\bdocs?\b|exit code")
QUESTION = _words(
    _TAGS
    + (
        r"(?:how|where|what|which|when should|is (?:it|there)|are there|can (?:i|we)|could (?:i|we|you)|should|does"
        r"|do)\b|.*\bquestion\b"
    )
)
STAGED = _words(
    r"nothing(?: is|'s| has) (?:actually )?(?:broken|wrong|crash)|not (?:a bug report|reporting a (?:bug|crash))"
    r"|(?:imaginary|hypothetical|made-up|invented) (?:program|crash|example|trace)"
    r"|\b(?:crash|abort|panic|kill|segfault)\w*(?: \w+){0,3} (?:on purpose|deliberately|intentionally)"
    r"|(?:deliberately|intentionally|purposely) (?:crash|abort|panic|kill|segfault)"
)
INTENDED = _words(
    r"(?:is|that's|it's) (?:the )?(?:expected|intended|intentional|deliberate|by design|on purpose)\b(?! to)"
    r"|(?:working|works) as (?:intended|designed)|not a bug"
)
WRONG_RESULT = _words(
    r"(?:wrong|incorrect|different|inconsistent) (?:result|output|code|value|answer)|\bis (?:wrong|incorrect)"
    r"|miscompil|false[ -](?:positive|negative|warning)"
    r"|^[^\w\n[]*+(?:\[[^\]\n]*+\] ?)*+(?:false|wrong|incorrect)\b|(?:result|output|accuracy|numerical) mismatch"
)
BUILD_FAILURE = _words(
    r"\b(?:build|install\w*|linking|cmake|wheel)\b[^.\n]{0,30}\b(?:fail|error|broken|crash)"
    r"|fail\w* to (?:build|install|link)|(?:can'?t|cannot|unable to) (?:build|install)"
    r"|static.assert\w* fail|undefined (?:reference|symbol)"
)
HANG = _words(r"\bhangs?\b|\bdeadlock|\bfreez|\bstuck\b|infinite loop|never (?:returns|finishes|ends)|\bslow")
HAPPENS = _words(r"\b(?:crash(?:es|ed)|segfault(?:s|ed)|panic(?:s|ked)|aborts|asserts|fails|failed|dies)\b")

ABOUT_TOOLING = _words(
    r"(?:back|stack ?)traces?\b|traceback|\blogs?\b|logging|\bhandlers?\b|core dumps\b|instructions|\bguide"
)
TELLS_OF_ONE = _words(
    r"\b(?:segfault|seg fault|crash)(?:s|es|ed|ing)\b(?! of)|\bdies\b"
    r"|\b(?:get|gets|got|getting|hit|caus|lead|result|produc|trigger|throw|giv|end|fail|see|receiv|encounter|observ"
    r"|happen|occur)"
    r"(?:e|s|es|ed|ing)?\b"
)

_DENIED = _words(
    r"(?:\bno|\bnot|n't|\bnever|\bwithout|\bnor|\bif|\bwhether|instead of|rather than|\bused to|\bwould|\bcould"
    r"|\bmight)\b[^.,;:\n]{0,30}$"
)
_KINDS: dict[Kind, re.Pattern[str]] = {
    "stack-overflow": _words(
        r"(?<!on )stack[ -]overflow(?!\.com| (?:question|post|answer))|overflows? (?:the|its) stack"
    ),
    "memory-error": _words(
        r"use[ -]after[ -]free|double[ -]free|(?:heap|buffer)[ -](?:buffer-)?(?:overflow|corruption)"
    ),
    "segfault": _words(
        r"seg(?:mentation)?[ -]?(?:fault|violation)|\b(?:sig)?segvs?\b|access violation|EXC_BAD_ACCESS"
        r"|null(?:ptr| pointer) deref|(?:code|status) (?:139|-11)\b|0xC0000005"
    ),
    "assertion": _words(
        r"(?<!static )\bassert(?:ion)?\b[^.\n]{0,80}\b(?:fail\w*|error|fires|triggered)"
        r"|(?:fail\w*|hits?|trips?|triggers?) (?:an? |the )?assert\w*|\basserts (?:on|in|when|with)\b|check failed"
        r"|UNREACHABLE executed"
    ),
    "panic": _words(r"\bpanic(?:s|ked|king|Exception)?\b"),
    "fatal-error": _words(r"internal compiler error|(?-i:\bICE\b|INTERNAL ERROR)|LLVM ERROR"),
    "signal": _words(r"\bSIG(?:BUS|FPE|ILL|TRAP)\b|bus error|illegal instruction|floating point exception"),
    "abort": _words(r"\bSIGABRT\b|\baborts\b|core dump(?:ed|s)|dumps core|(?:code|status) 134\b"),
    "race": _words(r"\bdata race\b"),
}
UNMISTAKABLE: tuple[Kind, ...] = ("stack-overflow", "memory-error", "segfault", "signal")
_CRASH = _words(
    r"\bcrash(?:es|ed|ing)?\b(?! (?:report|log|handler|dump|reproducer|recovery))|kernel (?:dies|died)"
    r"|\b(?:interpreter|process|python) (?:dies|quits)"
)


def spoken_crash(text: str, kinds: Collection[Kind] = tuple(_KINDS)) -> Crash | None:
    """The crash that the words name and don't deny."""
    for kind, pattern in _KINDS.items():
        if kind in kinds and (words := _affirmed(pattern, text)):
            return Crash(kind, "Segmentation fault" if kind == "segfault" else words, format="prose")
    return None


def says_crash(text: str) -> bool:
    return _affirmed(_CRASH, text) is not None


def _affirmed(pattern: re.Pattern[str], text: str) -> str | None:
    found = pattern.finditer(text[:20_000])
    return next(
        (match[0] for match in found if not _DENIED.search(text[max(match.start() - 45, 0) : match.start()])), None
    )
