"""The project's commit that crashed, as against a dependency's, a fix, a build id or an address."""

import re
from collections.abc import Sequence

from bot.report.identity import Identity
from bot.report.revision.mentions import Line, clause, is_history, worked
from bot.report.revision.versions import is_own

_HASH = re.compile(
    r"(?:(?<![0-9A-Za-z_])|(?<=[+.-]g)|(?<=[+.-]git))([0-9a-f]{7,40})(?![0-9A-Za-z_]|-[0-9a-f]{4}|\.[a-z]{1,4}\b(?<!\.dirty))"
)
_REPOSITORY = re.compile(
    r"github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?(?:/(commits?|tree|blob|pull/\d+/commits)/| |@)$|(?<![\w/.])([\w.-]+/[\w.-]+)@$"
)
_IN_A_VERSION = re.compile(r"(\d+\.\d+[\w.+-]*?)(?:[+.-]g|[+.-]git\.?|\+|[-.](?=\Z)| \(| )$")
_CUE = re.compile(
    r"(?i)(?:commit(?:_hash)?|revision|\brev\b|\bsha1?\b|\bhash\b|\bgit\b|\bHEAD\b|\bmain\b|\bmaster\b|\btrunk\b|\bToT\b|checkout|checked out|buil[dt]\b|\bversion\b|source_?id)"
    r"(?:[\W_]|(?<![a-z])(?:id|hash|sha|is|was|at|now|from|on|of|today|branch|source|it|myself|used|this morning)\b)*+$"
)
_NO_COMMIT = re.compile(
    r"(?i)build ?id|sha256|sha512|md5|digest|uuid|checksum|^index |\bimage\b|container|action|address|0x$|\bpid\b|tags/|\bseed\b|\brun\b\W*$|job"
)
_DEPENDENCIES = re.compile(
    r"(?i)\b(?:llvm(?:-project)?|mlir|clang|stablehlo|(?:py)?torch(?:vision|-mlir)?|triton|tensorflow|jax|xla|onnx|numpy|python|cpython|rustc|cargo|gcc|v8|cuda|rocm"
    r"|submodule|upstream|downstream|third_party|externals|my (?:project|repo|fork)|our (?:project|repo)|that project)\b"
)


def find_commit(lines: Sequence[Line], project: Identity) -> str | None:
    scores: dict[str, float] = {}
    rejected: set[str] = set()
    in_other_clone = False
    for line in lines:
        if clone := re.search(r"git clone .*?([\w.-]+/[\w.-]+)(?:\s|$)", line.text):
            in_other_clone = not project.is_repo(clone[1])
        for found in list(_HASH.finditer(line.text))[:20]:
            commit = found[1]
            before, after = clause(line.text, found.start(), found.end())
            score = (
                0
                if in_other_clone and re.search(r"git (?:checkout|reset)", before)
                else _score(line, found, before, project)
            )
            before = re.sub(r"https?://\S*", "", before)
            if score < 0 or (score and (worked(before, after) or is_history(before, after))):
                rejected.add(commit[:7])
            elif score:
                scores[commit] = max(scores.get(commit, 0), score - 1.5 * (line.post > 0))
    ranked = [commit for commit in scores if scores[commit] > 0 and (commit[:7] not in rejected or scores[commit] >= 6)]
    best = max(ranked, key=lambda commit: scores[commit], default=None)
    return best and max((commit for commit in scores if commit.startswith(best)), key=len)


def _score(line: Line, found: re.Match[str], before: str, project: Identity) -> float:
    """Above 0 for this project's commit, below 0 for another's, and 0 for what may be no commit at all."""
    text = line.text[: found.start()]
    if repository := _REPOSITORY.search(text[-200:]):
        if not project.is_repo(repository[1] or repository[3]) and project.names:
            return -1
        place = repository[2] or ""
        cued = _CUE.search(re.sub(r"\]?\(?<?https?://\S*$", "", before)) or re.search(
            r"(?i)\b(?:on|at|using|with)\W*(?:\w+\]\()?https\S*$", before
        )
        return (
            0
            if place.startswith("pull")
            else (1 if place == "blob" else 6 if not place and repository[1] else 5 if cued else 1.4)
        )
    if (
        _NO_COMMIT.search(before[-40:])
        or re.search(r"[/\\=%#]$|[/\\]\S*$", text[-100:])
        and not re.search(r"[\w-]==?\S*$|(?i:commit|sha|rev)\w*=$", text[-100:])
    ):
        return 0
    if (version := _IN_A_VERSION.search(text[-80:])) and not found[1].isdigit():
        words = re.findall(r"[A-Za-z][\w+-]*", text[: len(text) - len(version[0])])
        words = [word for word in words if word.lower() not in ("version", "v", "devel", "used", "is", "on")]
        if not words:
            return 6 if not line.previous.startswith("Name: ") or project.is_name(line.previous[6:].strip()) else 0
        return 6 if is_own(words[-1].removesuffix("-v"), project) else 0
    foreign = [
        name for name in _DEPENDENCIES.finditer(before[-70:]) if not _is_part_of_own(name, before[-70:], project)
    ]
    own = [word for word in re.finditer(r"[A-Za-z][\w-]*", before[-70:]) if is_own(word[0], project)]
    if foreign and (not own or foreign[-1].start() > own[-1].start()):
        return -1
    if found[1].isalpha():
        return 0
    named = bool(own) and bool(
        re.fullmatch(r"(?i)(?:\W|\b(?:at|is|on|from|version)\b)*", before[-70:][own[-1].end() :])
    )
    answer = (
        not text.strip("`*-( ")
        and re.search(r"(?i)version|commit|revision|rev-parse", line.heading)
        and not any(not is_own(name[0], project) for name in _DEPENDENCIES.finditer(line.heading))
    )
    if _CUE.search(before) or answer or named:
        other = re.search(r"([A-Za-z][\w-]+)[ _-](?i:commit|revision|sha|hash|version)\W*(?:\w+\W*)?$", before)
        if (
            other
            and not own
            and re.match(r"\W*$", before[: other.start()])
            and not re.fullmatch(
                r"(?i)git|on|at|the|with|using|from|build|source|latest|current|tested|my|this|since|last|head|main|master|commit|full|built",
                other[1],
            )
        ):
            return 0
        return 0 if found[1].isdigit() and len(found[1]) in (8, 14) and found[1].startswith("20") else 5 + bool(own)
    spoken = re.search(r"(?i)\b(?:on|at|using|with|as of)\W*$", before) and not found[1].isdigit()
    return 3 if spoken and len(found[1]) not in (16, 32) else 0


def _is_part_of_own(name: re.Match[str], text: str, project: Identity) -> bool:
    """The "torch" in torch-mlir's own name is no dependency."""
    whole = next(word[0] for word in re.finditer(r"[\w-]+", text) if word.end() > name.start())
    return is_own(name[0], project) or is_own(whole, project)
