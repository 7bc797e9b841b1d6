"""The project's commit that crashed, as against a dependency's, a fix, a build id or an address."""

import re
from collections.abc import Sequence

from bot.report.identity import Identity
from bot.report.revision.mentions import Line, clause, heads_a_crash, is_history, mentions, worked
from bot.report.revision.versions import is_own

# How sure it is that a hash is the commit that crashed.
FOREIGN, UNKNOWN, SPOKEN, STATED, PRINTED = -1, 0, 3, 5, 7
LATER_POST = 2.5  # less for a comment, whose writer may run another

_HEX = re.compile(r"[0-9a-f][0-9a-f]{6}")
_HASH = re.compile(
    r"(?:(?<![0-9A-Za-z_])|(?<=[+.-]g)|(?<=[+.-]git))([0-9a-f]{7,40})(?![0-9A-Za-z_]|-[0-9a-f]{4}|\.[a-z]{1,4}\b)"
)
_REPOSITORY = re.compile(
    r"github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?(?:/(commits?|tree|blob|compare|pull/\d+/commits)/|[ @#])$"
    r"|(?<![\w/.])([\w.-]+/[\w.-]+)@$"
)
_IN_A_VERSION = re.compile(
    r"(?<![\d.])\d+\.\d+[\w.+-]*?(?:[+.-]g|[+.-]git\.?|[+.-]| ?\(| @ | | *[|│] *"
    r"|\+?[a-z -]{0,50} \((?:heads|tags|remotes)/[^\s:]+:"
    r"| \(\w+\) )$"
)
_CUE = re.compile(
    r"(?i)(?:commit|revision|\brev\b|\bsha1?\b|\bhash\b|\bgit\b|\bHEAD\b|\bmain\b|\bmaster\b|\btrunk\b|\bToT\b"
    r"|\btip\b|top of tree"
    r"|\bupstream\b|\bpull(?:ed)?\b|\bbad\b|(?:switching|pinned|\bfrom [0-9a-f]{7,40}) to\b"
    r"|\blatest\b|\bdevelop\b|\bnightly\b|check(?:ed)? ?out|buil[dt]\b|version\b|source_?id|--hard)"
    r"(?>(?:[\W_]|(?<![a-z])(?:id|hash|sha|is|was|at|now|from|on|of|as|today|branch|source|it|myself|used"
    r"|this morning|b?\d{1,6}(?= \())\b)*)$"
)
_SPOKEN = re.compile(r"(?i)\b(?:on|at|using|with|as of|against)\W*$")
_NO_COMMIT = re.compile(
    r"(?i)build ?id|sha256|sha512|md5|digest|uuid|checksum|^index |\bimage\b|container|\bactions?\b|address|\bpid\b"
    r"|\bseed\b|\b(?:run|job)\W*$"
)
_CLONED = re.compile(r"[/:]([\w.-]+/[\w.-]+)(?:\s|$)")
_PATH = re.compile(r"[%#]$|[/\\]\S*$")
_FIELD_OWNER = re.compile(r"\W*((?:[a-z]+-)?[A-Za-z][A-Za-z0-9]+)[ _-](?i:commit|revision|sha|hash|version)")
_PLAIN_WORDS = re.compile(
    r"(?i)git|on|at|the|with|using|from|build|source|latest|current|tested|my|this|head|main|master|commit|full|built"
    r"|exact|affected|repo|failing|bad"
)
_DEPENDENCIES = re.compile(
    r"(?i)llvm(?:-project)?|mlir|clang|stablehlo|(?:py)?torch(?:vision|-mlir)?|triton|tensorflow|jax|xla|onnx|numpy"
    r"|c?python|rustc|cargo|gcc|v8|cuda|rocm|submodule|downstream|third_party|externals"
)
_FILLERS = ("version", "v", "devel", "used", "is", "on", "compiler", "runtime", "git", "describe", "says")
_ASKS_FOR_ONE = re.compile(r"(?i)version|commit|revision|\bgit (?:rev-parse|describe|log)")
_NO_MORE_THAN_AN_ANSWER = re.compile(r"(?i)[`*(: -]*(?:it(?:'s| is) `?)?")
_THEIRS = re.compile(r"(?i)\b(?:my|our|that|their) (?:\w+ )?(?:project|repo\w*|fork|app\w*|code ?base)\b")


