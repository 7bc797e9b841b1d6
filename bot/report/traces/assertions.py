"""`assert` as glibc, musl, macOS, the BSDs, Android, MSVC, GLib and the C++ libraries print it."""

import re
from collections.abc import Iterator

from bot.report.traces.clue import Clue, Log, Weight, frame

NAME = "assertions"
CUES = ("ssert", "ASSERT", "nvariant ", "econdition ")

_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:,\"'`(]{1,300}+)"
# Each form's first part is found quickly; the second is then matched against the text before it on the line.
_FORMS = [
    (re.compile(after), re.compile(before) if before else None)
    for after, before in (
        (
            r"Assertion [`'\"](?P<test>[^\n]{1,1000}?)['`\"] failed",
            rf"(?:^|[\s`'\"]){_FILE}:(?P<line>\d+):(?: |(?=[a-z]))(?:(?P<function>.+): )?$",
        ),
        (
            r"Assertion failed: \((?P<test>[^\n]{1,1000})\), (?:function (?P<function>[^\n]{1,300}?), )?file "
            r"(?P<file>[^\n,]+), line (?P<line>\d+)",
            "",
        ),
        (r"Assertion failed: (?!\([^\n]*\), f)(?P<test>[^\n]{1,1000}), file (?P<file>[^\n,]+), line (?P<line>\d+)", ""),
        (rf"Assertion failed: (?P<test>[^\n]{{1,1000}}) \({_FILE}: (?P<function>[^\s:]+): (?P<line>\d+)\)", ""),
        (
            r"Assertion failed!\s+Program: [^\n]+\s+File: (?P<file>[^\n,]+)[,\s]+Line:? (?P<line>\d+)\s+Expression: "
            r"(?P<test>[^\n]+)",
            "",
        ),
        (
            r"Debug Assertion Failed!\s+Program: [^\n]+\s+File: (?P<file>[^\n]+)\s+Line: (?P<line>\d+)\s+Expression: "
            r"(?P<test>[^\n]+)",
            "",
        ),
        (
            r"assertion \"(?P<test>[^\n]{1,1000})\" failed: file \"(?P<file>[^\n\"]+)\", line (?P<line>\d+)"
            r"(?:, function:? \"?(?P<function>[^\n\"]+))?",
            "",
        ),
        (
            r"assertion \"?(?P<test>[^\n]{1,1000}?)\"? failed(?::|$|\n|')",
            rf"(?:^|[\s']){_FILE}:(?P<line>\d+): (?:(?P<function>.+): )?$",
        ),
        (r"assertion failed: (?P<test>[^\n]+)", rf"(?:^|\s){_FILE}:(?P<line>\d+)\] +$"),
        (r"Assertion failed: (?P<test>[^\n]+)", rf"(?:^|\s){_FILE}:(?P<line>\d+): (?P<function>\w+): $"),
        (r"assertion failed:? (?P<test>\([^\n]+)", rf"ERROR:{_FILE}:(?P<line>\d+):(?P<function>.+): $"),
        (rf"assertion failed at {_FILE}:(?P<line>\d+) in (?P<function>[^\n]{{1,1000}}?): (?P<test>[^\n]+)", ""),
        (
            r"Assertion failed: (?P<test>[^\n]+)",
            rf"#  (?:\S+\[\d+\]: )?(?P<function>.+) at {_FILE}:(?P<line>\d+)\n *#  $",
        ),
        (r"failed assertion `(?P<test>[^\n]+?)(?:'|(?=\n))", rf"(?:^|\s){_FILE}:(?P<line>\d+): $"),
        (r"Assertion triggered in file \"(?P<file>[^\n\"]+)\" on line (?P<line>\d+): (?P<test>[^\n]+)", ""),
        (
            rf"ASSERT(?:ION FAILED)?: \"?(?P<test>[^\n]{{1,1000}}?)\"? in (?:file )?{_FILE}(?:, line |:)(?P<line>\d+)",
            "",
        ),
        (rf"ASSERTION FAILED: (?P<test>[^\n]+)\n{_FILE}\((?P<line>\d+)\) : (?P<function>[^\n]+)", ""),
    )
]
# Any project's own macro: a line with these words and a place in native code, and perhaps the test below them.
_OWN_MACRO = re.compile(
    r"(?<![Ss]tatic.)(?<!STATIC_)(?:[Aa]ssert(?:ion)?|ASSERT(?:ION)?|[Ii]nvariant|[Pp]recondition)"
    r"(?:(?: ?\([^\n]{1,300}\)| [`'\"][^\n]{1,300}['\"])? (?i:fail(?:ed|ure)|violat(?:ed|ion))|(?<=ASSERT): )"
)
_OWN_PLACE = re.compile(
    r"(?<![\w./\\-])((?:[A-Za-z]:)?[\w./\\-]{1,300}+)(?:(?<=\.[ch])|(?<=\.cc)|(?<=\.[ch](?:pp|xx)))"
    r"(?:[:(]|[,\s]+[Ll]ine:? )(\d+)"
)
_SENTENCE = re.compile(r"(?:\b[A-Za-z][a-z]* ){2}|`|\berror: |^[-*] ")
_SIGNATURE_END = re.compile(r"[)\]t]: $")


def read(log: Log) -> Iterator[Clue]:
    yield from list(_known_forms(log)) or _own_macros(log)


def _known_forms(log: Log) -> Iterator[Clue]:
    for form, (after, before) in enumerate(_FORMS):
        for line, match in log.find(after):
            found = match.groupdict()
            if before:
                lead = log.text[max(match.start() - 2000, 0) : match.start()]
                lead = "\n".join(lead.split("\n")[-2 if "\\n" in before.pattern else -1 :])
                if place := before.search(lead):
                    found |= place.groupdict()
                elif form:  # only glibc's wording is unmistakable without a place
                    continue
                elif "(" in lead and _SIGNATURE_END.search(lead):
                    found |= {"function": lead.removesuffix(": ").rpartition(": ")[2], "file": None}
            site = frame(found.get("function"), found.get("file"), found.get("line")) if "file" in found else None
            message = f"Assertion `{found['test'].strip()}' failed"
            yield Clue(line, line + match[0].count("\n"), Weight.CAUSE, "assertion", message, site)


def _own_macros(log: Log) -> Iterator[Clue]:
    for line, match in log.find_near(_OWN_MACRO, *CUES):
        text = log.lines[line]
        if _SENTENCE.search(text[: match.start()]):
            continue
        is_banner = not text[match.end() :].strip(" =*!:") and not _OWN_PLACE.search(text)
        if is_banner:
            text = log.between(line + 1, line + 3).partition("```")[0]
        if place := _OWN_PLACE.search(text):
            test = text[place.end() :].strip().partition("\n")[0]
            message = f"{match[0]}: {test}" if is_banner else text[match.start() :]
            end = line + is_banner + text.count("\n", 0, place.end())
            yield Clue(line, end, Weight.CAUSE, "assertion", message, frame(None, place[1], place[2]))
