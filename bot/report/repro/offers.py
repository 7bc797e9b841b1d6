"""Goes through one post and collects its snippets of code, its commands and its prose."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from textwrap import dedent

from bot.report.identity import Identity
from bot.report.repro import diffs
from bot.report.repro.languages import FILE_NAME, SOURCES, are_kin, ending_of, language_of, looks_like, starts_code
from bot.report.repro.lines import OUTPUT, PROMPT, is_command, program_of, without_numbers
from bot.report.repro.loose import code_runs
from bot.report.repro.model import Command, Offer, Snippet
from bot.report.repro.sessions import script_of
from bot.report.repro.shell import read_shell
from bot.report.text.markdown import Part, parts

MAX_BLOCKS = 200  # of one post

_HEADING = re.compile(r"\s*(?:#{1,6} +(.+)|\*\*([^*]+)\*\*:?$|<summary>(.+))")
_INLINE_CODE = re.compile(
    r"(?<!`)(`{1,3})([^`\n]{4,})\1(?!`)|(?:(?<=\s)\$|\b(?i:run|command|cmd|repro\w*(?: with)?)\**:\**) ([^`\s][^`]+$)"
)
_NAME_COMMENT = re.compile(
    r"\s*(?://-*|#-*|;-*|--+|/\*|=+>?|%%writefile)\s*(?:[Ff]ile(?:name)?: *)?([\w./+-]+\.\w{1,8}):?\s*(?:\*/|-*|<?=+)$"
)
_HIDDEN_FILE = re.compile(r"(?:^|[\s`*])(\.[a-z][a-z]+(?:-[a-z]+|rc|config))[`*:]*$")
_SURELY_RUN = re.compile(r"\./|(?:go|cargo|zig) (?:run|build|test|check|vet|clippy|doc)\b")
_TAIL = re.compile(
    r"(?:[a-z]+\b(?!:)|(?:[\w*]+ ){0,2}[Tt]he above|Save (?:it|this|that) as)(?:(?![.,] | but )[^\n]){0,100}"
)
_SAVED_AS = re.compile(rf"(?i)\bsaved? (?:\w+ ){{0,3}}(?:as|to|in) `?{FILE_NAME.pattern}")
_CRASHES_IN = re.compile(r"(?i)(?:crash\w*|dies|fails|segfaults?|assert\w*|panics?) (?:in|inside|at) \S+")
_CODE_TAG = re.compile(r"</?code>")
# A program, then options and file names, with at least one of each.
_BARE_COMMAND = re.compile(
    r"(?<!\S)([\w./~+-]{2,200})(?=(?: \S+){0,20}? --?\w)(?: --?\w\S*){0,20}"
    r" [\w./~-]+\.[a-z]\w{0,6}\b(?: --?\w\S*){0,20}"
)
_LOGGED = re.compile(
    r"(?:Program arguments|# executed command|RUN: at line \d+|== Command|Invoked with|Starting program): +(\S.*)"
)
_RUN_LINE = re.compile(r"^[ \t]*(?://|;|#|!) *RUN: *((?:.*\\\n)*.+)", re.MULTILINE)
_SHELLS = ("sh", "bash", "shell", "zsh", "console", "shell-session", "powershell", "pwsh", "cmd", "bat")


def read_offer(text: str, log_lines: Sequence[str], crash_lines: set[int], project: Identity) -> Offer:
    """`log_lines` are the text's lines without log prefixes; `crash_lines` number those that tell of a crash."""
    reader = _PostReader(crash_lines, project)
    for part in parts(text)[: 2 * MAX_BLOCKS]:
        if part.fenced:
            reader.block(part)
            continue
        for run, is_code in code_runs(part, crash_lines, project):
            (reader.block if is_code else reader.words)(run)
    for number, line in enumerate(log_lines):
        if ": " in line and (logged := _LOGGED.search(line)):
            command = logged[1].removesuffix(" <source>")  # Compiler Explorer's name for the input
            if "RUN" not in logged[0]:
                command = " ".join(map(_quoted, re.findall(r'"[^"]*"|\S+', command)))
            reader.offer.commands.append(Command(command, number, typed=False))
    return reader.offer


