"""What a thread's title and prose say in words: that something crashed, or that it is about something else."""

import re
from collections.abc import Collection
from itertools import filterfalse

from bot.model.crash import Crash, Kind


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


_TAGS = r"^(?:\[[^\]\n]{1,40}\] ?|[\w/., -]{1,30}: ){0,3}"
LABELLED = _words(
    r"(?:^|\[|: )(?:proposal|rfc|feature(?: request)?|feat|fr|enh|enhancement|idea|suggestion|tracking(?: issue)?"
    r"|tracker|meta|umbrella|epic|roadmap"
    r"|(?:new )?(?:rule|lint)(?: request| idea)|new (?:rule|lint|check)"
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
CHORE = _words(
    _TAGS
    + (
        r"(?:rename|remove|refactor|replace|rewrite|update|upgrade|bump|enable|disable|use(?![ -]after| of)|move|make"
        r"|check for|test|run|audit|harden|detect|warn|handle|guard|avoid|prevent|return|raise|turn|stop|don't|drop"
        r"|\S*deprecate|clean ?up|explain|backport|release|fuzz) "
    )
)
WISH_FORM = _words(
    r"^[^\w\n]*+(?:is your feature request related|describe the (?:solution|feature)|proposal details"
    r"|feature description"
    r"|the feature, motivation|what is the problem this feature)"
)
SHOULD_TELL = _words(r"\bshould (?:also )?(?:have|include|show|say|name|mention|contain)\b")
ABOUT_REPORTING = _words(r"trace|stack|message|dump|\breport|handler|symbol|output|\blog|\bdocs?\b|exit code")
QUESTION = _words(
    _TAGS
    + (
        r"(?:how(?![\w ]{1,12} (?:fix|solve|resolve)\b)|where|what(?! cause)|which|when (?:should|is|will)"
        r"|is (?:it|there)|are there|can (?:i|we)|could (?:i|we|you)"
        r"|should|do(?:es)?(?! not))\b|.*\bquestion\b"
    )
)
STAGED = _words(
    r"nothing(?: is|'s| has) (?:actually )?(?:broken|wrong|crash)|not (?:a bug report|reporting a (?:bug|crash))"
    r"|(?:imaginary|hypothetical|made-up|invented) (?:program|crash|example|trace)"
    r"|\b(?:crash|abort|panic|kill|segfault)\w*(?: \w+){0,3} (?:on purpose|deliberately|intentionally)"
    r"|(?:deliberately|intentionally|purposely) (?:crash|abort|panic|kill|segfault)"
)
SENT_BY_HAND = _words(
    r"\b(?:p?kill(?:all)? -(?:s )?|(?:sen[dt]|sending|killed it with) (?:it |the process )?(?:an? )?`?)"
    r"(?:(?:SIG)?(?:ABRT|SEGV|QUIT)|6|11)\b|\bgcore\b"
    r"|timeout (?:-s |--signal)|Ctrl[-+]\\|^Quit\b"
)
DISMISSED = _words(
    r"(?:working|works) as (?:intended|designed)|(?:is|'s) not a bug|\b(?:usage|user) error"
    r"|\b(?:error|exception) is (?:intentional|deliberate|by design)"
    r"|\bis (?:the )?(?:expected|intended) behaviou?r|\byou(?:'ll)? (?:need to|have to|should|must) catch"
)
INTENDED = _words(
    r"(?:is|that's|it's) (?:the )?(?:expected|intended|intentional|deliberate|by design|on purpose)\b(?! to)"
    r"|\byou(?:'re| are) (?:passing|calling|misusing)|\byou (?:need|have) to (?:pass|call|use|convert)"
    rf"|not a bug|{DISMISSED.pattern}"
)
AS_MEANT = _words(
    r"\bas (?:it should|expected|intended)\b|would be (?:nice|helpful|useful|great|good)|\bis (?:right|correct)"
    r"|\b(?:test|toy|demo) program"
)
WRONG_RESULT = _words(
    r"(?:wrong|incorrect|different|inconsistent) (?:result|output|code|value|answer)|\bis (?:wrong|incorrect)"
    r"|miss(?:ed|ing)[ -]opt|miscompil|false[ -](?:positive|negative|warning)"
    r"|(?:n't|not) (?:caught|detected|diagnosed|flagged)|(?:n't|not|fails to) (?:detect|diagnose|flag)\b"
    r"|^[^\w\n[]*+(?>(?:\[[^\]\n]*+\] ?)*)(?:false|wrong|incorrect)\b|(?:result|output|accuracy|numerical) mismatch"
)
BUILD_FAILURE = _words(
    r"\b(?:build(?:ing)?|install\w*|linking|cmake|wheel)\b[^.\n]{0,30}\b(?:fail|error|broken|crash)"
    r"|fail\w* to (?:build|install|link)|(?:can'?t|cannot|unable to) (?:build|install)"
    r"|static.assert\w* fail|undefined (?:reference|symbol)"
)
HANG = _words(
    r"\bhangs?\b|\bdeadlock|\bfreez|\bstuck\b|infinite loop"
    r"|never (?:returns|finishes|ends|exits|resolves|completes)|100% CPU|\bslow|\btakes \S+ (?:min|hour)"
    r"|compile[ -]time (?:regr|expl|blow)|times? ?out"
)
# A title that names one of these says what the thread is about; a crash below it is mentioned in passing.
OTHER_COMPLAINT = _words(
    r"\b(?:typo|readme|docs?|documentation|docstring|warnings?|deprecat\w+|performance|perf|throughput|latency|speed"
    r"|memory (?:usage|use|consumption)|grow(?:s|ing|th)|ignored|ignores|diagnostics?"
    r"|error messages?|misleading|confusing|unclear|licen[sc]e"
    r"|differs?|mismatch\w*|precision|rounding)\b"
)
TROUBLE = _words(
    r"\b(?:problem|issue|bug|broken|breaks|can'?t|cannot|unable|(?:n't|not|no longer) work|dies|died|disappears"
    r"|exits|closes|quits|regression|crash)"
)
SUSPECTED = _words(r"\b(?:potential|possible|theoretical|coverity|static analy[sz])")
ASKS_FOR_WORK = _words(
    r"\b(?:could|can|would) (?:you|we) (?:please )?(?:add|publish|ship|provide|support|expose|document|consider)"
    r"|\bit would be (?:nice|great|useful|helpful|good)|\bI propose"
    r"|\bI(?:'d| would) like to (?:propose|see|have|request)"
)
UNHARMED = _words(r"\b(\w+) itself (?:is fine|does(?:n't| not) crash|keeps running|survives|exits normally)")
HAPPENS = _words(r"\b(?:crash(?:es|ed)|segfault(?:s|ed)|panic(?:s|ked)|aborts|asserts|fails|failed|dies)\b")

ABOUT_TOOLING = _words(
    r"(?:back|stack ?)traces?\b|traceback|\blogs?\b|logging|\bhandlers?\b|core dumps\b|instructions|\bguide"
)
_TELLS_OF_ONE = _words(
    r"\b(?:segfault|seg fault|crash)(?:s|es|ed|ing)\b(?! of)|\bdies\b"
    r"|\b(?:get|gets|got|getting|hit|caus|lead|result|produc|trigger|throw|giv|end|fail|see|receiv|encounter|observ"
    r"|happen|occur|experienc|exit|terminat|kill|rais|show|print|report|reproduc|run|ran|there (?:is|was)|there's)"
    r"(?:e|s|es|ed|ing)?\b"
)

# Before a crash's name: it doesn't happen, only might, or is over.
_DENIED = _words(
    r"(?:\bno|\bnot|n't|\bnever|\bwithout|\bnor|\bneither|\bif|\bwhether|instead of|rather than|\bused to|\bwould"
    r"|\bcould|\bmight|\bmay|\bin case|\bunlike|\brisk\w*|\b(?:to|that|which) (?:avoid|prevent)s?|\bpreviously"
    r"|\b(?:old|older|previous|earlier) (?:version|release)s?|\bfix(?:ing|ed)|\bfix for)\b[^.,;:\n]{0,30}$"
    r"|(?:(?<!because )\bof|\b(?:when|whenever|after)(?: an?| the)?|\bwho \w+(?: an?)?) $"
)
# After it: the name only qualifies another noun, is code, or belongs to a crash that is over.
_ONLY_MENTIONED = _words(
    r"[ -](?:report(?:er|ing)?|log|handl(?:er|ing)|hook|dump|reproducer|recovery|safe(?:ty)?|consisten\w+|course|test"
    r"|free|proof|detect(?:ion|or)|protect(?:ion|or)|guard|message|strategy|button|dialog|bucket|triage|flag|issue(?=s))s?\b|[=!(]\w"
    r"|[^.,;\n]{0,40}\b(?:(?:is|was|are|were|been|got) (?:now |already )?(?:fixed|gone|resolved)|went away)"
    r"| (?:that |which )?(?:you )?fixed (?:in|by)\b"
)
_CONJUNCTION = re.compile(r" (?:and|but|because)(?= (?!of ))")  # a denial doesn't reach past one
_CHECKLIST = re.compile(r"\s*[-*] \[[ xX]\]")
_SENTENCE_END = re.compile(r"(?<=[a-z)`][.!?]) +(?=[A-Z(])")
# A sentence about another time, another bug, or what somebody else says.
_ELSEWHERE = _words(
    r"^\W*(?:before|previously|earlier|originally|until|in the past)\b|\bback (?:then|when)\b|\blast (?:year|month)"
    r"|\b(?:long|years?|months?|while) ago\b|\b(?:I|we)(?:'ve| have)? (?:read that|heard|wonder|worry)"
    r"|as I understand|according to|\b(?:docs|documentation|manual|FAQ|readme) (?:says?|warns?|mentions?)"
    r"|\bunrelated\b|\bseparate(?:ly| issue| bug| problem| report)|\b(?:different|another) (?:issue|bug|problem)"
    r"|as (?:one|you)(?: would|'d) expect|\bin theory\b"
)
_FEW_WORDS = 8  # a line this short is a form's answer, and needs no verb
_PROCESS = r"(?:interpreter|process|python|compiler|program|kernel|session|server|app(?:lication)?|jvm)"
_KILLS = rf"\b(?:crashes|kills|(?:takes|brings) down) (?:the |my )?(?:whole |entire |python |jupyter )?{_PROCESS}\b"
_KINDS: dict[Kind, re.Pattern[str]] = {
    "stack-overflow": _words(
        r"(?<!on )(?!(?-i:Stack Overflow)(?! (?:in|on|when|with|while|during|Error|Exception)\b))"  # not the site
        r"stack[ -]overflow(?!\.com| (?:question|post|answer))|overflows? (?:the|its) stack"
    ),
    "memory-error": _words(
        r"use[ -]after[ -]free|double[ -]free|(?:heap|buffer)[ -](?:buffer-)?(?:overflow|corruption)"
        r"|heap[ -](?:OOB|out-of-bounds)"
    ),
    "segfault": _words(
        r"seg(?:mentation)?[ -]?(?:fault|violation)|\b(?:sig)?segvs?\b|access violation|EXC_BAD_ACCESS"
        r"|null(?:ptr| pointer)? deref|(?:code|status) (?:139|-11)\b|0xC0000005"
    ),
    "assertion": _words(
        r"(?<!static )\bassert(?:ion)?\b[^.\n]{0,80}\b(?:fail\w*|error|fires|triggered)"
        r"|(?:fail\w*|hits?|trips?|triggers?) (?:an? |the )?assert\w*|\basserts (?:on|in|when|with)\b|check failed"
        r"|UNREACHABLE executed"
    ),
    "panic": _words(r"\bpanic(?:s|ked|king|Exception)?\b"),
    "fatal-error": _words(r"internal compiler error|(?-i:\bICE\b|INTERNAL ERROR)|LLVM ERROR"),
    "signal": _words(r"\bSIG(?:BUS|FPE|ILL|TRAP)\b|bus error|illegal instruction|floating point exception"),
    "abort": _words(rf"\bSIGABRT\b|\b{_PROCESS} aborts\b|core ?dump(?:ed|s)|dumps core|(?:code|status) 134\b"),
    "race": _words(r"\bdata race\b"),
}
UNMISTAKABLE: tuple[Kind, ...] = ("stack-overflow", "memory-error", "segfault", "signal")
_CRASH = _words(rf"\bcrash(?:es|ed|ing)?\b|\b{_PROCESS} (?:dies|died|quits)|{_KILLS}")
_DEATH = _words(
    rf"\b{_PROCESS} (?:\w+ )?(?:crashe[sd]|dies|died|aborts|panics|quit unexpectedly|has stopped working)\b"
    rf"|{_KILLS}"
    r"|kernel appears to have died|\bhard crash|\.exe has stopped working|(?:terminated|killed) (?:by|with) SIGABRT"
    r"|^(?:this|the following)(?: \w+)? crashes[.:]?$"
)
_ABORTS = _words(r"\baborts\b")
_CANCELLING = _words(r"abort(?:error|signal|controller)|transaction|request|connection|download|upload|\bjob\b")


def testimony(prose: str, *, any_line: bool = False) -> str:
    """The lines in which the reporter may be telling what happened. `any_line` where a backtrace bears them out."""
    lines = (
        " ".join(filterfalse(_ELSEWHERE.search, _SENTENCE_END.split(line)))
        for line in prose[:20_000].split("\n")
        if not _CHECKLIST.match(line)
    )
    return "\n".join(
        line for line in lines if any_line or _TELLS_OF_ONE.search(line) or _DEATH.search(line) or _is_an_answer(line)
    )


def _is_an_answer(line: str) -> bool:
    return len(line.split()) <= _FEW_WORDS


def spoken_crash(text: str, kinds: Collection[Kind] = tuple(_KINDS)) -> Crash | None:
    """The crash that the words name and don't deny."""
    for kind, pattern in _KINDS.items():
        if kind in kinds and (words := _affirmed(pattern, text)):
            return Crash(kind, "Segmentation fault" if kind == "segfault" else words, format="prose")
    return None


def says_crash(text: str) -> bool:
    return _affirmed(_CRASH, text) is not None


def says_it_dies(text: str) -> bool:
    """A crash of the whole process, where "crashes" alone may be any error."""
    return _affirmed(_DEATH, text) is not None


def says_it_aborts(title: str, prose: str) -> bool:
    """Requests and transactions abort too."""
    return _affirmed(_ABORTS, title) is not None and not _CANCELLING.search(f"{title}\n{prose}")


def _affirmed(pattern: re.Pattern[str], text: str) -> str | None:
    for found in pattern.finditer(text[:20_000]):
        before = _CONJUNCTION.split(text[max(found.start() - 55, 0) : found.start()])[-1]
        if not _DENIED.search(before) and not _ONLY_MENTIONED.match(text, found.end()):
            return found[0]
    return None
