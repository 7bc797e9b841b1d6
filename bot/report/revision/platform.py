"""Where it crashed: the system, the processor and the Python. Never the compile target, nor where it works."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from typing import Literal

from bot.report.revision.mentions import Line, clause, worked

System = Literal["linux", "macos", "windows"]

# Votes for a system, by where it shows.
IN_PASSING, IN_THE_TRACE, IN_A_FIELD = 2, 3, 4
OVER_WINDOWS = 3  # more for WSL, which is Linux however often Windows is named beside it

# Each begins with fixed text, which `re` finds many times faster than one pattern of alternatives.
_MARKS: dict[System, tuple[str, ...]] = {
    "windows": (
        r":\\(?<=\b[A-Za-z]:\\)[\w\\]", r":/(?<=\b[A-Z]:/)\w", r"\.(?:dll|DLL|pyd|exe(?<!\./python\.exe))\b",
        "0xC0000", "Windows fatal",
        r"\\\w+\.(?:rs|py|c|cpp):\d",
    ),
    "macos": (
        r"/Users/(?<![:\w]/Users/)", r"\.dylib",
        r"/(?:opt/homebrew|Library/|Applications/|private/(?:var|tmp)|var/folders/)",
        "EXC_[BC]", r"-darwin\.so", "platform darwin", r"libc\+\+abi:", r"\), function \w", r"fault: 11\b", r"trap: \d",
    ),
    "linux": (
        r"/(?:home/|sysdeps/|nptl/|usr/src/debug/|usr/lib/(?!system|lib\w+\.dylib|dyld)|root/|__w/|opt/conda|mnt/|proc/)",
        r"\.so\b(?<!darwin\.so)", "-linux-gnu/", r"\(core dumped\)", "platform linux", ": Assertion `", "dist-packages",
        "vg_replace_",
    ),
}  # fmt: skip
_NAMES: dict[System, re.Pattern[str]] = {
    "linux": re.compile(
        r"(?i)linux|ubuntu|debian|fedora|centos|\brhel|red hat|alpine|\bwsl|nixos|manjaro|gentoo|raspbian|suse\b"
        r"|\brocky|colab|pop!?_os|:[\d.]+-(?:slim|bookworm|bullseye)"
    ),
    "macos": re.compile(
        r"(?i)mac ?os|\bos ?x\b|darwin|\bmac(?:book)?\b|apple silicon|homebrew|sonoma|ventura|sequoia"
        r"|apple clang|\bM[1-4] (?:air|pro|max|ultra)"
    ),
    "windows": re.compile(
        r"\bWindows\b|(?i:\bwin(?:dows)?[ -]?(?:1[01]|32|64)\b|\bon windows|: *windows|windows[/_-]|-windows|\bmsvc\b"
        r"|visual studio(?! code)|mingw|msys)"
    ),
}
# A line without one of these names no system.
_CUES = (
    "linux", "ubuntu", "debian", "fedora", "centos", "rhel", "red hat", "alpine", "wsl", "nixos", "manjaro", "gentoo",
    "raspbian", "suse", "rocky", "colab", "pop", "-slim", "-b", " air", " pro", " max", "ultra",
    "mac", "osx", "os x", "apple", "homebrew", "sonoma", "ventura", "sequoia",
    "win", "msvc", "visual", "mingw", "msys",
)  # fmt: skip
_TARGET = re.compile(r"(?i)target|triple|cross.?compil|GOOS=|- \[ \]")
_DOUBTED = re.compile(r"(?i)\b(?:never|may|not on)\b")
_FIELD = re.compile(r"(?i)\b(?:os|operating systems?|platforms?|system|host|uname|distro\w*|GOHOSTOS)\b")
_WITH_ARCH = re.compile(r"/a[mr][dm]64")  # as `go version` ends
_ARCH = re.compile(
    r"(?i)\b(?:(x86[_-]64|amd64|x64)|(aarch64|arm-?64|apple (?:silicon|m\d))|(ppc64le|s390x|riscv64))(?![a-z0-9])"
)
_PYTHON_FIELD = re.compile(r"(?i)(?<![\w/.-])c?python(?:[ _-]?version)?(?: used)?[\s:=*`|\"'(-]*v?(3\.\d{1,2})(?!\d)")
_PYTHON_PATH = re.compile(
    r"[/\\]python(3)\.(\d{1,2})t?[/\\]|[Pp]ython(3)(\d{1,2})[\\.]|cpython-(3)(\d{1,2})|\bpython(3)\.(\d{1,2}) "
)


def find_system(lines: Sequence[Line], trace: str, text: str) -> System | None:
    """The crash's own paths tell best; then what the reporter says; then any path in the first post."""
    votes: Counter[System] = Counter()
    for system, marks in _MARKS.items():
        votes[system] += _count(marks, trace, 3) * IN_THE_TRACE + _count(marks, text[:50_000], 2)
    everything = "\n".join(line.text for line in lines).lower()
    cues = [cue for cue in _CUES if cue in everything]
    for line in lines:
        if not any(map(line.text.lower().__contains__, cues)):
            continue
        for system, names in _NAMES.items():
            if found := names.search(line.text):
                votes[system] += _votes_of(line, found)
    system, count = votes.most_common(1)[0]
    return system if count > 0 else None


def _votes_of(line: Line, name: re.Match[str]) -> int:
    before, after = clause(line.text, name.start(), name.end())
    if _TARGET.search(before) and "Default target" not in before:
        return int(line.text.startswith("Target: "))  # a compiler's default is its host
    if worked(before, after) or _DOUBTED.search(before + after.partition("(")[0]):
        return 0
    is_wsl = "WSL" in name[0].upper()
    if not is_wsl and any(other.search(before) for other in _NAMES.values()):
        return 0  # of several, the first counts
    votes = IN_A_FIELD if _FIELD.search(f"{line.heading} {before}") or _WITH_ARCH.match(after) else IN_PASSING
    return votes + OVER_WINDOWS * is_wsl - (line.post > 0)


def _count(marks: Sequence[str], text: str, most: int) -> int:
    return len(list(islice(chain.from_iterable(re.finditer(mark, text) for mark in marks), most)))


def find_arch(lines: Sequence[Line], trace: str) -> str | None:
    libraries = re.findall(r"/lib/(\w+)-linux-gnu/", trace)[:1]
    stated = (
        line.text
        for line in lines
        if line.post >= 0 and ("64" in line.text or "pple" in line.text or "s390" in line.text)
    )
    for text in (*libraries, *stated):
        if (found := _ARCH.search(text)) and not _TARGET.search(text):
            return "x86_64" if found[1] else "aarch64" if found[2] else found[3].lower()
    return None


def find_python(lines: Sequence[Line], trace: str) -> str | None:
    lines = [line for line in lines if "ython" in line.text or "ython" in line.heading]
    if "ython" in trace and (path := _PYTHON_PATH.search(trace)):
        return ".".join(filter(None, path.groups()))
    for line in sorted(lines, key=lambda line: line.post < 0):
        answer = re.match(r"\W*(3\.\d{1,2})(?!\d)", line.text) if re.search(r"(?i)python", line.heading) else None
        for found in [answer] if answer else _PYTHON_FIELD.finditer(line.text):
            if not worked(*clause(line.text, found.start(), found.end())):
                return found[1]
    paths = (_PYTHON_PATH.search(line.text) for line in lines)
    return next((".".join(filter(None, path.groups())) for path in paths if path), None)