def _quoted(argument: str) -> str:
    """A logged command shows its arguments as the program got them."""
    return shlex.quote(argument) if re.search(r"[(){}<>|;&*?$\[']", argument) and argument[0] not in "\"'" else argument


def _takes_a_source(command: str) -> bool:
    return any(ending_of(word) in SOURCES for word in command.split()[1:20])


class _PostReader:
    def __init__(self, crash_lines: set[int], project: Identity) -> None:
        self.crash_lines, self.project = crash_lines, project
        self.offer = Offer()
        self.lead = self.heading = ""
        self.blocks = 0
        self.just_added = False  # a snippet, with no words since

    def words(self, part: Part) -> None:
        paragraph_ended = True
        for number, line in enumerate(part.lines, part.start):
            if not line.strip() or re.fullmatch(r"\s*</?(?:details|p)>\s*", line):
                paragraph_ended = True
                continue
            line = line[:5000]
            self.offer.prose.append(line)
            if self.just_added and (tail := _TAIL.match(line)):
                self._add_tail(tail[0])
            self.just_added = False
            if heading := _HEADING.match(line):
                self.heading = heading[heading.lastindex or 0]
            for code in _INLINE_CODE.finditer(self._with_spans(line)) if number not in self.crash_lines else ():
                text = (code[2] or code[3]).strip().removeprefix("$ ")
                stands_out = _SURELY_RUN.match(text) or code[0] == line.strip() or _takes_a_source(text)
                if is_command(text, self.project, any_program=bool(stands_out)):
                    around = "`".join((code.string[: code.start()][-60:], code.string[code.end() :][:30]))
                    self.offer.commands.append(Command(text, number, lead=around))
            before = "" if paragraph_ended else self.lead.rpartition("\n")[2]
            self.lead = f"{before}\n{line}"[-400:].strip()
            paragraph_ended = False

    def _with_spans(self, line: str) -> str:
        """Puts backticks around a command that stands in a sentence, a list or a quotation without them."""
        line = _CODE_TAG.sub("`", line)
        if "`" in line or " -" not in line:
            return line
        bare = next((found for found in _BARE_COMMAND.finditer(line) if self._is_known(found[1])), None)
        return f"{line[: bare.start()]}`{bare[0]}`{line[bare.end() :]}" if bare else line

    def _is_known(self, program: str) -> bool:
        return self.project.is_program(program_of(program))

    def block(self, part: Part) -> None:
        self.blocks += 1
        self.just_added = False
        bare = without_numbers(part.lines)
        is_listing = bare is not part.lines and looks_like("\n".join(bare))  # in data, the numbers are a column
        lines = dedent("\n".join(bare if is_listing else part.lines)).split("\n")
        if lines[0].strip() in ("python", "python3"):  # a tag that slipped into the block, or the interpreter's start
            lines[0], part = "", replace(part, tag="python")
        filled = [line.rstrip() for line in lines if line.strip()]
        if not filled or self.blocks > MAX_BLOCKS:
            return
        if any(diffs.HEADER.match(line) for line in filled[:8]):
            for snippet in diffs.added_files(lines, part.start):
                self._add(snippet)
            self.offer.source_lines.update(range(part.start, part.start + len(lines)))
        elif session := script_of(lines):
            self._add(Snippet(*session, line=part.start))
        elif part.tag != "diff":
            end = 0 if self._is_shell(filled, part.tag) else self._source(lines, part)
            read_shell(lines[end:], part.start + end, self.crash_lines, self.project, self.offer, self.lead)
        self.lead = ""

    def _is_shell(self, filled: list[str], tag: str) -> bool:
        first = next((line for line in filled if not line.startswith("#")), "")
        if any(PROMPT.match(line) and " cat " in line for line in filled) and not starts_code(first):
            return True
        if PROMPT.match(first) or re.match(r"(?:cat|echo|printf|export|cd|git|pip3?) [^=(]", first):
            return True
        return not starts_code(first) and is_command(first, self.project, any_program=tag in _SHELLS or len(filled) < 4)

    def _source(self, lines: list[str], part: Part) -> int:
        """Takes the code at the start of a block, and gives the number of its lines. Output may follow it."""
        is_python = language_of("", part.tag) == ".py"
        code = ((at, line) for at, line in enumerate(lines) if not (is_python and line.startswith("#")))
        end = next((at for at, line in code if self._is_output(line, part.start + at)), len(lines))
        content = "\n".join(lines[:end]).strip("\n")
        ending = language_of(content, part.tag)
        if end < len(lines) and re.fullmatch(r"[\s~^]+", lines[end]):  # a diagnostic's excerpt, with its caret
            return 0
        if (
            not content.strip()
            or (end < len(lines) and not language_of(content, ""))
            or (part.tag in _SHELLS and not ending)
        ):
            return 0
        names = [(at, found[1]) for at, line in enumerate(lines[:end]) if (found := _NAME_COMMENT.match(line))]
        names = [(at, name) for at, name in names if ending_of(name) in SOURCES | {".txt", ".cfg"}]
        if names and all(line[:2] in ("", "#!") for line in lines[: names[0][0]]) and "split-file" not in content:
            for (at, name), (until, _) in zip(names, [*names[1:], (end, "")], strict=True):
                text = "\n".join(lines[at + 1 : until]).strip("\n")
                self._add(Snippet(text + "\n", ending_of(name), name, line=part.start + at))
        else:
            self._add(Snippet(content + "\n", ending, self._name_in_lead(ending), line=part.start))
        if ending:
            self.offer.source_lines.update(range(part.start, part.start + end))
        return end if ending else 0

    def _is_output(self, line: str, number: int) -> bool:
        return number in self.crash_lines or bool(OUTPUT.match(line.rstrip())) or line.startswith(("$ ", "\u276f "))

    def _name_in_lead(self, ending: str | None) -> str | None:
        lead = re.sub(r"https?://\S+", "", _CRASHES_IN.sub("", self.lead))
        if hidden := _HIDDEN_FILE.search(lead):
            return hidden[1]
        names: list[str] = FILE_NAME.findall(lead)
        if ending:
            return next((name for name in reversed(names) if are_kin(ending_of(name), ending)), None)
        # Unknown text goes by a name only if the name is all that stands above it, or nearly.
        last = lead.rpartition("\n")[2]
        introduced = names and re.search(
            rf"{re.escape(names[-1])}[`*)]*(?: (?:is|contains|holds|with)[\w ]{{0,20}})?[:*]*(?:</summary>)?\s*$", last
        )
        return names[-1] if introduced and not re.search(r"(?i)output|\.log\b|\brun|result", last) else None

    def _add_tail(self, tail: str) -> None:
        last = self.offer.snippets[-1]
        saved = _SAVED_AS.search(tail)
        self.offer.snippets[-1] = replace(last, tail=tail, name=last.name or (saved and saved[1]))

    def _add(self, snippet: Snippet) -> None:
        snippet = replace(snippet, lead=self.lead, heading=self.heading)
        self.offer.snippets.append(snippet)
        self.just_added = True
        for run in _RUN_LINE.findall(snippet.content[:20_000])[:1]:
            text = re.sub(r"\\\n\s*(?://|;|#|!) *RUN: *", "", run)
            text = text.replace("%clang_cc1", "clang -cc1").replace("%clangxx", "clang++").replace("%clang", "clang")
            text = text.replace("%s", snippet.name or f"repro{snippet.ending or '.txt'}").replace("%t", "repro.tmp")
            self.offer.commands.append(Command(text, snippet.line))
        for line in snippet.content.split("\n", 4)[:4]:  # as in `// clang -O2 bug.c`
            comment = re.match(r"\s*(?://|#|;) *(?:[\w ]{1,20}: +|\$ )?`?([^`]+)", line)
            if comment and "RUN:" not in line and is_command(comment[1], self.project):
                self.offer.commands.append(Command(comment[1], snippet.line))
