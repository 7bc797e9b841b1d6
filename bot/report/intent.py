"""Whether a thread reports a crash, whatever words it uses."""

import re
from collections.abc import Sequence

from bot.report.crashes import Sighting
from bot.report.identity import Identity
from bot.report.model import Crash, Kind
from bot.report.noise import language_of
from bot.report.traces.clue import Weight


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


_TAGS = r"^(?:\[[^\]\n]{1,40}\] ?|[\w/., -]{1,30}: ){0,3}"
_LABELLED = _words(
    r"(?:^|\[|: )(?:proposal|rfc|feature(?: request)?|feat|fr|enh|enhancement|idea|tracking(?: issue)?|tracker|meta|umbrella|epic|roadmap"
    r"|docs?|documentation|discussion)(?:\]|:|\()|^(?:feature request|tracking issue|release checklist)\b"
)
_WISH = _words(
    _TAGS
    + r"(?:please )?(?:add|support|allow|provide|expose|document|print|show|include|offer|improve|introduce|consider|implement|option to"
    r"|it would be|would be nice|make it|better|clarify)\b"
)
_WISH_FORM = _words(
    r"^\W*(?:is your feature request related|describe the (?:solution|feature)|proposal details|feature description|.{0,4}the feature, motivation)"
)
_QUESTION = _words(
    _TAGS
    + r"(?:how|where|what|which|when should|is (?:it|there)|are there|can (?:i|we)|could|should|does|do)\b|\bquestion\b"
)
_STAGED = _words(
    r"nothing(?: is|'s) (?:broken|wrong|crashing)|not (?:a bug report|reporting a (?:bug|crash))|(?:imaginary|hypothetical|made-up|invented) (?:program|crash|example|trace)"
    r"|(?:crash|abort|panic|kill|segfault)\w*(?: \w+){0,3} (?:on purpose|deliberately|intentionally)|(?:deliberately|intentionally|purposely) (?:crash|abort|panic|kill|segfault|trigger)"
)
_WRONG_RESULT = _words(
    r"(?:wrong|incorrect|bad|invalid|different|inconsistent) (?:result|output|code|value|answer)|\bis (?:wrong|incorrect)|miscompil|false[ -](?:positive|negative|warning)"
    r"|^\W*(?:\[[^\]\n]*\] ?)*(?:false|wrong|incorrect)\b|(?:result|output|accuracy|numerical) mismatch"
)
_BUILD_FAILURE = _words(
    r"(?:build|install\w*|link\w*|cmake|wheel)\b[^.\n]{0,30}\b(?:fail|error|broken|crash)|fail\w* to (?:build|install|link)|(?:can'?t|cannot|unable to) (?:build|install)"
    r"|static.assert|undefined (?:reference|symbol)"
)
_ORDINARY_ERROR = re.compile(r"(?:^|: )(?:fatal )?error(?:\[\w+\])?: |^\w*Error: ", re.MULTILINE)
_HANG = _words(r"\bhangs?\b|\bdeadlock|\bfreez|\bstuck\b|infinite loop|never (?:returns|finishes|ends)|\bslow")
_DENIED = _words(
    r"(?:\bno|\bnot|n't|\bnever|\bwithout|\bnor|\bif|\bwhether|instead of|rather than|\bused to|\bwould|\bcould|\bmight)\b[^.,;:\n]{0,30}$"
)
_SPOKEN: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("stack-overflow", _words(r"stack[ -]overflow(?!\.com| (?:question|post|answer))(?<!on stack overflow)|overflows? (?:the|its) stack")),
    ("memory-error", _words(r"use[ -]after[ -]free|double[ -]free|(?:heap|buffer)[ -](?:buffer-)?(?:overflow|corruption)")),
    ("segfault", _words(r"seg(?:mentation)?[ -]?(?:fault|violation)\w*|\b(?:sig)?segv\b|access violation|EXC_BAD_ACCESS|null(?:ptr| pointer) deref\w*|(?:code|status) (?:139|-11)\b|0xC0000005")),
    ("assertion", _words(r"(?<!static )assert(?:ion)?\b[^.\n]{0,80}\b(?:fail\w*|error|fires|triggered)|(?:fail\w*|hits?|trips?|triggers?) (?:an? |the )?assert\w*|\basserts (?:on|in|when|with)\b|check failed|UNREACHABLE executed")),
    ("panic", _words(r"\bpanic(?:s|ked|king|Exception)?\b")),
    ("fatal-error", _words(r"internal compiler error|(?-i:\bICE\b|INTERNAL ERROR)|LLVM ERROR")),
    ("signal", _words(r"\bSIG(?:BUS|FPE|ILL|TRAP)\b|bus error|illegal instruction|floating point exception")),
    ("abort", _words(r"\bSIGABRT\b|\baborts\b|core dump(?:ed|s)|dumps core|(?:code|status) 134\b")),
    ("race", _words(r"\bdata race\b")),
)  # fmt: skip
_CRASH = _words(
    r"\bcrash(?:es|ed|ing)?\b(?! (?:report|log|handler|dump|reproducer|recovery))|kernel (?:dies|died)|\b(?:interpreter|process|python) (?:dies|quits)"
)
_HAPPENS = _words(r"\b(?:crash(?:es|ed)|segfault(?:s|ed)|panic(?:s|ked)|aborts|asserts|fails|failed|dies)\b")


