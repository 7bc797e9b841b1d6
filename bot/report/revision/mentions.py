"""The context in which a thread names a version or a commit."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

MAX_MENTIONS = 2_000  # of versions, and of hashes
MAX_LINES = 5_000  # of one thread; stack frames are not counted

_HEADING = re.compile(
    r"\s*(?:#{1,6} +(.+)|\*\*([^*]+)\*\*:?\s*$|<summary>(.+)|([\w ()`/-]{3,50}):\s*$"
    r"|(?:\S*[$%\u276f>] )(.*(?:version|-[vV]\b|git (?:rev-parse|describe|log)).*)|(Wh\w+ (?:version|commit)\b.*)\?)"
)
_CLAUSE_END = re.compile(
    r"[.;!?] |, (?=[a-z]+ |v?\d\S* (?:does|is|crash|fail|seg))(?!and )| (?:but|while|whereas|now|although|though) |\|"
    r"| [\u2013\u2014] |(?<=\w) - (?=[a-z]+ [a-z]+ )"
)
_WORKED = re.compile(
    r"(?i)(?:\b|(?=n't))(?:works|worked|working|fine|OK|okay|good|(?<!-)passes|passed|succeeds|green|correctly"
    r"|cures|cured|silent|unaffected|clean|ran for"
    r"|(?<!\bI )(?<!\bwe )built\b(?! (?:from|at|with|today|on|it|myself|this|commit|main|master|the))"
    r"|(?:no|without(?: any)?) (?:trouble|problem|crash|issue|complaint|error)s?|never (?:seen|saw|happen\w*)"
    r"|(?:n't|not|never) (?:crash|happen|occur|repro|affect|segfault|panic|see|have this|get (?:it|this))\w*"
    r"|go(?:ing)? back|downgrad\w+|revert\w* to|roll\w* back|pinning|not affected|compiles (?:your|it|this)"
    r"|so did|last version|raises an? \w*Error|we got|used to|accept(?:s|ed)? (?:it|this|the))\b|[\u2705\u2714]"
)
_NOT_WORKED = re.compile(
    r"(?i)(?:n't|not|no longer|stopped|never) (?:work|pass|succeed|build|built)|working (?:on|with|dir)"
    r"|clean (?:build|install|checkout|venv|env)|--clean"
)
_ELSEWHERE = re.compile(
    r"(?i)\bfix(?:ed|es)?\b|\brevert|\bintroduc|\bbisect|\bcaused by|\bculprit|\bregress\w+ (?:by|from|in|since)"
    r"|\badded (?:in|by)|\bclosed (?:via|by|in)|first bad|\bsince\b|\bbefore\b|\bprior to|\bmerged\b"
    r"|\bsuspect|cherry|\blanded|come in with|\bstart(?:ed|ing) (?:with|at|in|from)"
)
_CRASHES = re.compile(
    r"(?i)(?>(?:\([^()]{0,40}\)|\W)*)(?:still )?(?:crash|segfault|abort|panic|assert|fail|dies|bad\b)"
)
_EXAMPLE = re.compile(r" ?\([*_]?e\.g\.[^()]{0,80}\)")  # in a form's question
_FULL_WIDTH = str.maketrans({"\uff1a": ": ", "\uff08": " (", "\uff09": ")", "\uff0c": ", ", "\u3002": ". "})
_ALIAS = re.compile(r"import (\w+) as (\w+)")
_VERSION_OF = re.compile(r"\b\w{1,40}(?=\.__version__)")
_DID_IT = re.compile(r"\W*(?:\w+ ){0,3}(?:(?:fix|introduc|caus)\w*+(?! (?:by|in|an?)\b)|is the (?:first|culprit))")


@dataclass(frozen=True)
class Line:
    text: str
    post: int  # -1 for the title
    heading: str  # the heading or command of which this line is the first answer, if any
    previous: str


def aliases_in(text: str) -> dict[str, str]:
    """The modules that are imported under another name, by that name."""
    return {alias: module for module, alias in _ALIAS.findall(text)} if ".__version__" in text else {}


def lines_of(title: str, posts: Sequence[Sequence[str]], aliases: Mapping[str, str]) -> list[Line]:
    def spelled_out(text: str) -> str:
        return _VERSION_OF.sub(lambda name: aliases.get(name[0], name[0]), text) if ".__version__" in text else text

    lines = _lines((number, spelled_out(text)) for number, post in enumerate(posts) for text in post)
    return [Line(title, -1, "", ""), *islice(lines, MAX_LINES - 1)]


def _lines(texts: Iterable[tuple[int, str]]) -> Iterator[Line]:
    heading = previous = ""
    for post, text in texts:
        if not text.strip() or text.lstrip().startswith(("```", "<details", "</details")):
            continue
        text = _EXAMPLE.sub("", text[:1000])
        text = text if text.isascii() else text.translate(_FULL_WIDTH)
        yield Line(text, post, heading, previous)
        found = _HEADING.match(text[:200])
        heading, previous = found[found.lastindex or 0] if found else "", text


def mentions(
    lines: Sequence[Line], pattern: re.Pattern[str], cue: re.Pattern[str]
) -> Iterator[tuple[Line, re.Match[str]]]:
    """`cue` is quick to rule out, and is in every line that `pattern` is in."""
    found = ((line, match) for line in lines if cue.search(line.text) for match in pattern.finditer(line.text))
    return islice(found, MAX_MENTIONS)


def clause(text: str, start: int, end: int) -> tuple[str, str]:
    """The words before and after a mention, as far as they speak of it."""
    if text.startswith("|"):  # a table's row is one statement
        text = text.replace("|", " ")
    return _CLAUSE_END.split(text[max(start - 160, 0) : start])[-1], _CLAUSE_END.split(text[end : end + 100])[0]


def worked(before: str, after: str) -> bool:
    words = f"{before} {after}"
    return bool(_WORKED.search(words)) and not _NOT_WORKED.search(words)


def heads_a_crash(text: str, start: int, end: int) -> bool:
    """As in a list or a table of what was tried: "1.2.0: segfault"."""
    return not text[:start].strip("`*-| v") and bool(_CRASHES.match(text, end))


def is_history(before: str, after: str) -> bool:
    """A fix, or the change that brought the bug in."""
    return bool(_ELSEWHERE.search(before[-60:]) or _DID_IT.match(after))