def find_commit(lines: Sequence[Line], project: Identity) -> str | None:
    scores: dict[str, float] = {}
    rejected: set[str] = set()
    clones = [found[1] for line in lines if "git clone" in line.text and (found := _CLONED.search(line.text))]
    in_other_clone = bool(clones) and not any(map(project.is_repo, clones))
    for line, found in mentions(lines, _HASH, _HEX):
        before, after = clause(line.text, found.start(), found.end())
        elsewhere = in_other_clone and re.search(r"git (?:checkout|reset)", before)
        score = FOREIGN if elsewhere else _score(line, found, before, project)
        before = re.sub(r"https?://\S*", "", before)
        if score == FOREIGN or (score and (worked(before, after) or is_history(before, after))):
            rejected.add(found[1][:7])
        elif score:
            scores[found[1]] = max(scores.get(found[1], 0), score - LATER_POST * (line.post > 0))
    ranked = [commit for commit in scores if commit[:7] not in rejected or scores[commit] > STATED]
    best = max(ranked, key=lambda commit: scores[commit], default=None)
    return best and max((commit for commit in scores if commit.startswith(best)), key=len)


def _score(line: Line, found: re.Match[str], before: str, project: Identity) -> int:
    text, commit = line.text[max(found.start() - 200, 0) : found.start()], found[1]
    if repository := _REPOSITORY.search(text):
        if project.names and not project.is_repo(repository[1] or repository[3]):
            return FOREIGN
        if repository[1] and not repository[2]:  # a URL and a hash, as `--version` prints them
            return PRINTED
        if repository[2] and not repository[2].startswith(("commit", "tree")):
            return UNKNOWN
        before = re.sub(r"(?:\[`?[0-9a-f]*`?)?\]?\(?<?(?:https?://|[\w.-]+/[\w.-]+@)\S*$", "", before)
        return _in_words(line, before, project)
    if _NO_COMMIT.search(before[-40:]) or commit.isalpha():
        return UNKNOWN
    if (version := _IN_A_VERSION.search(text[-80:])) and not commit.isdigit():
        return _of_version(line, text.removesuffix(version[0]), project)
    is_date = commit.isdigit() and commit.startswith("20") and len(commit) in (8, 12, 14)
    score = UNKNOWN if is_date or _PATH.search(text) else _in_words(line, before, project)
    if score == UNKNOWN and heads_a_crash(line.text, found.start(), found.end()):
        score = SPOKEN
    return UNKNOWN if score == SPOKEN and (commit.isdigit() or len(commit) in (16, 32)) else score


def _of_version(line: Line, before: str, project: Identity) -> int:
    """A hash in or after a version belongs to whatever has that version."""
    words = re.findall(r"[A-Za-z][\w+-]*", re.sub(r"\.__version__|_version", "", before))
    words = [word for word in words if word.lower() not in _FILLERS]
    if words:
        return PRINTED if is_own(words[-1].removesuffix("-v"), project) else UNKNOWN
    foreign = line.previous.startswith("Name: ") and not project.is_name(line.previous[6:].strip())
    return UNKNOWN if foreign or _last_named(line.heading, project) == FOREIGN else PRINTED


def _in_words(line: Line, before: str, project: Identity) -> int:
    named = _last_named(before[-70:], project)
    if named == FOREIGN or _THEIRS.search(before):
        return FOREIGN
    if _NO_MORE_THAN_AN_ANSWER.fullmatch(before):
        answers = _ASKS_FOR_ONE.search(line.heading)
        return STATED if answers and _last_named(line.heading, project) != FOREIGN else UNKNOWN
    owner = _FIELD_OWNER.match(before)
    if owner and not named and not _PLAIN_WORDS.fullmatch(owner[1]):  # "Zlib commit: ..."
        return UNKNOWN
    last_word = re.findall(r"[A-Za-z][\w-]*", re.sub(r"\b(?:at|is|on|from)\W*$", "", before))[-1:]
    if _CUE.search(before) or any(is_own(word, project) for word in last_word):
        return STATED + bool(named)
    return SPOKEN if _SPOKEN.search(before) else UNKNOWN


def _last_named(text: str, project: Identity) -> int:
    """STATED if the last project that the text names is this one, FOREIGN if it is another."""
    for word in reversed(re.findall(r"[A-Za-z][\w-]*", re.sub(r"(?i)_(?=commit|version|rev|git)", " ", text))):
        if is_own(word, project):
            return STATED
        if _DEPENDENCIES.fullmatch(word):
            return FOREIGN
    return UNKNOWN