def reported_crash(title: str, prose: str, found: Sighting | None, text: str, project: Identity) -> Crash | None:
    """`prose` is the first post without its code; `found` the best crash in all the thread's logs."""
    wish = _WISH.match(title) and not _HAPPENS.search(title)
    if _LABELLED.search(title) and not (found and _HAPPENS.search(title)):
        return None
    if _WISH_FORM.search(prose) or _STAGED.search(prose):
        return None
    if found and not found.deliberate and _is_own_exception(found.crash, project):
        if found.weight >= Weight.EXCEPTION or (found.weight > Weight.STACK and found.crash.frames):
            plain_error = found.crash.kind == "exception" and not found.crash.internal
            return (
                None
                if (wish or _BUILD_FAILURE.search(title)) and plain_error and _is_tooling(found.crash, bool(wish))
                else found.crash
            )
        if found.weight > Weight.STACK:
            return (
                None
                if wish or _WRONG_RESULT.search(title) or (_QUESTION.match(title) and not _HAPPENS.search(prose))
                else found.crash
            )
    if wish or _QUESTION.match(title) or _WRONG_RESULT.search(f"{title}\n{prose}") or _BUILD_FAILURE.search(title):
        return None
    spoken = _spoken(title) or _spoken(prose, _SPOKEN[:4] if not _HANG.search(title) else ())
    explained = (found is not None and found.weight > Weight.STACK) or _ORDINARY_ERROR.search(text)
    if spoken is None and not explained and _affirmed(_CRASH, title):
        spoken = _spoken(prose) or Crash("signal", format="prose")
    if spoken and found and found.weight == Weight.STACK:  # a backtrace without its signal
        kind = spoken.kind if found.guessed else found.crash.kind
        return Crash(
            kind, spoken.message, found.crash.frames, found.crash.top_frame, found.crash.format, text=found.crash.text
        )
    if found and found.weight == Weight.EXCEPTION and spoken and not _spoken(title, _SPOKEN[:3]):
        return None  # the words describe that error, which is no crash
    return spoken


def _spoken(text: str, kinds: Sequence[tuple[Kind, re.Pattern[str]]] = _SPOKEN) -> Crash | None:
    for kind, pattern in kinds:
        if words := _affirmed(pattern, text):
            return Crash(kind, "Segmentation fault" if kind == "segfault" else words, format="prose")
    return None


def _affirmed(pattern: re.Pattern[str], text: str) -> str | None:
    found = (
        match
        for match in pattern.finditer(text[:20_000])
        if not _DENIED.search(text[max(match.start() - 45, 0) : match.start()])
    )
    return next((match[0] for match in found), None)


def _is_own_exception(crash: Crash, project: Identity) -> bool:
    """False for an exception that never passed through the project's code."""
    if crash.kind != "exception" or crash.internal or crash.format != "python" or not project.names:
        return True
    files = [frame.file or "" for frame in crash.frames]
    if any(map(project.owns_path, files)):
        return True
    top = crash.top_frame
    script = (
        top is None
        or (top.file or "").startswith("<")
        or (top.file == files[-1] and crash.frames[-1].function == "<module>")
    )
    return not script and language_of(crash.frames[0]) == "python"


def _is_tooling(crash: Crash, wish: bool) -> bool:
    return wish or any(
        re.search(r"setup\.py|setuptools|distutils|/pip/|_in_process|scikit_build", frame.file or "")
        for frame in crash.frames
    )
